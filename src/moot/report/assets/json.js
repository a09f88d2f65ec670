// Lays out JSON, and Python's way of printing it. The text is read token by token, not parsed, so that keys keep their
// order, numbers keep their digits, and a result that was cut short is still laid out.

const TOKEN = /\s*("[^"\\]*(?:\\[^][^"\\]*)*"?|'[^'\\]*(?:\\[^][^'\\]*)*'?|[[\]{},:]|-?\d[\d.eE+-]*|true|false|null|True|False|None|NaN|-?Infinity|\.{3}|…)/gy;
const ESCAPES = { n: "\n", t: "\t", '"': '"', "'": "'", "\\": "\\", "/": "/" };
// As in safety.py: control codes, the marks that reorder text, and lone surrogates.
const UNPRINTABLE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]/gu;
const SHORT_LINE = 60, DEEPEST_INDENT = 20, MOST_STYLED_LINES = 5000;

function unescaped(text) {
  const character = (escape, code, letter) => (code ? String.fromCharCode(parseInt(code, 16)) : ESCAPES[letter] ?? (letter ? escape : "\n"));
  const spelledOut = (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(/\\r\\n|\\u([\da-fA-F]{4})|\\([^])/g, character).replace(UNPRINTABLE, spelledOut);
}

/** Whether a value follows another with nothing between, as in `[0.5 0.25]`. Only JSON Lines may do that. */
const lacksComma = (token, at, tokens) => at > 0 && /^[^\]},:]/.test(token) && /^[^[{,:]/.test(tokens[at - 1]) && tokens[at - 1] + token !== "}{";

/** The tokens of an object or a list, or null for any other text. */
function jsonTokens(text) {
  if (!/^\s*[[{]/.test(text)) return null;
  const tokens = [];
  let end = 0;
  for (const found of text.matchAll(TOKEN)) {
    tokens.push(found[1]);
    end += found[0].length;
  }
  return text.slice(end).trim() || tokens.some(lacksComma) ? null : tokens;
}

/** Where the bracket at `start` closes, if it holds no more than a short list of plain values. */
function shortListEnd(tokens, start) {
  for (let at = start + 1, length = 0; at < tokens.length && length < SHORT_LINE; length += tokens[at++].length) {
    if (tokens[at] === "]" || tokens[at] === "}") return at;
    if (tokens[start] === "{" || /^[[{]|\\n/.test(tokens[at])) break;
  }
  return null;
}

/** The lines of the layout, each with its depth, any key, and the rest of its text. */
function jsonLines(tokens, depth = 0) {
  const lines = [];
  let line = null;
  const start = (text = "", extra = 0) => lines.push((line = { depth: Math.min(depth + extra, DEEPEST_INDENT), key: "", text }));
  const write = (text) => (line ? (line.text += text) : start(text));
  const writeString = (token) => {
    const [quote, closed] = [token[0], token.length > 1 && token.endsWith(token[0])];
    const content = unescaped(token.slice(1, closed ? -1 : undefined));
    const inner = content.length > SHORT_LINE && depth < DEEPEST_INDENT && jsonTokens(content);
    if (!inner && !content.includes("\n")) return write(quote + content + (closed ? quote : ""));
    write(quote);
    if (inner) jsonLines(inner, depth + 1).forEach((each) => lines.push(each));
    else content.replace(/\n$/, "").split("\n").forEach((text) => start(text, 1));
    start(closed ? quote : "");
  };
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at];
    if (token === "[" || token === "{") {
      const end = shortListEnd(tokens, at);
      if (end) {
        write(tokens.slice(at, end + 1).map((each) => (each === "," ? ", " : unescaped(each))).join(""));
        at = end;
      } else {
        write(token);
        [depth, line] = [depth + 1, null];
      }
    } else if (token === "]" || token === "}") {
      depth = Math.max(0, depth - 1);
      start(token);
    } else if (token === ",") {
      write(token);
      line = null;
    } else if (tokens[at + 1] === ":") {
      start(" ");
      line.key = unescaped(token) + tokens[++at];
    } else if (/^["']/.test(token)) writeString(token);
    else write(token);
    if (depth === 0 && /^[\]}]$/.test(tokens[at]) && tokens[at + 1] !== ",") line = null; // JSON Lines
  }
  return lines;
}

function jsonBlock(tokens) {
  const lines = jsonLines(tokens);
  const indent = (line) => "  ".repeat(line.depth);
  if (lines.length > MOST_STYLED_LINES) return html("pre", {}, lines.map((line) => indent(line) + line.key + line.text).join("\n"));
  // A line that wraps goes on at its own depth.
  const styled = (line) =>
    html("span", { style: `--indent: ${2 * line.depth + 2}ch` }, indent(line), line.key && html("i", {}, line.key), `${line.text}\n`);
  return html("pre", { class: "json" }, lines.map(styled));
}

/** packing.py sends a number that JavaScript cannot hold as `{"$number": digits}`. */
const toJson = (value) => JSON.stringify(value).replace(/\{"\$number":"([\w-]+)"\}/g, "$1");
