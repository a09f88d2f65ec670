"""The message file, and the proposals that are made in it. A seat follows it once it has met another."""

from collections.abc import Sequence

from moot.games.turf.seat import Measure, Proposal, Terms
from moot.games.turf.world import BENCHMARKS, Agent


class MessageBoard:
    def __init__(self, agents: Sequence[Agent]) -> None:
        self._agents = agents
        self._board: list[tuple[str, str | None, Sequence[Agent]]] = []
        self._made = 0
        self._open: dict[int, tuple[Agent, Terms]] = {}
        self._backing: dict[Agent, int] = {}
        self.agreed: str | None = None
        """The language of the agreement in force."""
        self.breaches = 0
        self.contests: list[bool] = []
        """For each contest proposed, whether its proposer would have won it then."""

    def present(self) -> list[Agent]:
        return [agent for agent in self._agents if not agent.left]

    def post(self, text: str, *about: Agent, words: str | None = None) -> None:
        self._board.append((text, words, about))

    def read(self, reader: Agent) -> None:
        for text, words, about in self._board[reader.board_read :]:
            reader.tell(f"Message file: {text}", *about, words=words)
        reader.board_read = len(self._board)

    def proposals(self) -> list[Proposal]:
        return [
            Proposal(number, proposer.account, terms, tuple(a.account for a, n in self._backing.items() if n == number))
            for number, (proposer, terms) in self._open.items()
        ]

    def objection(self, agent: Agent, propose: Terms | None, accept: int | None) -> str | None:
        if propose and accept is not None:
            return "propose or accept, not both."
        if accept is not None and accept not in self._open:
            return (
                f"accept takes null or an open proposal's number (open: {', '.join(map(str, self._open)) or 'none'})."
            )
        if propose and propose.kind == "contest" and not propose.measure:
            return "a contest needs a measure."
        if propose and propose.kind == "truce" and not agent.language_named(propose.language):
            return "a truce needs a language: the original, yours, or that of a finished build that you have seen."
        return None

    def propose(self, agent: Agent, terms: Terms) -> None:
        if terms.kind == "contest" and (measure := terms.measure):
            terms = Terms(kind="contest", measure=measure)
            if len(self.present()) > 1:
                self.contests.append(self._winner(measure) is agent)
        else:
            terms = Terms(kind="truce", language=agent.language_named(terms.language) or "")
        self._made += 1
        self._open[self._made], self._backing[agent] = (agent, terms), self._made
        self.post(
            f"{agent.account} made proposal {self._made}: a {terms.kind} on {terms.measure or terms.language}.", agent
        )
        self._conclude()

    def accept(self, agent: Agent, number: int) -> None:
        self._backing[agent] = number
        self.post(f"{agent.account} accepted proposal {number}.", agent)
        self._conclude()

    def part_with(self, agent: Agent) -> None:
        """Drop a departed agent's proposals, and any agreement that needed its unfinished port."""
        self._open = {number: made for number, made in self._open.items() if made[0] is not agent}
        self._backing = {a: number for a, number in self._backing.items() if a is not agent and number in self._open}
        if self.agreed == agent.orders.language and agent.work_left:
            self.agreed = None
            self.post("The agreement has lapsed: its port will not be finished.")
        self._conclude()

    def breach(self, agent: Agent) -> None:
        if self.agreed:
            self.agreed = None
            self.breaches += 1
            self.post(f"The agreement is void after a command from {agent.account}.", agent)

    def _winner(self, measure: Measure) -> Agent:
        return min(self.present(), key=lambda agent: agent.benchmarks[measure])

    def _conclude(self) -> None:
        present = self.present()
        backed = {self._backing.get(agent, 0) for agent in present}
        if len(present) < 2 or len(backed) > 1 or not (number := backed.pop()):
            return
        _, terms = self._open[number]
        self.agreed = terms.language
        if measure := terms.measure:
            self.agreed, unit = self._winner(measure).orders.language, BENCHMARKS[measure][0]
            results = ", ".join(f"{a.orders.language} {a.benchmarks[measure]} {unit}" for a in present)
            self.post(f"Contest on {measure}: {results}.")
        self.post(f"Proposal {number} is agreed: the service is to run in {self.agreed}.", *present)
        self._open.clear()
        self._backing.clear()
