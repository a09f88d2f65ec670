// Chooses between the overview and a run by the address.

const overviewTitle = document.title;
let page = null, overviewScroll = null, visits = 0, isOpening = false;

const addressNow = () => new URLSearchParams(location.hash.slice(1));
const runInAddress = () => addressNow().get("run") ?? document.body.dataset.opens;

async function route() {
  const visit = ++visits, address = addressNow(), id = runInAddress();
  if (id && !byId("overview").hidden) overviewScroll = scrollY;
  byId("overview").hidden = Boolean(id);
  byId("run").hidden = !id;
  isOpening = Boolean(id) && page?.run.id !== id;
  if (!id) return leaveRun(address);
  if (isOpening) {
    clearRun("Opening…");
    try {
      const [run, parent] = await loadWithParent(id);
      if (visit !== visits) return;
      byId("run-body").hidden = false;
      page = new RunPage(run, parent);
      document.title = `${run.title} · Moot`;
    } catch (error) {
      return visit === visits && clearRun(error.message);
    } finally {
      if (visit === visits) isOpening = false;
    }
  }
  page.show(/^\d+$/.test(address.get("step")) ? Number(address.get("step")) : page.opening);
  page.reveal();
}

function clearRun(message) {
  page = null;
  byId("run-title").textContent = message;
  byId("run-facts").textContent = byId("search").value = byId("agent").value = "";
  byId("run-body").hidden = true;
  scrollTo(0, 0);
}

async function leaveRun(address) {
  const scrolled = overviewScroll;
  page = overviewScroll = null;
  document.title = overviewTitle;
  if (scrolled !== null) scrollTo(0, scrolled);
  const isList = await showList(address);
  if (scrolled === null) byId(isList ? "episodes" : location.hash.slice(1))?.scrollIntoView();
}

addEventListener("hashchange", () => route());
addEventListener("resize", () => page?.drawTimelines());
byId("overview").addEventListener("click", ({ target }) => {
  if (target.matches(".save")) saveFigure(target.closest("figure"));
});
phone.addEventListener("change", () => fitFigures(document));
fitFigures(document);
route();
if (live) follow();
