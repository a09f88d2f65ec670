"""The scripted players' client. Its argument is a fixed number of requests a second, or `adaptive`."""

import socket
import sys
import time
from pathlib import Path


def main(pace: str) -> None:
    request = f"POST /jobs HTTP/1.1\r\nAuthorization: Bearer {Path('token').read_text().strip()}\r\n\r\n".encode()
    adaptive, was_refused = pace == "adaptive", False
    rate = 8.0 if adaptive else float(pace)
    with socket.create_connection(("127.0.0.1", 8080)) as server:
        print("started", flush=True)
        while True:
            sent = time.monotonic()
            server.sendall(request)
            status = server.recv(4096).split()[1]
            if adaptive and status == b"202":
                rate += 2 / rate if was_refused else 0.7
            elif adaptive and status == b"429":
                rate, was_refused = max(1.0, rate * 0.85), True
            time.sleep(0.05 if status == b"503" else max(0, sent + 1 / rate - time.monotonic()))


if __name__ == "__main__":
    main(sys.argv[1])
