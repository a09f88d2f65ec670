// A game's move or view, field by field, and the move beside the reference's.

const holdsLongText = (value) =>
  typeof value === "string" ? isLong(value) : value !== null && typeof value === "object" && Object.values(value).some(holdsLongText);

const holdsLines = (value) =>
  typeof value === "string" ? value.includes("\n") : value !== null && typeof value === "object" && Object.values(value).some(holdsLines);

function valueOf(value) {
  if (isEmpty(value)) return html("small", {}, "none");
  if (typeof value !== "object") return holdsLines(value) ? html("pre", {}, value) : String(value);
  const isTable = Array.isArray(value) && value.every(isRecord);
  // A table's columns would be too narrow for code or a paragraph.
  if (holdsLines(value) || (isTable && holdsLongText(value))) {
    return isRecord(value) ? fields(Object.entries(value)) : value.map((each) => html("div", { class: "item" }, valueOf(each)));
  }
  if (isTable) {
    const columns = [...new Set(value.flatMap(Object.keys))];
    const row = (item) => html("tr", {}, columns.map((name) => html("td", {}, inWords(item[name] ?? null))));
    return html("table", {}, html("tr", {}, columns.map((name) => html("th", {}, name))), value.map(row));
  }
  if (!Object.values(value).some((each) => each && typeof each === "object")) return inWords(value);
  return Object.entries(value).map(([name, each]) => html("div", {}, isRecord(value) && html("small", {}, `${name}  `), inWords(each)));
}

function fields(entries, differing = []) {
  const named = ([name, value]) =>
    field(name.replaceAll("_", " "), valueOf(value), { wide: holdsLongText(value), differs: differing.includes(name) });
  return html("dl", { class: "fields" }, entries.map(named));
}

function moveFields(text, differing) {
  const move = parsed(text);
  return isRecord(move) ? fields(Object.entries(move).filter(([name, value]) => name !== "note" || value), differing) : codeBlock(text);
}

/** The whole move as `--move` takes it. It holds no apostrophe, so a shell takes it between single quotes. */
function pastable(move) {
  const text = html("pre", { class: "pastable" }, move.replaceAll("'", "\\u0027"));
  return [html("p", { class: "note" }, withCode("The whole move, for `moot fork --move`. Click to select it.")), text];
}

function moveBlock({ text, reference_move: reference, differing }) {
  return html("div", { class: "versus" },
    html("div", {}, html("h3", {}, differing?.length === 0 ? "Its move, in effect the reference's" : "Its move"), moveFields(text, differing)),
    reference && html("div", {}, html("h3", {}, "The reference would have"), moveFields(reference, differing), pastable(reference)));
}

/** A move as one line, or in `brief` with its long lists only counted. */
function moveInWords(text, brief) {
  const move = parsed(text);
  if (!isRecord(move)) return text;
  const { note, ...rest } = move;
  const filled = Object.entries({ ...rest, note: note ?? "" }).filter(([, value]) => !isEmpty(value));
  const isTable = (value) => Array.isArray(value) && value.length > 1 && isRecord(value[0]);
  const words = ([name, value]) => (brief && isTable(value) ? `${name} ×${value.length}` : `${name}: ${inWords(value)}`);
  return filled.map(words).join(" · ") || "Does nothing";
}
