// A lane for each agent, under the ledger or the suspects along time.

const LANE = 18, AXIS = 18, MARGIN = 18, LETTER = 6;

class Timeline {
  constructor(run, scale, heading, choose) {
    Object.assign(this, { run, scale, choose, plot: plotOf(run), cursors: [] });
    this.drawing = html("div");
    const key = [
      this.plot?.key,
      run.isMended && "One of the plays that passed",
      run.ledger && run.suspects.length > 0 && "Orange: a step that did harm",
      run.patterns.length > 0 && "Diamond: a pattern",
      run.steps.some((step) => step.error) && "Tall: an error",
    ];
    this.more = html("span", {}, `${run.agents.length} lanes: scroll for the rest. `);
    const note = html("p", { class: "note" }, this.more, key.filter(Boolean).join(". "));
    const score = run.ledger && html("small", {}, ` scored ${figure(run.ledger.actual)}`);
    this.element = html("div", { class: "timeline" }, heading && html("h3", {}, heading, score), this.drawing, note);
  }

  /** Draw at the element's width, with the steps whose index is not in `shown` dimmed. */
  draw(shown) {
    const { run } = this;
    this.width = Math.max(200, this.element.clientWidth - 16);
    const widest = (names) => 16 + LETTER * Math.max(run.ledger ? 15 : 5, ...names.map((name) => name.length));
    const withPlayers = run.agents.map((agent) => `${agent} · ${run.players?.[agent]}`);
    const mixed = new Set(Object.values(run.players ?? {})).size > 1;
    this.names = mixed && widest(withPlayers) < this.width * 0.33 ? withPlayers : run.agents;
    this.left = Math.min(this.width * 0.33, widest(this.names));
    this.pitch = (this.width - this.left - MARGIN) / this.scale.length;
    this.cursors = [];
    this.laneBox = html("div", { class: "lanes" }, this.panel(LANE * run.agents.length, this.lanes(shown), true));
    replaceIn(this.drawing, this.plot && this.panel(PLOT, this.plot.draw(this)), this.laneBox, this.panel(AXIS, this.axis()));
    this.more.hidden = this.laneBox.scrollHeight <= this.laneBox.clientHeight;
    this.pointAt(this.current);
  }

  pointAt(index) {
    this.current = index;
    const width = Math.max(3, Math.min(this.pitch, 22));
    for (const cursor of index === undefined ? [] : this.cursors) fill(cursor, { x: this.x(index) - width / 2, width }, []);
    const top = LANE * this.run.agents.indexOf(this.run.byIndex.get(index)?.agent);
    const { scrollTop, clientHeight } = this.laneBox;
    if (top >= 0 && (top < scrollTop || top + LANE > scrollTop + clientHeight)) this.laneBox.scrollTop = top - LANE * Math.floor(clientHeight / LANE / 2);
  }

  x(index) {
    return this.left + (index + 0.5) * this.pitch;
  }

  panel(height, marks, hasLanes = false) {
    const cursor = svg("rect", { class: "cursor", height: height === AXIS ? 0 : height });
    this.cursors.push(cursor);
    const panel = svg("svg", { width: this.width, height, "aria-hidden": true }, cursor, marks);
    panel.onclick = ({ clientX, clientY }) => {
      const { left, top } = panel.getBoundingClientRect();
      const agent = this.run.agents[Math.floor((clientY - top) / LANE)];
      const steps = this.run.steps.filter((step) => !hasLanes || step.agent === agent);
      // A marker is wider than its step, so it wins a click anywhere on it.
      const away = (step) => Math.abs(this.x(step.index) - clientX + left) - (step.suspect || step.patterns.length ? 8 : 0);
      if (steps.length) this.choose(steps.reduce((best, step) => (away(step) < away(best) ? step : best)).index);
    };
    return panel;
  }

  label(text, y) {
    const fitting = shorten(text, Math.floor((this.left - 10) / LETTER));
    return svg("text", { x: this.left - 10, y: y + 4, "text-anchor": "end" }, fitting, svg("title", {}, text));
  }

  rule(y, kind = "rule") {
    return svg("line", { class: kind, x1: this.left, x2: this.width - MARGIN, y1: y, y2: y });
  }

  lanes(shown) {
    const { run } = this;
    const middle = new Map(run.agents.map((agent, n) => [agent, (n + 0.5) * LANE]));
    const width = Math.max(1, Math.min(this.pitch - 1, 12));
    // One path for each kind of step keeps a long run quick.
    const paths = { dimmed: "", tick: "", error: "", charged: "" };
    for (const step of run.steps) {
      const kind = !shown.has(step.index) ? "dimmed" : step.charge > 1e-9 ? "charged" : step.error ? "error" : "tick";
      const height = step.error ? 15 : 8;
      paths[kind] += `M${this.x(step.index) - width / 2} ${middle.get(step.agent) - height / 2}h${width}v${height}h${-width}z`;
    }
    const at = (index, shift = 0) => `translate(${this.x(index) + shift} ${middle.get(run.byIndex.get(index).agent)})`;
    const marker = ({ step, rank }) =>
      svg("g", { class: "suspect", transform: at(step) }, svg("circle", { r: 8 }), svg("text", { y: 3.5, "text-anchor": "middle" }, `${rank}`));
    // Beside a suspect's marker, which would cover it.
    const diamond = ({ step, title }) =>
      svg("path", { class: "pattern", d: "M0 -7l7 7l-7 7l-7 -7z", transform: at(step, run.byIndex.get(step).suspect ? 11 : 0) }, svg("title", {}, title));
    return [
      [...middle.values()].map((y, n) => [this.rule(y), this.label(this.names[n], y)]),
      Object.entries(paths).map(([kind, d]) => d && svg("path", { class: kind, d })),
      run.suspects.toReversed().map(marker),
      run.patterns.map(diamond),
    ];
  }

  axis() {
    const rough = Math.max(1, 70 / this.pitch);
    const every = [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(rough))).find((n) => n >= rough);
    const ticks = Array.from({ length: Math.ceil(this.scale.length / every) }, (_, n) => n * every);
    const tick = (index) => svg("text", { x: this.x(index), y: 13, "text-anchor": "middle" }, `${index}`);
    return [this.label("step", 9), ticks.map(tick)];
  }
}
