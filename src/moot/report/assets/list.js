// A folder's list of runs. The address holds its filters, order and page: #in=outcome:failed&in=agent:clerk&sort=name&page=2.

const LIST_FIELDS = ["in", "name", "sort", "page"];
const ORDERS = {
  longest: (a, b) => b.dataset.steps - a.dataset.steps,
  shortest: (a, b) => a.dataset.steps - b.dataset.steps,
  blamed: ({ dataset: { blamed: a } }, { dataset: { blamed: b } }) => !a - !b || a.localeCompare(b, "en"),
};
let listQuery = new URLSearchParams(), everyRow = null;

const pageSize = () => Number(byId("rows").parentElement.dataset.pageSize);

/** The page of the list that the address asks for, as a tbody. */
async function wantedRows() {
  if (live) {
    const text = await (await answerTo(`list?${listQuery}`)).text();
    return new DOMParser().parseFromString(`<table>${text}</table>`, "text/html").getElementById("rows");
  }
  everyRow ??= [...byId("rows").rows];
  const sets = listQuery.getAll("in").filter(Boolean), name = (listQuery.get("name") ?? "").toLowerCase();
  const isChosen = (row) => sets.every((each) => row.dataset.sets.split("\n").includes(each)) && row.cells[0].textContent.toLowerCase().includes(name);
  const chosen = everyRow.filter(isChosen).sort(Object.hasOwn(ORDERS, listQuery.get("sort")) ? ORDERS[listQuery.get("sort")] : () => 0);
  const number = Math.max(1, Math.min(parseInt(listQuery.get("page")) || 1, Math.ceil(chosen.length / pageSize())));
  const rows = chosen.slice((number - 1) * pageSize(), number * pageSize());
  for (const row of rows) row.hidden = false;
  return html("tbody", { id: "rows", "data-total": chosen.length, "data-page": number }, rows.map((row) => row.cloneNode(true)));
}

/** Show the list that an address names. One that names none, such as the way back from a run, leaves it as it is. */
async function showList(address) {
  const isNamed = LIST_FIELDS.some((name) => address.has(name)), before = listQuery;
  if (isNamed || !address.toString()) listQuery = address;
  if (!byId("rows")) return false;
  if (byId("chosen").hasChildNodes() && String(before) === String(listQuery)) return isNamed;
  const asked = listQuery, rows = await wantedRows().catch(() => null);
  if (asked !== listQuery) return false;
  if (!rows) following.stamp = ""; // so that the list is asked for again
  else if (live) morph(byId("rows"), rows);
  else byId("rows").replaceWith(rows);
  showListControls();
  return isNamed;
}

function showListControls() {
  if (!byId("rows")) return;
  const sets = new Set(listQuery.getAll("in").filter(Boolean)), isFiltered = sets.size > 0 || listQuery.get("name");
  for (const menu of byId("filters").querySelectorAll("[data-kind]")) {
    const value = [...menu.options].find((option) => sets.has(option.value))?.value ?? "";
    if (menu.value !== value) menu.value = value;
    menu.classList.toggle("chosen", sets.delete(value));
  }
  if (byId("filter-name").value !== (listQuery.get("name") ?? "")) byId("filter-name").value = listQuery.get("name") ?? "";
  byId("sort").selectedIndex = Math.max(0, [...byId("sort").options].findIndex((option) => option.value === listQuery.get("sort")));

  const total = Number(byId("rows").dataset.total), number = Number(byId("rows").dataset.page), last = Math.ceil(total / pageSize());
  const whole = (value) => value.toLocaleString("en");
  const range = last > 1 ? `${whole((number - 1) * pageSize() + 1)}–${whole(Math.min(total, number * pageSize()))} of ` : "";
  const count = () => html("span", {}, total ? `${range}${whole(total)} run${total > 1 ? "s" : ""}` : "No run matches.");
  const turn = (label, to) => html("button", { type: "button", "data-key": label, "data-page": to, "aria-disabled": to < 1 || to > last }, label);
  const turns = () => last > 1 && [turn("Previous", number - 1), turn("Next", number + 1)];
  const titleOf = (name) => [...byId("overview").querySelectorAll("a[title]")].find((link) => new URLSearchParams(link.hash.slice(1)).get("in") === name)?.title;
  const others = [...sets].map((name) => html("button", { type: "button", "data-without": name }, `✕ ${titleOf(name) ?? name}`));
  const clear = isFiltered && html("button", { type: "button", "data-key": "all", "data-all": "" }, "Show all");
  morphChildren(byId("chosen"), html("p", {}, count(), others, clear, turns()));
  morphChildren(byId("pages"), html("p", {}, last > 1 && count(), turns()));
}

/** Change the list from its own controls, which leaves the page where it is. */
function changeList(change) {
  const address = new URLSearchParams(listQuery);
  address.delete("page");
  change(address);
  history.replaceState(null, "", `#${address.toString() || "in="}`);
  return showList(address);
}

function replaceSets(address, isDropped, added) {
  const sets = [...address.getAll("in").filter((name) => name && !isDropped(name)), added];
  address.delete("in");
  for (const name of sets.filter(Boolean)) address.append("in", name);
}

byId("overview").addEventListener("input", ({ target }) => {
  const { kind } = target.dataset;
  if (kind) changeList((address) => replaceSets(address, (name) => name.startsWith(`${kind}:`), target.value));
  else if (target.closest("#filters")) changeList((address) => address.set(target.id === "sort" ? "sort" : "name", target.value));
});
byId("overview").addEventListener("click", async ({ target }) => {
  if (target.closest("a")?.hash === location.hash && /^#in=/.test(location.hash)) byId("episodes").scrollIntoView();
  if (!target.matches(".pages button:not([aria-disabled=true])")) return;
  const { page: number, without, all } = target.dataset, isBelow = target.parentElement.id === "pages";
  await changeList((address) => {
    if (number) return address.set("page", number);
    replaceSets(address, (name) => all !== undefined || name === without);
    if (all !== undefined) address.delete("name");
  });
  if (isBelow) byId("episodes").scrollIntoView();
});
