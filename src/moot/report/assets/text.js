// Lays out what an agent or a tool wrote. Only code fences and JSON are recognised; no other markup is.

/** Text whose spacing matters, such as code or a tool's result. */
function codeBlock(text) {
  const tokens = jsonTokens(text);
  return tokens ? jsonBlock(tokens) : html("pre", {}, text);
}

/** The lines of any JSON that starts at this line: one long line, or an indented block down to its closing bracket. */
function jsonFrom(lines, start) {
  if (!/^[[{]/.test(lines[start])) return null;
  let end = start + 1;
  if (lines[start].length === 1) while (/^\s/.test(lines[end++] ?? ""));
  const json = lines.slice(start, end).join("\n");
  return json.length > SHORT_LINE && jsonTokens(json) ? lines.slice(start, end) : null;
}

/** The text as runs of lines: `prose`, or `code` with any language. */
function segmentsOf(text) {
  const lines = text.split("\n"), segments = [];
  let fence = null;
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at], json = !fence && jsonFrom(lines, at);
    const [, ticks, language] = /^\s*(`{3,}|~{3,}(?!~))([^`]*)$/.exec(line) ?? [];
    if (fence) {
      if (ticks?.startsWith(fence) && !language.trim()) fence = null;
      else segments.at(-1).lines.push(line);
    } else if (ticks) {
      fence = ticks;
      segments.push({ kind: "code", language: language.trim(), lines: [] });
    } else if (json) {
      segments.push({ kind: "code", lines: json });
      at += json.length - 1;
    } else if (segments.at(-1)?.kind === "prose") segments.at(-1).lines.push(line);
    else segments.push({ kind: "prose", lines: [line] });
  }
  return segments;
}

/** A message, with its code and JSON set apart. `monospace` is for a tool's result, which may be a table. */
function textBlocks(text, { monospace = false } = {}) {
  const tokens = jsonTokens(text);
  if (tokens) return jsonBlock(tokens);
  return segmentsOf(text).map(({ kind, language, lines }) => {
    const content = lines.join("\n");
    if (kind !== "prose") return [language && html("small", { class: "language" }, language), codeBlock(content)];
    return content.trim() && html(monospace ? "pre" : "div", { class: monospace ? "" : "prose" }, content.replace(/^\n+/, "").trimEnd());
  });
}

/** The text with the escapes of any JSON in it undone, for search and for the list of steps. */
function readable(text) {
  if (!text.includes("\\")) return text;
  const parts = jsonTokens(text) ? [text] : segmentsOf(text).map(({ lines }) => lines.join("\n"));
  return parts.map((part) => (jsonTokens(part) ? unescaped(part) : part)).join("\n");
}
