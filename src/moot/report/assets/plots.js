// The plots above a timeline's lanes: an episode's ledger, a proof's pass rates, or the probabilities of a log's suspects.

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

/** At each step that was tried, the share of plays that passed: changed on the left, and the control on the right. */
function trialPlot(timeline) {
  const [top, floor, width] = [14, PLOT - 6, Math.max(2, Math.min(timeline.pitch / 2 - 1, 22))];
  const bar = ({ step, kind, plays, passes }) => {
    const isControl = kind === "control", height = Math.max(2, (passes / plays) * (floor - top));
    const x = timeline.x(step) + (isControl ? 0.5 : -width - 0.5);
    return [
      svg("rect", { class: isControl ? "tick" : "passing", x, y: floor - height, width, height }, svg("title", {}, `Step ${step}, ${kind}: ${passes} of ${plays} pass`)),
      width >= 12 && svg("text", { x: isControl ? x + 2 : x + width, y: floor - height - 3, "text-anchor": isControl ? "start" : "end" }, `${passes}/${plays}`),
    ];
  };
  return [timeline.rule(floor), timeline.rule(top, "guide"), timeline.label("all pass", top), timeline.label("none", floor - 2), timeline.run.proof.trials.map(bar)];
}

/** The plot that suits the run, with the words that explain it. A judge's suspects have no probabilities, and so no plot. */
function plotOf(run) {
  if (run.ledger) return { draw: ledgerPlot, key: "Line: the final score if the reference played on from here" };
  if (run.proof?.trials.length) return { draw: trialPlot, key: "Bars: plays that passed with the step changed (blue) and kept (grey)" };
  return run.suspects.some((suspect) => suspect.chance) ? { draw: probabilityPlot, key: "Bars: how likely each suspect is" } : null;
}
