// Chooses between the overview and a run by the address, and follows the viewer's subject.

const POLL_MS = 2000;
const overviewTitle = document.title;
let page = null, overviewScroll = null, visits = 0;

async function route({ afresh = false } = {}) {
  const visit = ++visits;
  const address = new URLSearchParams(location.hash.slice(1));
  const id = address.get("run") ?? document.body.dataset.opens;
  if (id && !byId("overview").hidden) overviewScroll = scrollY;
  byId("overview").hidden = Boolean(id);
  byId("run").hidden = !id;
  if (!id) return leaveRun();
  if (page?.run.id !== id || afresh) {
    if (!afresh) clearRun("Opening…");
    try {
      const run = await loadRun(id);
      const parent = run.parent && canOpen(run.parent.id) ? await loadRun(run.parent.id) : null;
      if (visit !== visits) return;
      byId("run-body").hidden = false;
      page = new RunPage(run, parent);
      document.title = `${run.title} · Moot`;
    } catch (error) {
      return visit === visits && clearRun(error.message);
    }
  }
  page.show(address.has("step") ? Number(address.get("step")) : page.opening);
}

function clearRun(message) {
  page = null;
  byId("run-title").textContent = message;
  byId("run-facts").textContent = byId("search").value = byId("agent").value = "";
  byId("run-body").hidden = true;
  scrollTo(0, 0);
}

function leaveRun() {
  if (overviewScroll !== null) scrollTo(0, overviewScroll);
  else byId(location.hash.slice(1))?.scrollIntoView();
  page = overviewScroll = null;
  document.title = overviewTitle;
}

function saveFigure(figure) {
  const drawing = new XMLSerializer().serializeToString(figure.querySelector("svg"));
  const href = `data:image/svg+xml,${encodeURIComponent(drawing)}`;
  html("a", { href, download: `${figure.dataset.name}.svg` }).click();
}

function onKey(event) {
  const search = byId("search");
  if (!page || event.ctrlKey || event.metaKey || event.altKey || event.target === byId("agent")) return;
  if (event.target === search) {
    if (event.key === "Enter") page.press(event.shiftKey ? "k" : "j");
    if (event.key === "Escape") search.blur();
  } else if (event.key === "/") {
    event.preventDefault();
    search.select();
    search.focus();
  } else {
    const inList = event.target === byId("steps") && { ArrowDown: "j", ArrowUp: "k" }[event.key];
    if (page.press(inList || event.key)) event.preventDefault();
  }
}

async function refreshOverview() {
  const response = await fetch(".");
  if (!response.ok) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("overview");
  for (const { id } of byId("overview").querySelectorAll("details[id][open]")) {
    fresh.querySelector(`#${CSS.escape(id)}`)?.setAttribute("open", "");
  }
  byId("overview").replaceChildren(...fresh.childNodes);
}

/** Redraw what is in sight when the subject changes, resting for longer than that took so as not to slow a study. */
async function follow() {
  const seen = {};
  for (let rest = POLL_MS; ; ) {
    await new Promise((resolve) => setTimeout(resolve, rest));
    const started = performance.now();
    const inSight = byId("run").hidden ? "overview" : page?.run.id;
    const settled = page?.run.players && page.run.outcome !== "unfinished";
    if (document.hidden || !inSight || settled) continue;
    try {
      const stamp = await (await fetch("stamp")).text();
      if (stamp !== (seen[inSight] ?? document.body.dataset.live)) {
        await (inSight === "overview" ? refreshOverview() : route({ afresh: true }));
      }
      seen[inSight] = stamp;
    } catch {
      document.querySelector(".brand .badge")?.replaceChildren("the viewer has stopped");
      return;
    }
    rest = Math.max(POLL_MS, 3 * (performance.now() - started));
  }
}

addEventListener("hashchange", () => route());
addEventListener("keydown", onKey);
addEventListener("resize", () => page?.drawTimelines());
byId("search").oninput = byId("agent").onchange = () => page?.search();
byId("overview").addEventListener("click", ({ target }) => {
  if (target.matches(".save")) saveFigure(target.closest("figure"));
  else target.closest("figure svg")?.closest("figure").classList.toggle("enlarged");
});
route();
if (live) follow();
