// The page of one run, beside its parent if it is a fork, or its mended play: which steps are listed, and which one is shown.

const STEP_IN_VIEW = 220; // Pixels from the top of a step that are kept on the screen.

class RunPage {
  constructor(run, parent) {
    Object.assign(this, { run, parent, list: new StepList(byId("steps"), run) });
    this.steps = [...run.steps, ...(parent?.steps.filter((step) => !run.byIndex.has(step.index)) ?? [])].sort((a, b) => a.index - b.index);
    this.headings = run.mended ? ["As recorded", "Mended"] : ["This fork", "Its parent"];
    const scale = sharedScale(parent ? [run, parent] : [run]);
    const timeline = (each, heading) => new Timeline(each, scale, heading, (index) => this.go(index));
    this.timelines = parent ? [run, parent].map((each, n) => timeline(each, this.headings[n])) : [timeline(run)];
    const agents = [...new Set([...run.agents, ...(parent?.agents ?? [])])], chosen = byId("agent").value;
    byId("timelines").classList.toggle("mended", Boolean(run.mended));
    replaceIn(byId("timelines"), this.timelines.map((each) => each.element));
    replaceIn(byId("agent"), new Option("All agents", ""), agents.map((each) => new Option(each, each, false, each === chosen)));
    showHeader(run);
    showVerdict(run);
    showForks(run);
    this.filter();
  }

  get opening() {
    return this.run.parent?.step ?? this.run.suspects[0]?.step ?? this.run.steps[0]?.index ?? 0;
  }

  /** Apply the search and the choice of agent. */
  filter() {
    const agent = byId("agent").value;
    this.regex = searchRegex(byId("search").value);
    this.shown = this.steps.filter((step) => (!agent || step.agent === agent) && (!this.regex || matches(searchable(step), this.regex)));
    const all = this.shown.length === this.steps.length;
    byId("count").textContent = `${all ? "" : `${this.shown.length} of `}${this.steps.length} steps`;
    this.list.show(this.shown, this.regex);
    this.drawTimelines();
  }

  drawTimelines() {
    const shown = new Set(this.shown.map((step) => step.index));
    for (const each of this.timelines) each.draw(shown);
  }

  search() {
    this.filter();
    const stays = !this.shown.length || this.shown.some((step) => step.index === this.current);
    this.go(stays ? this.current : this.shown[0].index);
  }

  show(index) {
    const { run, parent, regex } = this;
    const detail = byId("detail");
    this.current = index;
    detail.classList.toggle("beside", Boolean(parent));
    replaceIn(detail, detailOf(run, index, regex, parent ? this.headings[0] : ""), parent && detailOf(parent, index, regex, this.headings[1]));
    detail.querySelectorAll("mark.quote").forEach((mark, n) => n === 0 && scrollBoxesTo(mark));
    this.marks = [...detail.querySelectorAll(".content, details")].flatMap((part) => highlight(part, regex, "found"));
    this.chooseMark(0);
    for (const each of [this.list, ...this.timelines]) each.pointAt(index);
  }

  chooseMark(place) {
    this.mark?.classList.remove("current");
    if (!(this.mark = this.marks.at(place))) return;
    this.mark.classList.add("current");
    scrollBoxesTo(this.mark);
  }

  /** Scroll the page as little as shows the current match, or else the top of the step. */
  reveal() {
    if (this.mark) return this.mark.scrollIntoView({ block: "nearest" });
    const { top } = byId("detail").getBoundingClientRect();
    if (top + STEP_IN_VIEW > innerHeight) scrollBy(0, top + STEP_IN_VIEW - innerHeight);
    else byId("detail").querySelector("h2, p").scrollIntoView({ block: "nearest" });
  }

  /** Show a step and put its link in the address bar, without adding to the browser's history. */
  go(index) {
    if (index === undefined) return;
    history.replaceState(null, "", linkTo(this.run.id, index));
    this.show(index);
    this.reveal();
  }

  /** The index of the next listed step, or with a `direction` of -1 the previous one. */
  neighbour(direction) {
    return (direction > 0 ? this.shown.find((step) => step.index > this.current) : this.shown.findLast((step) => step.index < this.current))?.index;
  }

  nextSuspect() {
    const { suspects, byIndex } = this.run;
    return suspects[(byIndex.get(this.current)?.suspect?.rank ?? 0) % suspects.length]?.step;
  }

  /** Go to the next match or the previous one: in this step, then in the others, and round again. */
  nextMatch(direction) {
    const place = this.marks.indexOf(this.mark) + direction;
    if (this.marks[place]) this.chooseMark(place);
    else {
      this.go(this.neighbour(direction) ?? this.shown.at(direction > 0 ? 0 : -1)?.index);
      if (direction < 0) this.chooseMark(-1);
    }
    this.reveal();
  }
}
