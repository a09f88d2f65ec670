// Changes a page under its reader, who keeps their place: scroll positions, folds, focus and what they have typed.

const keyOf = (node) => node.id || node.dataset?.key || (node.tagName === "OPTION" && `=${node.value}`) || node.nodeName;

/** Make `old` like `fresh`, touching only what differs. An element with `data-scripted` is filled by the script. */
function morph(old, fresh) {
  if (old.tagName === "TEMPLATE") return old.content.replaceChildren(fresh.content);
  if (old.isEqualNode(fresh) || old.dataset?.scripted !== undefined) return;
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.nodeValue = fresh.nodeValue);
  const isReaders = (name) => name === "open";
  for (const { name } of [...old.attributes]) if (!fresh.hasAttribute(name) && !isReaders(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value && !isReaders(name)) old.setAttribute(name, value);
  morphChildren(old, fresh);
}

function morphChildren(old, fresh) {
  const spare = new Map();
  for (const node of old.childNodes) spare.get(keyOf(node))?.push(node) ?? spare.set(keyOf(node), [node]);
  const pairs = [...fresh.childNodes].map((node) => [spare.get(keyOf(node))?.shift(), node]);
  for (const node of [...spare.values()].flat()) node.remove();
  // An element that is moved loses its focus, so the text between elements gives way to them.
  let next = old.firstChild;
  for (const [kept, node] of pairs) {
    if (kept?.nodeType === Node.ELEMENT_NODE) while (next && next !== kept && next.nodeType === Node.TEXT_NODE) next = next.nextSibling;
    if (kept === next) next = next.nextSibling;
    else old.insertBefore(kept ?? node, next);
    if (kept) morph(kept, node);
  }
}

/** A function that finds the element again, or else what is built in its place. */
function finderOf(element) {
  const { id, parentElement: parent } = element;
  if (id || !parent) return () => (id ? byId(id) : element);
  const findParent = finderOf(parent), place = [...parent.children].indexOf(element);
  return () => (element.isConnected ? element : findParent()?.children[place]);
}

function keepingPlace(root, redraw) {
  const all = [...root.querySelectorAll(":not(svg *, tr *)")];
  const folds = all.filter((each) => each.tagName === "DETAILS").map((each) => [finderOf(each), each.open]);
  const boxes = all.filter((each) => each.scrollTop || each.scrollLeft).map((each) => [finderOf(each), each.scrollLeft, each.scrollTop]);
  const focus = root.contains(document.activeElement) && finderOf(document.activeElement);
  const topOf = (each) => each.getBoundingClientRect().top;
  const inSight = (each) => each.checkVisibility() && topOf(each) >= 0 && topOf(each) < innerHeight;
  const anchors = [...root.querySelectorAll("h2, h3, figure, tr, summary, #filters, #timelines, #detail")].filter(inSight).map((each) => [each, topOf(each)]);
  const scrolled = scrollY;
  redraw();
  for (const [find, open] of folds) if (find()?.tagName === "DETAILS") find().open = open;
  for (const [find, left, top] of boxes) find()?.scrollTo(left, top);
  if (focus) focus()?.focus({ preventScroll: true });
  // A row that has changed may jump to another place in the order, so the page moves as most of what is in sight did.
  const shifts = anchors.filter(([each]) => each.isConnected).map(([each, top]) => topOf(each) - top).sort((a, b) => a - b);
  if (scrolled && shifts.length) scrollBy(0, shifts[shifts.length >> 1]);
  else scrollTo(scrollX, scrolled);
}
