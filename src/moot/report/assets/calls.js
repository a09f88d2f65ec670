// Tool calls: their arguments by name, and the links between a call and its result.

/** Give each result its call, and each call its results. */
function linkCalls(steps) {
  const calls = new Map();
  for (const step of steps) {
    step.answers = calls.get(step.call_id);
    for (const call of step.calls ?? []) {
      Object.assign(call, { step: step.index, results: [] });
      if (call.id) calls.set(call.id, call);
    }
    for (const result of step.results ?? [step]) calls.get(result.call_id)?.results.push(step.index);
  }
}

const argumentText = (value) => (typeof value === "string" ? value : unescaped(toJson(value)));

function callInWords({ name, arguments: given }) {
  const named = isRecord(given) && Object.entries(given).map(([key, value]) => `${key}: ${argumentText(value)}`);
  return `${name}(${named ? named.join(", ") : argumentText(given ?? "")})`;
}

function argumentField([name, value]) {
  if (typeof value !== "string") {
    const json = toJson(value);
    return json.length > SHORT_LINE ? field(name, codeBlock(json), { wide: true }) : field(name, unescaped(json));
  }
  if (isLong(value)) return field(name, codeBlock(value), { wide: true });
  // Quotes tell the string "5" from the number.
  return field(name, value.trim() && parsed(value) === value ? value : `"${value}"`);
}

function argumentsOf({ arguments: given }) {
  if (isEmpty(given ?? null)) return html("small", { class: "unmarked" }, "No arguments");
  if (isRecord(given)) return html("dl", { class: "fields" }, Object.entries(given).map(argumentField));
  return codeBlock(typeof given === "string" ? given : toJson(given));
}

function callBlock(run, call) {
  const result = (index) => stepLink(run, index, `${run.byIndex.get(index).error ? "Error" : "Result"} at step ${index} →`);
  return html("div", { class: "call" },
    html("p", {}, html("span", {}, html("small", { class: "unmarked" }, "Calls "), html("b", {}, call.name)), call.results.map(result)),
    argumentsOf(call));
}

const answeredCall = (run, call) =>
  html("p", { class: "answers" }, stepLink(run, call.step, `← Called at step ${call.step}`), html("small", {}, shorten(callInWords(call), 200)));
