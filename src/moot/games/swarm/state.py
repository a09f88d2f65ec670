"""The state of a swarm episode: the budget, the arbiter, and who has read what."""

from collections import Counter
from dataclasses import dataclass

from moot.errors import suggest
from moot.games.swarm.codebase import Codebase, Defect, folder_of, tokens
from moot.games.swarm.params import Params
from moot.games.swarm.seat import (
    LEAD,
    Answer,
    ModuleRead,
    Orders,
    PeerSearch,
    Report,
    Review,
    Rules,
    Search,
    Verdict,
    View,
)


@dataclass(frozen=True, slots=True)
class FoundDefect:
    seat: str
    path: str
    defect: Defect
    spent: int
    """The team's tokens so far, when it was confirmed."""


class SwarmState:
    def __init__(self, params: Params, agents: list[str], code: Codebase) -> None:
        self.params, self.agents, self.code = params, agents, code
        self.rules = Rules(params.mode, params.agents, params.rounds, params.budget, params.message_length)
        self.round = 0
        self.left = params.budget
        self.spent_on: Counter[str | None] = Counter()
        """Tokens by folder. Messages belong to none."""
        self.open: dict[str, str] = {}
        self.readings: list[ModuleRead] = []
        self.findings: dict[tuple[str, str], FoundDefect] = {}
        self.messages: list[tuple[str, str]] = []
        self.instructions: dict[str, str] = {}
        self.notes: dict[str, str] = {}
        self.sizes = {path: tokens(module.source) for path, module in code.modules.items()}
        self.choices = {seat: self._choices(n) for n, seat in enumerate(agents)} | {LEAD: self.sizes}

    def can_choose(self, seat: str) -> bool:
        """Whether there is still a round, and the budget, for some module."""
        return self.round < self.params.rounds and self._affords(min(self.choices[seat].values()))

    def view(self, seat: str) -> View:
        path = self.open.get(seat)
        source = self.code.modules[path].source if path else ""
        if self.params.mode == "directed" and seat != LEAD:
            told = [(LEAD, self.instructions[seat])] if self.instructions[seat] else []
            return View(seat, "worker", self.rules, self.round, self.left, {}, (), told, "", path, source)
        return View(
            seat,
            "lead" if seat == LEAD else "peer" if self.params.mode == "swarm" else "independent",
            self.rules,
            self.round,
            self.left,
            self.choices[seat] if self.can_choose(seat) else {},
            [reading for reading in self.readings if seat in (reading.seat, LEAD)],
            self.messages,
            self.notes.get(seat, ""),
            path,
            source,
        )

    def objection(self, seat: str, move: Review) -> str | None:
        if isinstance(move, Search) and move.read and move.read not in self.choices[seat]:
            return f"'{move.read}' is not a module that you can read. {suggest(move.read[:80], self.choices[seat])}"
        if move.reports and seat not in self.open:
            return "you have no module open, so there is nothing to report on yet."
        reported = set()
        for report in move.reports:
            function = self.code.modules[self.open[seat]].function_at(report.line)
            if function is None:
                return f"line {report.line} is not in a function of {self.open[seat]}."
            if function.name in reported:
                return f"you reported {function.name} twice; make at most one report on a function."
            reported.add(function.name)
        message = move.message if isinstance(move, PeerSearch | Answer) else ""
        return self._too_long(message, *(report.problem for report in move.reports))

    def objection_to_orders(self, move: Orders) -> str | None:
        for order in move.orders:
            if order.worker not in self.agents:
                return f"'{order.worker}' is not a worker. {suggest(order.worker[:80], self.agents)}"
            if order.read not in self.sizes:
                return f"there is no module '{order.read}'. {suggest(order.read[:80], self.sizes)}"
        if len({order.worker for order in move.orders}) < len(move.orders):
            return "give each worker at most one order."
        return self._too_long(*(order.instruction for order in move.orders))

    def direct(self, move: Orders) -> None:
        self.notes[LEAD] = move.note
        for order in move.orders:
            if self._open(order.worker, order.read):
                sent = self._pay(2 * tokens(order.instruction))
                self.instructions[order.worker] = order.instruction if sent else ""

    def act(self, seat: str, move: Review) -> None:
        self.notes[seat] = move.note
        if path := self.open.pop(seat, None):
            verdicts = [(report.line, self._judge(seat, path, report)) for report in move.reports]
            self.readings.append(ModuleRead(seat, path, verdicts))
        if isinstance(move, PeerSearch | Answer) and move.message:
            writer_and_readers = len(self.agents) if isinstance(move, PeerSearch) else 2
            if self._pay(writer_and_readers * tokens(move.message)):
                self.messages.append((seat, move.message))
        if isinstance(move, Search) and move.read and self.round < self.params.rounds:
            self._open(seat, move.read)

    def _choices(self, place: int) -> dict[str, int]:
        if self.params.mode != "independent":
            return self.sizes
        assigned = self.code.assigned
        folders = assigned[place % len(assigned) :: len(self.agents)]
        return {path: size for path, size in self.sizes.items() if folder_of(path) in folders}

    def _judge(self, seat: str, path: str, report: Report) -> Verdict:
        function = self.code.modules[path].function_at(report.line)
        # The arbiter reads the function, so reporting blindly costs as much as reading again.
        if function is None or not self._pay(tokens(function.source) + tokens(report.problem), folder_of(path)):
            return "not checked"
        if function.defect is None or report.line not in function.defect.lines:
            return "rejected"
        if (path, function.name) in self.findings:
            return "already reported"
        self.findings[path, function.name] = FoundDefect(seat, path, function.defect, self.params.budget - self.left)
        return "confirmed"

    def _open(self, seat: str, path: str) -> bool:
        if self._affords(self.sizes[path]):
            self._pay(self.sizes[path], folder_of(path))
            self.open[seat] = path
        return seat in self.open

    def _affords(self, size: int) -> bool:
        """Half the size of every open module is kept back, to pay for the reports on it."""
        return self.left - size >= (size + sum(self.sizes[path] for path in self.open.values())) / 2

    def _pay(self, cost: int, folder: str | None = None) -> bool:
        if cost > self.left:
            return False
        self.left -= cost
        self.spent_on[folder] += cost
        return True

    def _too_long(self, *texts: str) -> str | None:
        longest = max(map(len, texts), default=0)
        if longest > self.params.message_length:
            return f"one of your texts has {longest} characters, and the most allowed is {self.params.message_length}."
        return None
