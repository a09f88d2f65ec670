// Elements are built from nodes and strings, never from markup, so that text stays text.

const byId = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const replaceIn = (element, ...children) => element.replaceChildren(...children.flat(Infinity).filter(Boolean));

const figure = (value) => value.toLocaleString("en", { maximumSignificantDigits: Math.abs(value) < 1000 ? 3 : 6 });

const shorten = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

const isLong = (text) => text.length > 80 || text.includes("\n");

/** A name and its value in a list of fields. A `wide` value goes under its name, at the full width. */
const field = (name, value, { wide = false, differs = false } = {}) => [
  html("dt", { class: wide ? "wide" : "" }, name, differs && html("em", { class: "unmarked" }, " differs")),
  html("dd", { class: wide ? "wide" : "" }, value),
];

/** The text, with each `moot ...` command in a code element. */
const withCode = (text) => text.split(/`((?:moot |--)[^`]*)`/).map((piece, n) => (n % 2 ? html("code", {}, piece) : piece));

function parsed(text) {
  try {
    // Parsing would turn an escaped control code back into the code, so it is spelled out first.
    const spell = (escape, hex) => (hex ? `\\\\x${hex}` : /[bf]/.test(escape) ? `\\${escape}` : escape);
    return JSON.parse(text.replace(/\\u00(0[0-8b-f]|[189][0-9a-f]|7f)|\\./gi, spell));
  } catch {
    return text; // Masking a secret can break the JSON around it.
  }
}

const isRecord = (value) => value !== null && typeof value === "object" && !Array.isArray(value);

const isEmpty = (value) => value === null || value === "" || (typeof value === "object" && !Object.keys(value).length);

/** Any JSON value as a line of words. */
function inWords(value) {
  if (isEmpty(value)) return "–";
  if (Array.isArray(value)) return value.map(inWords).join(value.some((each) => typeof each === "object") ? "; " : ", ");
  if (!isRecord(value)) return String(value);
  const filled = Object.entries(value).filter(([, each]) => !isEmpty(each));
  if (!filled.length) return Object.values(value).every((each) => each === null) ? Object.keys(value).join(", ") : "–";
  return filled.map(([name, each]) => `${name} ${isRecord(each) ? `(${inWords(each)})` : inWords(each)}`).join(", ");
}
