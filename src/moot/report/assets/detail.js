// One step in full: what was done and why it is suspected, then its reasoning, reply, prompt and view.

const unfolded = new Set(["Reasoning", "Reply"]);

/** A section that is built when it is first opened, and stays open from step to step. */
function folded(title, build) {
  const section = html("details", {}, html("summary", {}, title));
  const buildOnce = () => section.children.length === 1 && fill(section, {}, [build()]);
  if ((section.open = unfolded.has(title))) buildOnce();
  section.ontoggle = () => (section.open ? unfolded.add(title) && buildOnce() : unfolded.delete(title));
  return section;
}

function valueOf(value, pattern) {
  const words = (each) => marked(inWords(each), pattern);
  if (isEmpty(value)) return html("small", {}, "none");
  if (Array.isArray(value) && value.every(isRecord)) {
    const columns = [...new Set(value.flatMap(Object.keys))];
    const row = (item) => html("tr", {}, columns.map((name) => html("td", {}, words(item[name] ?? null))));
    return html("table", {}, html("tr", {}, columns.map((name) => html("th", {}, name))), value.map(row));
  }
  if (typeof value === "object" && Object.values(value).some((each) => each && typeof each === "object")) {
    const line = ([name, each]) => html("div", {}, isRecord(value) && html("small", {}, `${name}  `), words(each));
    return Object.entries(value).map(line);
  }
  return words(value);
}

function fields(entries, pattern, unlike = []) {
  const field = ([name, value]) => [
    html("dt", { class: unlike.includes(name) ? "unlike" : "" }, name.replaceAll("_", " ")),
    html("dd", {}, valueOf(value, pattern)),
  ];
  return html("dl", { class: "fields" }, entries.map(field));
}

function moveOf(text, pattern, differing = []) {
  const move = parsed(text);
  if (!isRecord(move)) return html("pre", {}, marked(text, pattern));
  return fields(Object.entries(move).filter(([name, value]) => name !== "note" || value), pattern, differing);
}

function evidenceOf(run, step) {
  const { suspect } = step;
  const parts = Object.entries(step.parts ?? {}).map(([part, amount]) => `${part} ${figure(amount)}`).join(", ");
  const charge = `${step.charge > 0 ? "It cost" : "It gained"} ${figure(Math.abs(step.charge ?? 0))}`;
  const lines = [
    suspect && [html("b", {}, `Suspect ${suspect.rank}. `), suspect.evidence],
    !suspect && Math.abs(step.charge) > 1e-9 && `${charge}${step.pooled ? ", as its share of the round" : ""} (${parts}).`,
    step.error && (step.error === true ? "The log marks this step as an error." : step.error),
    ...(run.trials ?? []).filter((trial) => trial.step === step.index).map((trial) => trial.text),
  ].filter(Boolean);
  return lines.length > 0 && html("div", { class: "evidence" }, lines.map((line) => html("p", {}, line)));
}

function deedOf(step, pattern) {
  if (step.kind !== "move") {
    const text = pattern ? marked(step.text, pattern) : marked(step.text, patternOf(step.suspect?.quote ?? ""), "quote");
    return html("pre", {}, step.text ? text : html("small", {}, "No text was recorded."));
  }
  const differs = step.reference_move;
  return html("div", { class: "versus" },
    html("div", {}, html("h3", {}, step.reference_move === null ? "Its move, in effect the reference's" : "Its move"), moveOf(step.text, pattern, step.differing)),
    differs && html("div", {}, html("h3", {}, "The reference would have"), moveOf(step.reference_move, null, step.differing)));
}

function detailOf(run, index, pattern, whose = "") {
  const step = run.byIndex.get(index);
  if (!step) return html("article", {}, html("p", { class: "note" }, `${whose || "This run"} has no step ${index}.`));
  const about = [
    run.players?.[step.agent], step.round && `round ${step.round}`, !["move", "message"].includes(step.kind) && step.kind.replace("_", " "),
    step.tool !== step.agent && step.tool, step.to && `to ${step.to}`, step.source_id,
  ];
  const block = (text) => html("pre", {}, marked(text, pattern));
  const reply = ({ text, repair, about }) => [
    repair && html("p", { class: "doubt" }, repair), block(text), html("p", { class: "note" }, about),
  ];
  const prompt = () => [
    !step.replies && html("p", { class: "note" }, "No model was called. This is what one would have read in this seat."),
    step.prompt.map(([part, place]) => [html("h3", {}, part), block(textAt(run, place))]),
  ];
  const view = () => fields(step.view.map(([name, place]) => [name, parsed(textAt(run, place))]), pattern);
  const lacking = () => html("p", { class: "note" }, withCode(run.why_not_replayed));
  return html("article", {},
    html("h2", {}, whose && `${whose}: `, html("a", { href: linkTo(run.id, index), title: "A link to this step" }, `Step ${index}`),
      ` ${step.agent} `, html("small", {}, about.filter(Boolean).join(" · "))),
    evidenceOf(run, step),
    deedOf(step, pattern),
    step.reasoning && folded("Reasoning", () => block(step.reasoning)),
    step.replies && folded("Reply", () => step.replies.map(reply)),
    step.kind === "move" && [folded("Prompt", step.prompt ? prompt : lacking), folded("View", step.view ? view : lacking)]);
}
