// The list of steps. Only the rows in sight exist, so a long run scrolls as quickly as a short one.

const ROW = 48, SPARE_ROWS = 10;

/** The step's text; for a move, its fields in words, or in `brief` with long lists only counted. */
function gist(step, { brief = false } = {}) {
  if (step.kind !== "move") return step.text;
  const move = parsed(step.text);
  if (!isRecord(move)) return step.text;
  const { note, ...fields } = move;
  const filled = Object.entries({ ...fields, note: note ?? "" }).filter(([, value]) => !isEmpty(value));
  const isTable = (value) => Array.isArray(value) && value.length > 1 && isRecord(value[0]);
  const words = ([name, value]) => (brief && isTable(value) ? `${name} ×${value.length}` : `${name}: ${inWords(value)}`);
  return filled.map(words).join(" · ") || "Does nothing";
}

function searchable(step) {
  const replies = (step.replies ?? []).map((reply) => reply.text);
  step.searchable ??= [gist(step), step.reasoning, step.error !== true && step.error, step.agent, step.tool, ...replies].filter(Boolean).join("\n");
  return step.searchable;
}

class StepList {
  constructor(element, run) {
    Object.assign(this, { element, run, steps: [], rows: html("div") });
    replaceIn(element, this.rows);
    element.onscroll = () => this.draw();
  }

  show(steps, pattern) {
    Object.assign(this, { steps, pattern, drawn: new Map() });
    this.rows.style.height = `${steps.length * ROW}px`;
    this.rows.replaceChildren();
    this.draw();
  }

  pointAt(index) {
    this.current = index;
    const top = this.steps.findIndex((step) => step.index === index) * ROW;
    const { scrollTop, clientHeight } = this.element;
    const inSight = Math.max(ROW, Math.min(clientHeight, innerHeight - this.element.getBoundingClientRect().top));
    if (top >= 0 && (top < scrollTop || top + ROW > scrollTop + inSight)) {
      this.element.scrollTop = top - ROW * Math.min(2, Math.floor(inSight / ROW / 2));
    }
    this.draw();
  }

  draw() {
    const first = Math.max(0, Math.floor(this.element.scrollTop / ROW) - SPARE_ROWS);
    const inSight = this.steps.slice(first, first + Math.ceil(this.element.clientHeight / ROW) + 2 * SPARE_ROWS);
    this.drawn = new Map(inSight.map((step, n) => [step, this.drawn.get(step) ?? this.row(step, first + n)]));
    for (const [step, row] of this.drawn) row.setAttribute("aria-current", step.index === this.current);
    replaceIn(this.rows, [...this.drawn.values()]);
  }

  row(step, place) {
    const text = this.pattern ? searchable(step) : gist(step, { brief: true });
    const from = this.pattern ? Math.max(0, text.search(this.pattern) - 16) : 0;
    const flag = step.suspect ? `suspect ${step.suspect.rank}` : step.error ? "error" : "";
    return html("a", { href: linkTo(this.run.id, step.index), style: `top: ${place * ROW}px`, tabindex: -1 },
      html("span", {}, flag && html("em", {}, flag), html("small", {}, `${step.index} `), html("b", {}, step.agent)),
      html("small", {}, from > 0 && "…", marked(text.slice(from, from + 160), this.pattern)));
  }
}
