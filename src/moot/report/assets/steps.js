// The list of steps. Only the rows in sight exist, so a long run scrolls as quickly as a short one.

const ROW = 48, SPARE_ROWS = 10;

/** The step's words, without its calls. */
const speechOf = (step) => (step.calls?.length ? step.speech ?? "" : step.text);

/** What the step said and did, as plain text. `brief` is for its row in the list. */
function summaryOf(step, { brief = false } = {}) {
  if (step.kind === "move") return moveInWords(step.text, brief);
  return [readable(speechOf(step)), ...(step.calls ?? []).map(callInWords)].filter(Boolean).join("\n");
}

/** Holds the text both as it is shown and as it was logged, so that a search for either finds the step. */
function searchable(step) {
  step.searchable ??= [...new Set([
    summaryOf(step), step.reasoning, step.error !== true && step.error, step.agent, step.tool,
    ...(step.replies ?? []).map((reply) => reply.text), step.kind !== "move" && step.text,
  ])].filter(Boolean).join("\n");
  return step.searchable;
}

class StepList {
  constructor(element, run) {
    Object.assign(this, { element, run, steps: [], rows: html("div") });
    replaceIn(element, this.rows);
    element.onscroll = () => this.draw();
  }

  show(steps, regex) {
    Object.assign(this, { steps, regex, drawn: new Map() });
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
    const text = this.regex ? searchable(step) : summaryOf(step, { brief: true });
    const from = this.regex ? Math.max(0, text.search(this.regex) - 16) : 0;
    const excerpt = html("small", {}, from > 0 && "…", text.slice(from, from + 160));
    highlight(excerpt, this.regex, "found");
    const flag = !this.run.byIndex.has(step.index) ? "parent only" : step.suspect ? `${suspectWord(this.run).toLowerCase()} ${step.suspect.rank}` : step.error && "error";
    const patterns = step.patterns.length > 0 && html("em", { class: "pattern", title: step.patterns.map((each) => each.title).join(", ") });
    return html("a", { href: linkTo(this.run.id, step.index), style: `top: ${place * ROW}px`, tabindex: -1 },
      html("span", {}, flag && html("em", {}, flag), patterns, html("small", {}, `${step.index} `), html("b", {}, step.agent)), excerpt);
  }
}
