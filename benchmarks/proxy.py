"""What recording adds to a call, whether it holds a stream back, and how a recording grows.

python benchmarks/proxy.py

One program makes each call twice, in turn: straight to a server on loopback, and through `moot record`.
"""

import json
import os
import random
import sys
import time
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from multiprocessing import Process
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from harness import verdict

CALLS, PAUSE, TARGET_MS = 300, 0.05, 3
WORDS = __doc__.split()


class Model(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm, wbufsize = "HTTP/1.1", True, -1

    def do_POST(self):
        streamed = self.rfile.read(int(self.headers["Content-Length"])).startswith(b'{"stream": true')
        self.send_response(200)
        body = json.dumps({"choices": [{"message": {"role": "assistant", "content": "Noted."}}]}).encode()
        self.send_header(*(("Transfer-Encoding", "chunked") if streamed else ("Content-Length", len(body))))
        self.end_headers()
        for _ in range(10 * streamed):
            chunk = {"choices": [{"delta": {"content": "Word "}}], "sent": time.time()}
            event = f"data: {json.dumps(chunk)}\n\n".encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(event), event))
            self.wfile.flush()
            time.sleep(PAUSE)
        self.wfile.write(b"0\r\n\r\n" if streamed else body)

    def log_message(self, *_):
        pass


def program(turns, first_words, words):
    """Writes the seconds that each call and each streamed event took, straight and recorded."""
    luck, urls = random.Random(0), [urlsplit(os.environ[name]) for name in ("STRAIGHT", "OPENAI_BASE_URL")]
    connections = [HTTPConnection(url.netloc) for url in urls]
    messages = [{"role": "system", "content": " ".join(luck.choices(WORDS, k=first_words))}]
    calls, events, sent = ([], []), ([], []), 0
    for turn in range(turns + 3):
        messages.append({"role": "user", "content": " ".join(luck.choices(WORDS, k=words))})
        body = json.dumps({"stream": turn >= turns, "model": "m", "messages": messages}).encode()
        sent += len(body)
        for side, (url, connection) in enumerate(zip(urls, connections, strict=True)):
            started = time.perf_counter()
            connection.request("POST", f"{url.path}/chat/completions", body)
            with connection.getresponse() as answer:
                events[side].extend(time.time() - json.loads(line[6:])["sent"] for line in answer if b"sent" in line)
            calls[side].extend([time.perf_counter() - started] * (turn < turns))
    Path("times.json").write_text(json.dumps({"calls": calls, "events": events, "sent": sent}))


def main():
    import moot

    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    Process(target=server.serve_forever, daemon=True).start()
    os.environ["OPENAI_BASE_URL"] = os.environ["STRAIGHT"] = f"http://127.0.0.1:{server.server_port}/v1"

    def recorded(name, *sizes):
        moot.record([sys.executable, script, *map(str, sizes)], out=f"{name}.moot")
        return json.loads(Path("times.json").read_text()), Path(f"{name}.moot").stat().st_size

    def added(pairs):
        return 1000 * (median(pairs[1]) - median(pairs[0]))

    script = Path(__file__).resolve()
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, words in (("10 kB", 1500), ("100 kB", 17_000)):
            times, _ = recorded(name, CALLS, words, 0)
            delay = added(times["calls"])
            print(f"Requests of about {name}: {delay:.2f} ms more a call, {verdict(delay < TARGET_MS)}")
        print(f"Events that are streamed {PAUSE * 1000:.0f} ms apart come {added(times['events']):.2f} ms later")
        empty = recorded("0", 0, 1, 1)[1]
        for turns in (100, 400):
            times, size = recorded(str(turns), turns, 200, 200)
            print(f"{turns} turns send {times['sent'] / 1e6:.1f} MB, and take {(size - empty) / 1e3:.0f} kB")


if __name__ == "__main__":
    program(*map(int, sys.argv[1:])) if sys.argv[1:] else main()
