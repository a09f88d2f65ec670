// The episode page: one run, and its parent if it is a fork.

class RunPage {
  constructor(run, parent) {
    Object.assign(this, { run, parent, list: new StepList(byId("steps"), run) });
    const length = Math.max(1, ...[run, parent].map((each) => (each?.steps.at(-1)?.index ?? 0) + 1));
    const timeline = (each, heading) => new Timeline(each, length, heading, (index) => this.go(index));
    this.timelines = parent ? [timeline(run, "This fork"), timeline(parent, "Its parent")] : [timeline(run)];
    const facts = [...run.facts, ["Steps", run.steps.length.toLocaleString("en")]];
    const agent = byId("agent").value;
    replaceIn(byId("run-title"), `${run.title} `, run.outcome && html("span", { class: `badge ${run.outcome}` }, run.outcome));
    replaceIn(byId("run-facts"), facts.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value))));
    replaceIn(byId("timelines"), this.timelines.map((each) => each.element));
    replaceIn(byId("agent"), new Option("All agents", ""), run.agents.map((each) => new Option(each, each, false, each === agent)));
    this.writeVerdict();
    this.listForks();
    this.filter();
  }

  get opening() {
    return this.run.parent?.step ?? this.run.suspects[0]?.step ?? this.run.steps[0]?.index ?? 0;
  }

  writeVerdict() {
    const { run } = this;
    const [first] = run.suspects;
    const chip = ({ rank, agent, step, weight }) =>
      html("a", { class: "chip", href: linkTo(run.id, step) }, html("b", { class: "rank" }, `${rank}`), ` ${agent}, step ${step} `, html("small", {}, weight));
    byId("verdict").classList.toggle("blamed", Boolean(first));
    replaceIn(byId("verdict"),
      run.parent && html("p", {}, html("b", {}, "Forked from "), this.link(run.parent.id, run.parent.step), `. ${run.parent.change}`),
      run.task && html("details", {}, html("summary", {}, html("b", {}, "Task: "), shorten(run.task, 300)), html("pre", {}, run.task)),
      html("p", {}, first && html("b", {}, `Blamed: ${first.agent}, step ${first.step}. `), first ? run.reason : withCode(run.reason)),
      first && html("p", { class: "chips" }, html("small", {}, "Suspects"), run.suspects.map(chip)),
      run.notes.map((note) => html("p", { class: "note" }, withCode(note))));
  }

  listForks() {
    const { forks = [] } = this.run;
    replaceIn(byId("forks"),
      forks.length > 0 && html("h3", {}, "Its forks"),
      forks.map((fork) => html("p", {}, this.link(fork.id), ` ${fork.change}`)));
  }

  link(id, step) {
    return canOpen(id) ? html("a", { href: linkTo(id, step) }, id) : id;
  }

  /** Apply the search and the choice of agent. */
  filter() {
    const { steps } = this.run;
    const agent = byId("agent").value;
    this.pattern = patternOf(byId("search").value);
    this.shown = steps.filter((step) => (!agent || step.agent === agent) && (this.pattern?.test(searchable(step)) ?? true));
    const all = this.shown.length === steps.length;
    byId("count").textContent = `${all ? "" : `${this.shown.length} of `}${steps.length} steps`;
    this.list.show(this.shown, this.pattern);
    this.drawTimelines();
  }

  drawTimelines() {
    const [own, parents] = this.timelines;
    own.draw(new Set(this.shown));
    parents?.draw();
  }

  search() {
    this.filter();
    const stays = !this.shown.length || this.shown.some((step) => step.index === this.current);
    this.go(stays ? this.current : this.shown[0].index);
  }

  show(index) {
    const { run, parent, pattern } = this;
    this.current = index;
    for (const each of [this.list, ...this.timelines]) each.pointAt(index);
    byId("detail").classList.toggle("beside", Boolean(parent));
    replaceIn(byId("detail"), detailOf(run, index, pattern, parent ? "The fork" : ""), parent && detailOf(parent, index, pattern, "Its parent"));
  }

  /** Show a step and put its link in the address bar, without adding to the browser's history. */
  go(index) {
    history.replaceState(null, "", linkTo(this.run.id, index));
    this.show(index);
  }

  /** Act on a key, and return whether it meant anything. */
  press(key) {
    const next = () => this.shown.find((step) => step.index > this.current)?.index;
    const previous = () => this.shown.findLast((step) => step.index < this.current)?.index;
    const { suspects, byIndex } = this.run;
    const targets = {
      j: next, ArrowRight: next, k: previous, ArrowLeft: previous,
      Home: () => this.shown[0]?.index,
      End: () => this.shown.at(-1)?.index,
      s: () => suspects[(byIndex.get(this.current)?.suspect?.rank ?? 0) % suspects.length]?.step,
    };
    const index = targets[key]?.();
    if (index !== undefined) this.go(index);
    return key in targets;
  }
}
