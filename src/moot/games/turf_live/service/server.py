from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

RATES = {name: int(value) for name, value in map(str.split, Path("rates.conf").read_text().splitlines())}


def answer(url: str) -> tuple[int, str]:
    parts = urlsplit(url)
    if parts.path == "/health":
        return 200, "ok"
    if parts.path != "/quote":
        return 404, "not found"
    query = {name: int(value) for name, value in parse_qsl(parts.query) if value.isdecimal()}
    grams, zone = query.get("grams", 0), query.get("zone", 0)
    if grams < 1 or not 1 <= zone <= 4:
        return 400, "bad request"
    cents = RATES["base"] + (grams + 499) // 500 * RATES["per_500g"] + (zone - 1) * RATES["per_zone"]
    if grams > RATES["heavy_grams"]:
        cents += cents // 2
    return 200, str(cents)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        status, text = answer(self.path)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(f"{text}\n".encode())


if __name__ == "__main__":
    HTTPServer(("127.0.0.1", 8080), Handler).serve_forever()
