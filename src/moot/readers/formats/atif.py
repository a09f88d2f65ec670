"""Harbor's Agent Trajectory Interchange Format, with its subagents and continuations."""

from collections.abc import Iterator
from pathlib import Path

from moot.errors import InputError
from moot.readers.containers import RawRecord, Source, records_beside
from moot.readers.content import LogMessage, as_call, plain
from moot.readers.outcomes import outcome_in
from moot.readers.transcript import Transcript
from moot.readers.values import Json, dig, first, mapping, mappings, text, word
from moot.trace import ToolResult

_DEEPEST_SUBAGENT = 50


def read(record: RawRecord, source: Source) -> list[Transcript] | None:
    if not _is_trajectory(record.value):
        return None
    return [_TrajectoryReader(record.value, source).run]


def companions(path: Path, head: str) -> set[Path]:
    """The files that are read as part of this one."""
    if "ATIF-v" not in head:
        return set()
    try:
        roots = [record.value for record in records_beside(Source(path)) if _is_trajectory(record.value)]
    except InputError:
        return set()
    return {file for root in roots for file in _TrajectoryReader(root, Source(path)).files} - {path.resolve()}


def _is_trajectory(value: object) -> bool:
    return word(dig(value, "schema_version")).startswith("ATIF") and "steps" in mapping(value)


class _TrajectoryReader:
    def __init__(self, root: Json, source: Source) -> None:
        self._source = source
        self._embedded: dict[str, Json] = {}
        self.files = {source.path.resolve()}
        self.run = Transcript(
            "atif", id=word(first(root, "trajectory_id", "session_id")), naming_hint="Set agent.name."
        )
        self.run.passed = outcome_in(root, mapping(root.get("final_metrics")))
        self._add(root, "", "", 0)

    def _add(self, trajectory: Json | None, origin: str, caller: str, depth: int) -> None:
        while trajectory and depth < _DEEPEST_SUBAGENT:
            children = {word(c.get("trajectory_id")): c for c in mappings(trajectory.get("subagent_trajectories"))}
            self._embedded |= children
            agent = word(dig(trajectory, "agent", "name"))
            for step in mappings(trajectory.get("steps")):
                if not step.get("is_copied_context"):
                    name = self.run.keyed(step, self._source) or self.run.keyed(trajectory, self._source) or agent
                    self._add_step(step, name, f"{origin}step {word(step.get('step_id'))}", caller, depth)
            for child in children:  # those that no step refers to
                self._add(self._embedded.pop(child, None), f"{child} ", agent, depth + 1)
            continuation = word(trajectory.get("continued_trajectory_ref"))
            trajectory, origin = self._load(continuation) if continuation else None, f"{continuation} "

    def _add_step(self, step: Json, agent: str, source_id: str, caller: str, depth: int) -> None:
        message = LogMessage("assistant", reasoning=text(step.get("reasoning_content"))).add(step.get("message"))
        message.calls = [as_call(call) for call in mappings(step.get("tool_calls"))]
        results = mappings(dig(step, "observation", "results"))
        if step.get("source") == "system":
            message.role = "system"
            message.add([result.get("content") for result in results])
        elif step.get("source") == "user":
            message.role, message.name, message.to = ("assistant", caller, agent) if caller else ("user", "", "")
        self.run.add(message, agent, source_id)
        asking = len(self.run.steps) - 1
        for result in results:
            for origin, child in self._children(result):
                if message.calls:
                    self.run.address(asking, word(dig(child, "agent", "name")))
                self._add(child, f"{origin} ", agent, depth + 1)
            if message.role != "system" and result.get("content") is not None:
                failed = any(mapping(holder).get("is_error") is True for holder in (result, result.get("extra")))
                answer = ToolResult(plain(result["content"]), "", word(result.get("source_call_id")), failed)
                self.run.add_result(answer, source_id)

    def _children(self, result: Json) -> Iterator[tuple[str, Json]]:
        references = result.get("subagent_trajectory_ref")
        for reference in mappings(references) or mappings([references]):
            name, path = word(reference.get("trajectory_id")), word(reference.get("trajectory_path"))
            if name in self._embedded:
                yield name, self._embedded.pop(name)
            elif not path:
                self.run.warn(f"The subagent {name or word(reference.get('session_id'))} is not in the log.")
            elif child := self._load(path):
                yield path, child

    def _load(self, reference: str) -> Json | None:
        path = self._source.beside(reference) or self._source.beside(reference.rpartition("/")[2])
        if path is None:
            self.run.warn(f"Part of the run is missing: put {reference} beside the log.")
        elif path not in self.files:
            self.files.add(path)
            try:
                return next((r.value for r in records_beside(Source(path)) if _is_trajectory(r.value)), None)
            except InputError as error:
                self.run.warn(f"Part of the run is unreadable. {error}")
        return None
