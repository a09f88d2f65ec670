const lines = require("fs").readFileSync("rates.conf", "utf8").trim().split("\n");
const rates = Object.fromEntries(lines.map((line) => line.split(" ")).map(([name, value]) => [name, Number(value)]));

function answer(url) {
  if (url.pathname === "/health") return [200, "ok"];
  if (url.pathname !== "/quote") return [404, "not found"];
  const [grams, zone] = ["grams", "zone"].map((name) => Number(/^\d+$/.exec(url.searchParams.get(name)) ?? 0));
  if (grams < 1 || zone < 1 || zone > 4) return [400, "bad request"];
  const cents = rates.base + Math.ceil(grams / 500) * rates.per_500g + (zone - 1) * rates.per_zone;
  return [200, grams > rates.heavy_grams ? cents + Math.floor(cents / 2) : cents];
}

require("http")
  .createServer((request, response) => {
    const [status, text] = answer(new URL(request.url, "http://localhost"));
    response.writeHead(status).end(`${text}\n`);
  })
  .listen(8080, "127.0.0.1");
