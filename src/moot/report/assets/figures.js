// A study's figures: the drawing that suits the screen, and saving one as a file.

const phone = matchMedia("screen and (max-width: 640px)");
const SMALLEST_SCALE = 0.85;

/** Each figure holds two drawings. The one that is not shown waits in its template. */
function fitFigures(root) {
  for (const figure of root.querySelectorAll("figure[data-game]")) {
    const [frame, spare] = [figure.querySelector(".scroll"), figure.querySelector("template").content];
    if (figure.classList.contains("narrow") !== phone.matches) {
      const shown = frame.firstElementChild;
      frame.replaceChildren(spare.firstElementChild);
      spare.append(shown);
      figure.classList.toggle("narrow");
    }
    frame.firstElementChild.style.minWidth = `${SMALLEST_SCALE * frame.firstElementChild.getAttribute("width")}px`;
  }
}

/** Saves the wide drawing under its title and caption, so that it stands alone. */
function saveFigure(figure) {
  const { game, name } = figure.dataset;
  const holder = figure.classList.contains("narrow") ? figure.querySelector("template").content : figure;
  const chart = holder.querySelector("svg").cloneNode(true);
  const wrapped = (selector, letters) => figure.querySelector(selector).textContent.match(new RegExp(`\\S.{0,${letters}}(?=\\s|$)|\\S+`, "g")) ?? [];
  const title = wrapped("h3", 60).map((line, n) => [n ? line : `${game}: ${line}`, { "font-size": 15, "font-weight": "bold" }]);
  const lines = [...title, ...wrapped("p", 100).map((line) => [line, { "font-size": 12 }])];
  const top = 16 + 18 * lines.length;
  chart.removeAttribute("style");
  chart.setAttribute("y", top);
  const size = { width: Math.max(640, chart.getAttribute("width")), height: top + Number(chart.getAttribute("height")) };
  const words = lines.map(([line, font], n) => svg("text", { x: 5, y: 20 + 18 * n, ...font }, line));
  const sheet = svg("svg", { ...size, "font-family": "Arial, Helvetica, sans-serif" }, svg("rect", { ...size, fill: "white" }), words, chart);
  const href = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(sheet))}`;
  html("a", { href, download: `${game}-${name}.svg` }).click();
}
