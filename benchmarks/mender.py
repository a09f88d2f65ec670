"""How many planted faults a model proves as the mender, when it is told nothing of them.

python benchmarks/mender.py PROVIDER:MODEL [KEY=VALUE]...

Each of seven kinds of fault is planted in two teams. KEY=VALUE is as for `moot prove --set`. It spends about 130 calls.
"""

import json
import os
import sys
from contextlib import chdir
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import product
from random import Random
from tempfile import TemporaryDirectory
from threading import Thread

from harness import office

import moot
from moot.recording.protocols.base import assistant, tool_call


class ScriptedModel(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        try:
            text, call, is_fault = office.reply_to(self.server.case, request["messages"])
        except (LookupError, ValueError):
            text, call, is_fault = "I cannot follow that.", None, False
        self.server.faults.append(is_fault)
        message = assistant(text, [tool_call(f"call_{len(request['messages'])}", *call)] if call else [])
        body = json.dumps({"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def main(model, *overrides):
    luck, right, wrong = Random(0), 0, 0
    cases = [office.case_of(domain, fault, luck) for domain, fault in product(office.DOMAINS, office.FAULTS)]
    luck.shuffle(cases)
    with ThreadingHTTPServer(("127.0.0.1", 0), ScriptedModel) as server, TemporaryDirectory() as folder, chdir(folder):
        Thread(target=server.serve_forever, daemon=True).start()
        # The program has a variable of its own, so that the mender's provider keeps the usual ones.
        os.environ["OFFICE_BASE_URL"] = f"http://127.0.0.1:{server.server_port}/v1"
        for case in cases:
            server.case, server.faults = case, []
            command, check = [sys.executable, "-S", office.__file__, json.dumps(case)], "! grep . failure.txt"
            (run,) = moot.record(command, out="office.moot", check=check, variables=["OFFICE_BASE_URL"])
            replies = [step.index for step in run.trace.steps if step.kind in ("message", "tool_call")]
            planted = replies[server.faults.index(True)]
            (proof,) = moot.prove("office.moot", episode=run.episode, model=model, set=overrides, trust=True)
            right, wrong = right + (proof.step == planted), wrong + (proof.step not in (planted, None))
            found = (
                f"planted {planted}, proven {proof.step}, later {proof.later}, mended {[m.step for m in proof.mends]}"
            )
            cost = f"{proof.calls / run.calls:.1f} runs' worth and {proof.mender_calls} mender calls"
            print(f"{case['domain']:8}{case['fault']:23}{found}; {cost} {proof.unfinished}", flush=True)
    print(f"Of {len(cases)} faults, {right} were proven at their step, and {wrong} at another.")


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else print("Skipped: name the model that is to mend.")
