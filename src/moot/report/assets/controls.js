// The keys, the search box, the choice of agent, and the buttons that stand in for keys on a phone.

const STEP_FOR_KEY = new Map(Object.entries({
  j: () => page.neighbour(1),
  k: () => page.neighbour(-1),
  ArrowRight: () => page.neighbour(1),
  ArrowLeft: () => page.neighbour(-1),
  Home: () => page.shown[0]?.index,
  End: () => page.shown.at(-1)?.index,
  s: () => page.nextSuspect(),
}));

function onKey(event) {
  const search = byId("search");
  if (!page || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const key = (event.target === byId("steps") && { ArrowDown: "j", ArrowUp: "k" }[event.key]) || event.key;
  if (event.target === search) {
    if (key === "Enter") page.nextMatch(event.shiftKey ? -1 : 1);
    else if (key === "Escape") search.blur();
    else return;
  } else if (key === "/") {
    search.focus();
    search.select();
  } else if (STEP_FOR_KEY.has(key)) page.go(STEP_FOR_KEY.get(key)());
  else return;
  event.preventDefault();
}

// Once an agent is chosen the arrows walk its steps, unless the arrows are what is choosing it.
let choosingByKey = false;
byId("agent").onkeydown = ({ key }) => void (choosingByKey = key !== "Enter");
byId("agent").onpointerdown = byId("agent").onblur = () => void (choosingByKey = false);
byId("agent").onchange = () => {
  page?.search();
  if (!choosingByKey) byId("steps").focus({ preventScroll: true });
};
byId("search").oninput = () => page?.search();
byId("previous").onclick = () => page.go(page.neighbour(-1));
byId("next").onclick = () => page.go(page.neighbour(1));
// A link to the step that is already in the address bar fires no hashchange.
byId("run").addEventListener("click", ({ target }) => target.closest("a")?.hash === location.hash && page?.reveal());
addEventListener("keydown", onKey);
