// The top of a run's page: its title and facts, the verdict, and its forks.

const runLink = (id, step) => (canOpen(id) ? html("a", { href: linkTo(id, step) }, id) : id);

/** A weak verdict accuses nobody: its suspects are only places to look. */
const accuses = (run) => run.confidence !== "weak";
const suspectWord = (run) => (accuses(run) ? "Suspect" : "Place");

function showHeader(run) {
  const facts = [...run.facts, ["Steps", run.steps.length.toLocaleString("en")]];
  replaceIn(byId("run-title"), `${run.title} `, run.outcome && html("span", { class: `badge ${run.outcome}` }, run.outcome));
  replaceIn(byId("run-facts"), facts.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value))));
}

function judgeOfEpisode(run, { model, method, confidence, agent, step, reason, kind, fix }) {
  const place = step !== null && [confidence === "weak" ? "A place to look: " : "It blames ", stepLink(run, step, `${agent}, step ${step}`), ". "];
  return html("p", {}, html("b", {}, `Judged by ${model} (${method}). `), place, reason, kind && ` Kind of fault: ${kind}.`, fix && ` To try: ${fix}`);
}

function proofOf({ headline, diff, reason, findings, notes }) {
  const line = (text) => html("div", { class: text.startsWith("+") ? "added" : "removed" }, text);
  return [
    html("p", {}, html("b", {}, headline), ` ${reason}`),
    diff.length > 0 && html("pre", { class: "diff" }, diff.map(line)),
    findings.length > 0 && html("p", {}, findings.join(" ")),
    notes.map((note) => html("p", { class: "note" }, note)),
  ];
}

function showVerdict(run) {
  const first = accuses(run) ? run.suspects[0] : undefined;
  const chip = (step, ...label) => html("a", { class: "chip", href: linkTo(run.id, step) }, label);
  const suspect = ({ rank, agent, step, weight }) =>
    chip(step, html("b", { class: "rank" }, `${rank}`), ` ${agent}, step ${step} `, html("small", {}, weight));
  const hit = ({ step }, n) => [n > 0 && ", ", stepLink(run, step, `step ${step}`)];
  const pattern = (title) =>
    html("span", { class: "chip" }, html("span", { class: "pattern" }, `${title}: `), run.patterns.filter((each) => each.title === title).map(hit));
  const chips = (label, items) => items.length > 0 && html("p", { class: "chips" }, html("small", {}, label), items);
  byId("verdict").classList.toggle("blamed", Boolean(first));
  replaceIn(byId("verdict"),
    run.parent && html("p", {}, html("b", {}, "Forked from "), runLink(run.parent.id, run.parent.step), `. ${run.parent.change}`),
    run.task && html("details", {}, html("summary", {}, html("b", {}, "Task: "), shorten(run.task, 300)), html("pre", {}, run.task)),
    run.proof && proofOf(run.proof),
    run.confidence !== "proven" && html("p", {}, first && html("b", {}, `Blamed: ${first.agent}, step ${first.step}. `), first ? run.reason : withCode(run.reason)),
    run.kind && html("p", {}, html("b", {}, "Kind of fault: "), run.kind),
    run.fix && html("p", {}, html("b", {}, "To try: "), run.fix),
    chips(first ? "Suspects" : "Places to look", run.suspects.map(suspect)),
    run.judged && judgeOfEpisode(run, run.judged),
    chips("Patterns", [...new Set(run.patterns.map((each) => each.title))].map(pattern)),
    run.notes.map((note) => html("p", { class: "note" }, withCode(note))));
}

function showForks({ forks = [] }) {
  replaceIn(byId("forks"),
    forks.length > 0 && html("h3", {}, "Its forks"),
    forks.toReversed().map((fork) => html("p", {}, runLink(fork.id), ` ${fork.change}`)));
}
