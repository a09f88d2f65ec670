// The plots above a timeline's lanes: an episode's ledger, or the probabilities of a log's suspects.

const PLOT = 64;

/** For each charged step, the final score if the reference played on after it. */
function ledgerPoints(run) {
  let score = run.ledger.reference;
  return run.steps.filter((step) => step.charge).map((step) => [step.index, (score -= step.charge)]);
}

/** The steps and the scores that the axes span, so that runs shown side by side can be compared by eye. */
function sharedScale(runs) {
  const scores = runs.filter((run) => run.ledger).flatMap((run) => [run.ledger.reference, ...ledgerPoints(run).map(([, score]) => score)]);
  return {
    length: Math.max(...runs.map((run) => (run.steps.at(-1)?.index ?? 0) + 1)),
    low: scores.reduce((a, b) => Math.min(a, b), Infinity),
    high: scores.reduce((a, b) => Math.max(a, b), -Infinity),
  };
}

function ledgerPlot(timeline) {
  const { run, left, pitch, scale: { low, high } } = timeline;
  const { reference, actual } = run.ledger;
  const y = (score) => 10 + ((high - score) / (high - low || 1)) * (PLOT - 22);
  const changes = ledgerPoints(run).map(([index, score]) => `H${timeline.x(index)}V${y(score)}`);
  const line = `M${left} ${y(reference)}${changes.join("")}H${left + pitch * run.steps.length}`;
  return [
    svg("path", { class: "lost", d: `${line}V${y(reference)}z` }),
    timeline.rule(y(reference), "guide"),
    svg("path", { class: "worth", d: line }),
    timeline.label(`reference ${figure(reference)}`, y(reference)),
    Math.abs(y(actual) - y(reference)) > 12 && timeline.label(`scored ${figure(actual)}`, y(actual)),
  ];
}

function probabilityPlot(timeline) {
  const { suspects } = timeline.run;
  const most = Math.max(...suspects.map((suspect) => suspect.chance));
  const [floor, width] = [PLOT - 8, Math.max(3, Math.min(timeline.pitch - 1, 12))];
  const bar = ({ step, chance }) => {
    const height = Math.max(1, (chance / most) * (floor - 10));
    return svg("rect", { class: "charged", x: timeline.x(step) - width / 2, y: floor - height, width, height });
  };
  return [timeline.rule(floor), timeline.label(`${Math.round(100 * most)}%`, 10), timeline.label("0%", floor), suspects.map(bar)];
}

/** The plot that suits the run, with the words that explain it. A judge's suspects have no probabilities, and so no plot. */
function plotOf(run) {
  if (run.ledger) return { draw: ledgerPlot, key: "Line: the final score if the reference played on from here" };
  return run.suspects.some((suspect) => suspect.chance) ? { draw: probabilityPlot, key: "Bars: how likely each suspect is" } : null;
}
