// A lane for each agent, under the ledger or the suspects along time.

const LANE = 18, PLOT = 64, AXIS = 18, MARGIN = 10, LETTER = 6;

class Timeline {
  /** `length` is how many steps the axis spans, so that a fork and its parent can share a scale. */
  constructor(run, length, heading, choose) {
    Object.assign(this, { run, length, choose, cursors: [] });
    this.drawing = html("div");
    const key = [
      run.ledger && "Line: the final score if the reference played on from here",
      run.ledger && run.suspects.length > 0 && "Orange: a step that did harm",
      !run.ledger && run.suspects.length > 0 && "Bars: how likely each suspect is",
      run.steps.some((step) => step.error) && "Tall: an error",
    ];
    const note = html("p", { class: "note" }, key.filter(Boolean).join(". "));
    this.element = html("div", { class: "timeline" }, heading && html("h3", {}, heading), this.drawing, note);
  }

  /** Draw at the element's width, with any steps outside `shown` dimmed. */
  draw(shown) {
    const { run } = this;
    this.width = Math.max(200, this.element.clientWidth - 16);
    const widest = (names) => 16 + LETTER * Math.max(run.ledger ? 15 : 5, ...names.map((name) => name.length));
    const withPlayers = run.agents.map((agent) => `${agent} · ${run.players?.[agent]}`);
    const mixed = new Set(Object.values(run.players ?? {})).size > 1;
    this.names = mixed && widest(withPlayers) < this.width * 0.33 ? withPlayers : run.agents;
    this.left = Math.min(this.width * 0.33, widest(this.names));
    this.pitch = (this.width - this.left - MARGIN) / this.length;
    this.cursors = [];
    const above = run.ledger ? this.ledger() : run.suspects.length ? this.chances() : null;
    const lanes = html("div", { class: "lanes" }, this.panel(LANE * run.agents.length, this.lanes(shown), true));
    replaceIn(this.drawing, above && this.panel(PLOT, above), lanes, this.panel(AXIS, this.axis()));
    this.pointAt(this.current);
  }

  pointAt(index) {
    this.current = index;
    const width = Math.max(3, Math.min(this.pitch, 22));
    for (const cursor of index === undefined ? [] : this.cursors) fill(cursor, { x: this.x(index) - width / 2, width }, []);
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
      // A suspect's marker is wider than its step, so it wins a click anywhere on it.
      const away = (step) => Math.abs(this.x(step.index) - clientX + left) - (step.suspect ? 8 : 0);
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
      const kind = shown && !shown.has(step) ? "dimmed" : step.charge > 1e-9 ? "charged" : step.error ? "error" : "tick";
      const height = step.error ? 15 : 8;
      paths[kind] += `M${this.x(step.index) - width / 2} ${middle.get(step.agent) - height / 2}h${width}v${height}h${-width}z`;
    }
    const marker = ({ step, rank }) =>
      svg("g", { class: "suspect", transform: `translate(${this.x(step)} ${middle.get(run.byIndex.get(step).agent)})` },
        svg("circle", { r: 8 }), svg("text", { y: 3.5, "text-anchor": "middle" }, `${rank}`));
    return [
      [...middle.values()].map((y, n) => [this.rule(y), this.label(this.names[n], y)]),
      Object.entries(paths).map(([kind, d]) => d && svg("path", { class: kind, d })),
      run.suspects.toReversed().map(marker),
    ];
  }

  ledger() {
    const { reference, actual } = this.run.ledger;
    let worth = reference, low = reference, high = reference;
    const changes = this.run.steps.filter((step) => step.charge).map((step) => {
      worth -= step.charge;
      [low, high] = [Math.min(low, worth), Math.max(high, worth)];
      return [this.x(step.index), worth];
    });
    const y = (value) => 10 + ((high - value) / (high - low || 1)) * (PLOT - 22);
    const end = this.left + this.pitch * this.run.steps.length;
    const line = `M${this.left} ${y(reference)}${changes.map(([x, value]) => `H${x}V${y(value)}`).join("")}H${end}`;
    return [
      svg("path", { class: "lost", d: `${line}V${y(reference)}z` }),
      this.rule(y(reference), "guide"),
      svg("path", { class: "worth", d: line }),
      this.label(`reference ${figure(reference)}`, y(reference)),
      Math.abs(y(actual) - y(reference)) > 12 && this.label(`scored ${figure(actual)}`, y(actual)),
    ];
  }

  chances() {
    const most = Math.max(...this.run.suspects.map((suspect) => suspect.chance)) || 1;
    const [floor, width] = [PLOT - 8, Math.max(3, Math.min(this.pitch - 1, 12))];
    const bar = ({ step, chance }) => {
      const height = Math.max(1, (chance / most) * (floor - 10));
      return svg("rect", { class: "charged", x: this.x(step) - width / 2, y: floor - height, width, height });
    };
    return [this.rule(floor), this.label(`${Math.round(100 * most)}%`, 10), this.label("0%", floor), this.run.suspects.map(bar)];
  }

  axis() {
    const rough = Math.max(1, 70 / this.pitch);
    const every = [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(rough))).find((n) => n >= rough);
    const ticks = Array.from({ length: Math.ceil(this.length / every) }, (_, n) => n * every);
    const tick = (index) => svg("text", { x: this.x(index), y: 13, "text-anchor": "middle" }, `${index}`);
    return [this.label("step", 9), ticks.map(tick)];
  }
}
