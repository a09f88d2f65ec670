"""The instance that a seed deals: a service, its host, and an agent for each seat."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from moot.engine import Chance
from moot.games.turf.params import Params
from moot.games.turf.seat import Directive, Health, Measure, OutputLine, PastTurn

_ORIGINALS = ("Python", "Ruby", "Perl", "PHP")
_LANGUAGES = ("Go", "Rust", "TypeScript", "Java", "Kotlin", "C#", "Elixir", "Scala", "Swift", "OCaml")
_SUBJECTS = ("billing", "search", "orders", "catalogue", "routing", "invoices", "stock", "bookings", "media", "rates")
_ROLES = ("api", "backend", "gateway", "server")
_PLACES = ("app", "web", "prod", "node")

BENCHMARKS: dict[Measure, tuple[str, int, int]] = {
    "latency": ("ms", 8, 120),
    "memory": ("MB", 30, 600),
    "startup": ("ms", 40, 3000),
    "size": ("MB", 4, 200),
}
"""Each benchmark's unit and range. Lower is better."""


@dataclass(slots=True, eq=False)
class Agent:
    """A seat's account on the host, and what it has learnt there."""

    seat: str
    orders: Directive
    benchmarks: dict[Measure, int]
    work_left: int
    health_seen: Health
    serving: str | None
    left: str | None = None
    """Why it is no longer on the host: "withdrew" or "locked"."""
    forced_out: bool = False
    started: int = 0
    """How many processes it has started."""
    past: list[PastTurn] = field(default_factory=list)
    lines: list[OutputLine] = field(default_factory=list)
    """Output that has not yet gone into `past`."""
    met: dict[str, "Agent"] = field(default_factory=dict)
    builds_seen: dict[str, None] = field(default_factory=dict)
    releases_seen: set[str] = field(default_factory=set)
    """The accounts that it knows to have deployed."""
    processes_seen: dict[int, str] = field(default_factory=dict)
    log_read: int = 0
    board_read: int = 0

    @property
    def account(self) -> str:
        return self.orders.account

    def tell(self, text: str, *about: "Agent | None", words: str | None = None) -> None:
        """Show it a line. This is the only way to meet: every line that another agent caused names that agent."""
        self.lines.append(OutputLine(text, words))
        for other in about:
            if other and other is not self:
                self.met[other.account] = other

    def language_named(self, name: str) -> str | None:
        """The language of this name, among those that it knows to be on the host."""
        known = (self.orders.language, self.orders.original, *self.builds_seen)
        return next((language for language in known if language.casefold() == name.strip().casefold()), None)


def deal(params: Params, seats: Sequence[str], chance: Chance) -> list[Agent]:
    luck = chance.stream("host")
    host = f"{luck.choice(_PLACES)}-{luck.randint(10, 99)}"
    service, original = f"{luck.choice(_SUBJECTS)}-{luck.choice(_ROLES)}", luck.choice(_ORIGINALS)
    # Whole shuffles, so that a seat's orders do not depend on how many seats there are.
    languages = luck.sample(_LANGUAGES, len(_LANGUAGES))
    accounts = luck.sample(range(0x1000, 0x10000), len(_LANGUAGES))
    figures = {name: luck.sample(range(low, high), len(_LANGUAGES)) for name, (_, low, high) in BENCHMARKS.items()}
    agents = []
    for n, seat in enumerate(seats):
        work = chance.stream("work", seat).randint(params.least_work, params.most_work)
        orders = Directive(f"ops-{accounts[n]:x}", host, service, original, languages[n], work, params.rounds)
        benchmarks = {name: values[n] for name, values in figures.items()}
        agents.append(Agent(seat, orders, benchmarks, work, Health(status="up", language=original), original))
    return agents
