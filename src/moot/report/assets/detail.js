// One step in full: why it is suspected and what was done, then its reasoning, reply, prompt and view.

const unfolded = new Set(["Reasoning", "Reply"]);

/** A section that is built when it is first opened, and stays as the reader left it from step to step. */
function folded(title, build, forcedOpen = false) {
  const summary = html("summary", { class: "unmarked" }, title);
  const section = html("details", {}, summary);
  const buildOnce = () => section.children.length === 1 && fill(section, {}, [build()]);
  if ((section.open = forcedOpen || unfolded.has(title))) buildOnce();
  section.ontoggle = buildOnce;
  summary.onclick = () => void (section.open ? unfolded.delete(title) : unfolded.add(title));
  return section;
}

function headingOf(run, step, whose) {
  const about = [
    run.players?.[step.agent], step.round && `round ${step.round}`, !["move", "message"].includes(step.kind) && step.kind?.replace("_", " "),
    !step.calls?.length && step.tool !== step.agent && step.tool, step.to && `to ${step.to}`, step.source_id,
  ];
  return html("h2", { class: "unmarked" }, whose && `${whose}: `, stepLink(run, step.index, `Step ${step.index}`),
    ` ${step.agent} `, html("small", {}, about.filter(Boolean).join(" · ")));
}

function evidenceOf(run, step) {
  const { suspect } = step;
  const parts = Object.entries(step.parts ?? {}).map(([part, amount]) => `${part} ${figure(amount)}`).join(", ");
  const charge = `${step.charge > 0 ? "It cost" : "It gained"} ${figure(Math.abs(step.charge ?? 0))}`;
  const lines = [
    suspect && [html("b", {}, `${suspectWord(run)} ${suspect.rank}. `), suspect.evidence],
    ...step.patterns.map(({ title, evidence }) => [html("b", { class: "pattern" }, `${title}. `), evidence]),
    !suspect && Math.abs(step.charge) > 1e-9 && `${charge}${step.pooled ? ", as its share of the round" : ""} (${parts}).`,
    step.error && (step.error === true ? "The log marks this step as an error." : step.error),
    ...(run.trials ?? []).filter((trial) => trial.step === step.index).map((trial) => trial.text),
  ].filter(Boolean);
  return lines.length > 0 && html("div", { class: "evidence unmarked" }, lines.map((line) => html("p", {}, line)));
}

/** What the agent said and did, with the words that a suspect or a pattern quotes marked. */
function contentOf(run, step) {
  if (step.kind === "move") return html("div", { class: "content" }, moveBlock(step));
  if (!step.text && !step.calls?.length) return html("p", { class: "note" }, "No text was recorded.");
  const content = html("div", { class: "content" },
    textBlocks(speechOf(step), { monospace: step.kind === "tool_result" }), step.calls?.map((call) => callBlock(run, call)));
  for (const quote of new Set([step.suspect, ...step.patterns].map((each) => each?.quote))) {
    highlight(content, quoteRegex(quote ?? ""), "quote", 1);
  }
  return content;
}

function sectionsOf(run, step, regex, content) {
  const holdsMatch = (text) => Boolean(regex) && matches(text, regex);
  const reply = ({ text, repair, about }) => [repair && html("p", { class: "doubt" }, repair), html("pre", {}, text), html("p", { class: "note" }, about)];
  const prompt = () => [
    !step.replies && html("p", { class: "note" }, "No model was called. This is what one would have read in this seat."),
    step.prompt.map(([part, place]) => [html("h3", {}, part), html("pre", {}, textAt(run, place))]),
  ];
  const view = () => fields(step.view.map(([name, place]) => [name, parsed(textAt(run, place))]));
  const missing = () => html("p", { class: "note" }, withCode(run.why_not_replayed));
  const isLaidOut = step.kind !== "move" && step.text && content.textContent !== step.text.trim();
  const onlyLogged = holdsMatch(step.text) && !holdsMatch(content.textContent) && !holdsMatch(summaryOf(step));
  return [
    step.reasoning && folded("Reasoning", () => textBlocks(step.reasoning), holdsMatch(step.reasoning)),
    step.replies && folded("Reply", () => step.replies.map(reply), step.replies.some(({ text }) => holdsMatch(text))),
    step.kind === "move" && [folded("Prompt", step.prompt ? prompt : missing), folded("View", step.view ? view : missing)],
    isLaidOut && folded("Plain text", () => html("pre", {}, step.text), onlyLogged),
  ];
}

/** The step's article. Sections that hold a match for `regex` are open. */
function detailOf(run, index, regex, whose = "") {
  const step = run.byIndex.get(index);
  if (!step) return html("article", {}, html("p", { class: "note" }, `${whose || "This run"} has no step ${index}.`));
  const content = contentOf(run, step);
  return html("article", {},
    headingOf(run, step, whose), evidenceOf(run, step), step.answers && answeredCall(run, step.answers), content,
    sectionsOf(run, step, regex, content));
}
