// Finds a run, in the page or at the viewer, and undoes packing.py.

const live = Boolean(document.body.dataset.live);

const canOpen = (id) => live || Boolean(byId(`run-${id}`));

const linkTo = (id, step) => `#run=${id}${step === undefined ? "" : `&step=${step}`}`;

const stepLink = (run, index, label) => html("a", { class: "unmarked", href: linkTo(run.id, index) }, label);

async function answerTo(path, { mayFail = false } = {}) {
  const response = await fetch(path).catch(() => {
    throw new Error("The viewer does not answer. This page goes on when it is back.");
  });
  if (!response.ok && !mayFail) throw new Error(await response.text());
  return response;
}

/** The run's bytes and, from the viewer, their stamp. */
async function packedRun(id) {
  if (live) {
    const response = await answerTo(`runs/${encodeURIComponent(id)}`);
    return [await response.blob(), response.headers.get("Moot-Stamp")];
  }
  if (!canOpen(id)) throw new Error("This file does not hold that run. `moot view` opens every run.");
  return [new Blob([Uint8Array.from(atob(byId(`run-${id}`).textContent), (char) => char.charCodeAt(0))])];
}

async function loadWithParent(id) {
  const run = await loadRun(id);
  if (run.mended) return [run, linked({ id, suspects: [], isMended: true, ...run.mended })];
  return [run, run.parent && canOpen(run.parent.id) ? await loadRun(run.parent.id) : null];
}

async function loadRun(id) {
  const [packed, stamp] = await packedRun(id);
  const run = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).json();
  return linked({ ...run, stamp });
}

/** The run with its steps indexed, and joined to their suspects, patterns and calls. */
function linked(run) {
  run.byIndex = new Map(run.steps.map((step) => [step.index, step]));
  run.agents = [...new Set(run.steps.map((step) => step.agent))];
  if (run.players) run.agents.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  run.suspects.forEach((suspect, place) => {
    suspect.rank = place + 1;
    run.byIndex.get(suspect.step).suspect ??= suspect;
  });
  run.patterns ??= [];
  for (const step of run.steps) step.patterns = [];
  for (const pattern of run.patterns) run.byIndex.get(pattern.step).patterns.push(pattern);
  linkCalls(run.steps);
  return run;
}

/** One of the run's long texts, which are stored as changes to earlier ones. */
function textAt(run, place) {
  const chain = [];
  for (let at = place; at !== null; at = run.texts[at][0]) chain.push(run.texts[at]);
  const lines = chain.reduceRight((before, [, kept, rest]) => before.slice(0, kept).concat(rest.split("\n")), []);
  return lines.join("\n");
}
