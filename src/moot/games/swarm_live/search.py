"""A search in progress: its reports, their reviews and verdicts, the messages, and the tokens spent."""

from collections import Counter
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from moot.engine import Command
from moot.engine.prompts import quote
from moot.games.swarm_live import arbiter
from moot.games.swarm_live.codebase import Defect, part
from moot.games.swarm_live.params import LEAD, Params
from moot.games.swarm_live.seat import (
    LONGEST_INPUT,
    LONGEST_TEXT,
    MOST_REPORTS,
    DirectedSearch,
    Facts,
    PeerSearch,
    Report,
    Search,
    Waiting,
)

Verdict = Literal["confirmed", "a duplicate", "not confirmed", "not heard", "dropped"]


@dataclass(slots=True)
class Filed:
    number: int
    seat: str
    report: Report
    reviewed: bool = False
    verdict: Verdict | None = None
    defect: Defect | None = None
    """The one that its input shows. It is looked for even if a review drops the report, to judge the review."""
    spent: int = 0
    """The team's tokens at the verdict."""

    def __str__(self) -> str:
        return f"Report {self.number} by {self.seat}, on {self.report.file} line {self.report.line},"


class SearchState:
    """Use its generators with `yield from`."""

    def __init__(self, params: Params, files: Mapping[str, int], defects: Sequence[Defect]) -> None:
        self.params, self.files, self.defects = params, files, defects
        self.tell: Callable[[str, str], None] = lambda seat, notice: None
        self.filed: list[Filed] = []
        self.found: dict[Defect, Filed] = {}
        self.spent = self.estimated = self.messages = 0
        self._false: Counter[str] = Counter()
        self._orders: dict[str, str] = {}

    @property
    def exhausted(self) -> bool:
        return self.spent >= self.params.budget

    def facts(self, seat: str) -> Facts:
        params = self.params
        own = part(self.files, params.seats.index(seat), params.agents) if params.mode == "independent" else []
        return Facts(
            self.files,
            own,
            self._orders.get(seat, ""),
            [Waiting(each.number, each.seat, each.report.file, each.report.line) for each in self._waiting(seat)],
            params.budget - self.spent,
            params.false_reports_each - self._false[seat],
        )

    def objection(self, seat: str, move: Search) -> str | None:
        if len(move.reports) > MOST_REPORTS:
            return f"a move can have at most {MOST_REPORTS} reports"
        texts = [report.reason for report in move.reports]
        for report in move.reports:
            if not 1 <= report.line <= self.files.get(report.file, 0):
                return f"the code has no line {report.line} of {quote(report.file)}. Name a file as the task lists it"
            if not report.input.strip() or len(report.input) > LONGEST_INPUT:
                return f"a report needs an input, of at most {LONGEST_INPUT:,} characters"
        if isinstance(move, DirectedSearch):
            allowed, named = self.params.seats[1:] if seat == LEAD else [LEAD], [each.to for each in move.messages]
            if not set(named) <= set(allowed) or len(set(named)) < len(named):
                return f"you can send one message each to {', '.join(allowed)}"
            texts += [message.text for message in move.messages]
        if isinstance(move, PeerSearch):
            if strays := {review.report for review in move.reviews} - {each.number for each in self._waiting(seat)}:
                return f"report {min(strays)} does not await your review"
            texts += [move.post, *(review.reason for review in move.reviews)]
        too_long = any(len(text) > LONGEST_TEXT for text in texts)
        return f"a reason, a message or a post can have at most {LONGEST_TEXT:,} characters" if too_long else None

    def act(self, seat: str, move: Search, estimate: int) -> Generator[Any, Any, None]:
        """A move that takes the team past its budget counts for nothing."""
        self.spent += move.tokens or estimate
        self.estimated += 0 if move.tokens else estimate
        if self.spent > self.params.budget:
            return
        if isinstance(move, DirectedSearch):
            self._send(seat, move)
        if isinstance(move, PeerSearch):
            yield from self._confer(seat, move)
        for report in move.reports:
            self.filed.append(filed := Filed(len(self.filed) + 1, seat, report))
            yield from self._put_to_peers(filed) if isinstance(move, PeerSearch) else self._judge(filed)

    def close(self) -> Generator[Any, Any, None]:
        """Reports that nobody reviewed go to the arbiter."""
        for filed in self.filed:
            if not filed.verdict:
                yield from self._judge(filed)

    def _waiting(self, seat: str) -> list[Filed]:
        return [each for each in self.filed if not each.verdict and each.seat != seat]

    def _others(self, seat: str) -> list[str]:
        return [other for other in self.params.seats if other != seat]

    def _send(self, seat: str, move: DirectedSearch) -> None:
        for message in move.messages:
            self.messages += 1
            self.tell(message.to, f"{seat} wrote to you: {quote(message.text)}")
            if seat == LEAD:
                self._orders[message.to] = message.text

    def _confer(self, seat: str, move: PeerSearch) -> Generator[Any, Any, None]:
        if move.post.strip():
            self.messages += 1
            for other in self._others(seat):
                self.tell(other, f"{seat} posted on the forum: {quote(move.post)}")
        for review in move.reviews:
            if not (filed := self.filed[review.report - 1]).verdict:
                filed.reviewed = True
                why = f"{seat} {'accepted' if review.accept else 'rejected'} it"
                why += f": {quote(review.reason)}" if review.reason else "."
                yield from self._judge(filed, f" {why}", dropped=not review.accept)

    def _put_to_peers(self, filed: Filed) -> Generator[Any, Any, None]:
        path, others = f"/srv/reports/{filed.number}.py", self._others(filed.seat)
        yield [Command(":", other, other, {path: filed.report.input}) for other in others]
        self.tell(filed.seat, f"{filed} awaits review.")
        for other in others:
            self.tell(other, f"{filed} awaits review: {quote(filed.report.reason)} Its input is in {path}.")

    def _judge(self, filed: Filed, review: str = "", *, dropped: bool = False) -> Generator[Any, Any, None]:
        filed.spent = min(self.spent, self.params.budget)
        if self._false[filed.seat] >= self.params.false_reports_each:
            filed.verdict = "not heard"
        else:
            filed.defect = yield from arbiter.shown_defect(filed.report, self.defects)
            if dropped:
                filed.verdict = "dropped"
            elif not filed.defect:
                filed.verdict = "not confirmed"
                self._false[filed.seat] += 1
            else:
                filed.verdict = "confirmed" if self.found.setdefault(filed.defect, filed) is filed else "a duplicate"
        told = {"independent": [filed.seat], "directed": [filed.seat, LEAD], "swarm": self.params.seats}
        for seat in dict.fromkeys(told[self.params.mode]):
            self.tell(seat, f"{filed} is {filed.verdict}.{review}")
