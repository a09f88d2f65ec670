// Finds words in what has been laid out, marks them, and scrolls to them.

const BLOCKS = "pre, p, div, dt, dd, th, td, h2, h3, summary";

/** A regex for the words in any case and with any spacing, as layout changes the space around JSON's punctuation. */
function searchRegex(words) {
  const pieces = words.match(/[[\]{},:]|[^\s[\]{},:]+/g);
  const isWord = (piece) => !/[[\]{},:]/.test(piece);
  const source = (piece, n) => (n === 0 ? "" : isWord(piece) && isWord(pieces[n - 1]) ? "\\s+" : "\\s*") + piece.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  return pieces && new RegExp(pieces.map(source).join(""), "gi");
}

/** A regex for a quote's letters and digits. Quotes are cut from the logged text, whose escapes and brackets layout removes. */
function quoteRegex(quote) {
  const sources = [quote, unescaped(quote)].map((each) => each.match(/[\p{L}\p{N}]+/gu)?.join("[^\\p{L}\\p{N}]*")).filter(Boolean);
  return sources.length > 0 && new RegExp(sources.join("|"), "gu");
}

const matches = (text, regex) => text.search(regex) >= 0;

/** Wrap up to `most` matches under `root` in marks, and return the first mark of each. A match may span several nodes. */
function highlight(root, regex, kind, most = 1000) {
  if (!regex) return [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes = [], found = [];
  let text = "", block = null;
  while (walker.nextNode()) {
    const node = walker.currentNode;
    if (node.parentElement.closest("details:not([open]), .unmarked")) continue;
    if (block !== (block = node.parentElement.closest(BLOCKS))) text += "\n";
    nodes.push({ node, start: text.length });
    text += node.data;
  }
  for (const match of text.matchAll(regex)) if (found.push([match.index, match.index + match[0].length]) === most) break;
  // From the end, so that splitting a node leaves the earlier offsets right.
  let at = nodes.length - 1;
  const markMatch = ([from, to]) => {
    for (let mark = null; ; at--) {
      const { node, start } = nodes[at];
      const [left, right] = [Math.max(0, from - start), Math.min(node.length, to - start)];
      if (left < right && node.data.slice(left, right).trim()) {
        node.splitText(right);
        const piece = node.splitText(left);
        piece.replaceWith((mark = html("mark", { class: kind })));
        mark.append(piece);
      }
      if (start <= from || at === 0) return mark;
    }
  };
  return found.reverse().map(markMatch).filter(Boolean).reverse();
}

/** Bring a mark to the middle of each box that hides it, without scrolling the page. */
function scrollBoxesTo(mark) {
  for (let box = mark.parentElement; box !== document.body; box = box.parentElement) {
    const [inner, outer] = [mark.getBoundingClientRect(), box.getBoundingClientRect()];
    if (inner.top < outer.top || inner.bottom > outer.bottom) box.scrollTop += inner.top - outer.top - outer.height / 3;
  }
}
