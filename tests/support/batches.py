"""OpenAI's and Anthropic's batch APIs for the server on loopback, as their SDKs describe them."""

import json
import time
from collections import deque
from dataclasses import dataclass, field
from datetime import UTC, datetime

from support.server import CUT, Raw, Received, error, in_protocol

EXPIRED, CANCELLED, MISSING = "expired", "canceled", "missing"
"""What `respond` may give in place of an answer."""
LOST_ANSWER = object()
"""For `on_create`: the batch is made, and the connection is cut."""


@dataclass
class Job:
    requests: dict
    input_file: str | None
    created: float = field(default_factory=time.time)
    answers: dict | None = None
    errors: list | None = None


class Batches:
    """A batch is answered by the server's `respond` when it is first asked about, unless `paused`."""

    def __init__(self, server):
        self.server, server.batches = server, self
        self.jobs, self.files, self.paused = {}, {}, False
        self.on_create = deque()
        self.validate = lambda requests: None

    @property
    def sizes(self):
        return [len(job.requests) for job in self.jobs.values()]

    def serve(self, method, path, data):
        describe = self._anthropic if "messages" in path else self._openai
        match method, path.partition("?")[0].rpartition("messages")[2].removeprefix("/v1").strip("/").split("/"):
            case "POST", ["files"]:
                self.files[id_ := f"file-{len(self.files)}"] = [x for x in data.decode().splitlines() if x[:1] == "{"]
                return Raw(200, {"id": id_})
            case "GET", ["files", id_, "content"]:
                return Raw(200, "\n".join(self.files[id_]))
            case "DELETE", ["files", id_]:
                return Raw(200, {"id": id_, "deleted": True})
            case "POST", ["batches"]:
                return self._create(json.loads(data), describe)
            case "GET", ["batches"]:
                return Raw(200, {"data": [describe(id_) for id_ in reversed(self.jobs)], "has_more": False})
            case "GET", ["batches", id_] if id_ in self.jobs:
                self._run(self.jobs[id_], "/messages" if "messages" in path else "/responses")
                return Raw(200, describe(id_))
            case "GET", ["batches", id_, "results"]:
                return Raw(
                    200, "\n".join(json.dumps(_anthropic_line(*each)) for each in self.jobs[id_].answers.items())
                )
        return error(404, "Not found")

    def _create(self, body, describe):
        if (fault := self.on_create.popleft() if self.on_create else None) not in (None, LOST_ANSWER):
            return fault
        lines = body.get("requests") or map(json.loads, self.files[body["input_file_id"]])
        requests = {line["custom_id"]: line.get("params") or line["body"] for line in lines}
        self.jobs[id_ := f"batch_{len(self.jobs)}"] = Job(requests, body.get("input_file_id"))
        return CUT if fault else Raw(200, describe(id_))

    def _run(self, job, path):
        if job.answers is None and not self.paused:
            job.errors = self.validate(job.requests)
            asked = {} if job.errors else job.requests
            answers = {id_: self.server.answer(Received(path, {}, body, 0)) for id_, body in asked.items()}
            job.answers = {
                id_: answer if answer in (EXPIRED, CANCELLED) else in_protocol(path, answer)
                for id_, answer in reversed(answers.items())
                if answer != MISSING
            }

    def _openai(self, id_):
        job = self.jobs[id_]
        about = {"id": id_, "created_at": int(job.created), "input_file_id": job.input_file, "status": "in_progress"}
        about["request_counts"] = {"total": len(job.requests), "completed": 0, "failed": 0}
        if job.errors:
            return about | {"status": "failed", "errors": {"data": job.errors}}
        if job.answers is None:
            return about
        for name, good in (("output_file_id", True), ("error_file_id", False)):
            chosen = [each for each in job.answers.items() if (getattr(each[1], "status", 0) == 200) is good]
            self.files[f"{id_}-{name}"] = [json.dumps(_openai_line(*each)) for each in chosen]
            about[name] = f"{id_}-{name}" if chosen else None
        ends = list(job.answers.values())
        return about | {"status": "expired" if EXPIRED in ends else "cancelled" if CANCELLED in ends else "completed"}

    def _anthropic(self, id_):
        job = self.jobs[id_]
        return {
            "id": id_,
            "created_at": datetime.fromtimestamp(job.created, UTC).isoformat(),
            "processing_status": "in_progress" if job.answers is None else "ended",
            "request_counts": dict.fromkeys(("succeeded", "errored", "canceled", "expired"), 0)
            | {"processing": len(job.requests)},
            "results_url": f"{self.server.url}/messages/batches/{id_}/results",
        }


def _openai_line(id_, answer):
    if isinstance(answer, Raw):
        return {"custom_id": id_, "response": {"status_code": answer.status, "body": answer.body}}
    return {"custom_id": id_, "error": {"code": "batch_expired" if answer == EXPIRED else "batch_cancelled"}}


def _anthropic_line(id_, answer):
    if not isinstance(answer, Raw):
        return {"custom_id": id_, "result": {"type": answer}}
    if answer.status == 200:
        return {"custom_id": id_, "result": {"type": "succeeded", "message": answer.body}}
    return {"custom_id": id_, "result": {"type": "errored", "error": {"type": "error", **answer.body}}}
