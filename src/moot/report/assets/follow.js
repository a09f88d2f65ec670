// In the viewer, redraws the page when the store or the logs change.

const POLL_MS = 2000;

async function refreshOverview() {
  const response = await fetch(".");
  if (!response.ok) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("overview");
  for (const { id } of byId("overview").querySelectorAll("details[id][open]")) {
    fresh.querySelector(`#${CSS.escape(id)}`)?.setAttribute("open", "");
  }
  byId("overview").replaceChildren(...fresh.childNodes);
}

/** Poll for changes. The pause is longer than the last redraw took, so as not to slow a running study. */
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
