// Chooses between the overview and a run by the address.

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
  page.show(/^\d+$/.test(address.get("step")) ? Number(address.get("step")) : page.opening);
  if (!afresh) page.reveal();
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

addEventListener("hashchange", () => route());
addEventListener("resize", () => page?.drawTimelines());
byId("overview").addEventListener("click", ({ target }) => {
  if (target.matches(".save")) saveFigure(target.closest("figure"));
  else target.closest("figure svg")?.closest("figure").classList.toggle("enlarged");
});
route();
if (live) follow();
