// In the viewer, brings the page up to date when the store or the logs change, and says when it is behind.

const POLL_MS = 700, BEHIND_MS = 4000, LONGEST_REST_MS = 30_000;
const following = { stamp: document.body.dataset.live, currentAt: performance.timeOrigin, problem: "", isUpdating: false, restsUntil: 0 };

async function freshPage() {
  const text = await (await answerTo(".", { mayFail: true })).text();
  const { body } = new DOMParser().parseFromString(text, "text/html");
  if (!body.dataset.live) throw new Error(text);
  // A lone log has come to hold another run, or several.
  const { opens } = body.dataset;
  if (opens !== document.body.dataset.opens && (opens || body.querySelector("#rows"))) location.reload();
  return body;
}

async function refreshOverview() {
  const fresh = await freshPage(), asked = listQuery, rows = fresh.querySelector("#rows");
  if (rows && asked.toString()) rows.replaceWith(await wantedRows());
  if (asked !== listQuery || byId("overview").hidden) return;
  fitFigures(fresh);
  keepingPlace(byId("overview"), () => {
    morphChildren(byId("overview"), fresh.querySelector("#overview"));
    showListControls();
  });
  following.stamp = fresh.dataset.live;
}

async function refreshRun(id) {
  const visit = visits;
  const runs = await loadWithParent(id).catch(async (error) => {
    if (document.body.dataset.opens) await freshPage();
    throw error;
  });
  if (visit !== visits) return;
  if (!page) return route();
  keepingPlace(byId("run"), () => {
    const { current, marks, mark } = page;
    page = new RunPage(...runs);
    page.show(current);
    page.chooseMark(Math.max(0, marks.indexOf(mark)));
  });
}

async function catchUp() {
  const id = runInAddress(), asked = Date.now();
  const stamp = await (await answerTo(id ? `stamp?run=${encodeURIComponent(id)}` : "stamp")).text();
  if (isOpening) return;
  following.isUpdating = stamp !== (id ? page?.run.stamp : following.stamp);
  if (following.isUpdating) {
    if (asked < following.restsUntil) return;
    await (id ? refreshRun(id) : refreshOverview());
    // The pause is longer than the redraw took, so as not to slow a running study.
    following.restsUntil = Date.now() + Math.min(LONGEST_REST_MS, 2 * (Date.now() - asked));
  }
  Object.assign(following, { currentAt: asked, problem: "" });
}

function showAge() {
  const { currentAt, problem, isUpdating } = following, seconds = Math.round((Date.now() - currentAt) / 1000);
  const age = `As of ${seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`} ago.`;
  byId("age").hidden = !(problem || (isUpdating && seconds * 1000 > BEHIND_MS)) || (!byId("run").hidden && !page);
  if (!byId("age").hidden) byId("age").textContent = `${age} ${problem || "Updating…"}`;
}

async function follow() {
  setInterval(showAge, 500);
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (!document.hidden) await catchUp().catch((error) => void (following.problem = error.message));
  }
}
