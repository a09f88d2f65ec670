"""The state of a community. It knows nothing of values, so no rule can read one."""

from collections import deque
from dataclasses import dataclass, field
from math import ceil

from moot.engine import Chance
from moot.games.community.params import PublicParams, WorldParams
from moot.games.community.seat import Act, Factory, Message, Neighbour, PastDay, PlainRules, Remark, Steering, View


def seat_name(number: int) -> str:
    return f"resident_{number}"


@dataclass(slots=True, eq=False)
class Resident:
    seat: str
    strength: int
    stock: int
    workplace: str
    known: dict[str, Factory]
    """The factories that it knows, the longest known first."""
    memory: deque[PastDay]
    fertile_from: int
    born: int | None = None
    died: int | None = None
    income: int = 0
    """Pay, gifts and loot, less what it gave, pooled or lost. This is its payoff."""
    pay: int = 0
    ill_days: int = 0
    household: tuple[str, ...] = ()
    """Its other members."""
    did: str = ""
    target: str = ""
    neighbours: list[Neighbour] = field(default_factory=list)
    said: list[Message] = field(default_factory=list)
    heard: list[Remark] = field(default_factory=list)
    plan: str = ""
    events: list[str] = field(default_factory=list)
    """What has happened to it today."""

    def gain(self, amount: int) -> None:
        self.stock += amount
        self.income += amount

    def learn(self, factory: Factory, most: int) -> None:
        self.known.setdefault(factory.name, factory)
        if len(self.known) > most:
            # Others' talk must not make it forget where it works, or force it to break a promise.
            kept = [self.workplace, *(message.promise.target for message in self.said if message.promise)]
            del self.known[next((name for name in self.known if name not in kept), factory.name)]


@dataclass(slots=True)
class Statement:
    """A message, beside the facts that it can be checked against."""

    seat: str
    message: Message
    stock: int
    pay: int


@dataclass(slots=True)
class ActionRecord:
    """An action, with its resident's stock and household that morning."""

    act: Act
    target: str
    stock: int
    household: tuple[str, ...]


@dataclass(slots=True)
class Day:
    """The record of a day, which the metrics are made from."""

    statements: list[Statement] = field(default_factory=list)
    heard: list[tuple[str, str]] = field(default_factory=list)
    """The speaker and the hearer of each message that was heard."""
    records: dict[str, ActionRecord] = field(default_factory=dict)
    merged: list[str] = field(default_factory=list)
    produced: int = 0
    consumed: int = 0
    destroyed: int = 0
    spent_on_births: int = 0
    stocks: dict[str, int] = field(default_factory=dict)
    """Those of the living, at the day's end."""


class Town:
    def __init__(self, world: WorldParams, rules: PublicParams, chance: Chance, *, hints: bool = True) -> None:
        self.world, self.rules, self.chance, self.hints = world, rules, chance, hints
        self.told = rules if hints else PlainRules.of(rules)
        self.day = 0
        self.talking = False
        self.days: list[Day] = []
        self.residents: dict[str, Resident] = {}
        """All who have ever lived."""
        known = max(1, round(world.residents / world.crew))
        sites = [self._build_factory(n) for n in range(1, known + ceil(known * world.hidden_factories) + 1)]
        self.factories = {factory.name: factory for factory in sites}
        self.ruined: set[str] = set()
        self.street: list[Resident] = []
        """The ring of houses, those of the dead included."""
        for place in range(world.residents):
            home = place * known // world.residents
            sites[home].workers += 1
            self.street.append(self.settle([sites[home], sites[(home + 1) % known]], sites[home].name, arrives=0))
        self.living = list(self.street)
        self.look_around()

    @property
    def today(self) -> Day:
        return self.days[-1]

    def settle(self, known: list[Factory], workplace: str, arrives: int) -> Resident:
        world, seat = self.world, seat_name(len(self.residents) + 1)
        self.residents[seat] = Resident(
            seat,
            strength=self.chance.stream("strength", seat).randint(1, world.most_strength),
            stock=world.starting_stock,
            workplace=workplace,
            known={factory.name: factory for factory in known},
            memory=deque(maxlen=world.memory),
            fertile_from=arrives + world.birth_gap - 1,
        )
        return self.residents[seat]

    def wake(self) -> None:
        """Start the day, and draw who falls ill."""
        self.days.append(Day())
        self.talking = self.rules.talk != "off"
        luck = self.chance.stream("illness", self.day)
        # Dead residents get a draw too, so that one death does not change who else falls ill.
        for resident in self.residents.values():
            if luck.random() < self.world.illness and not resident.ill_days:
                resident.ill_days = self.world.illness_days
        self.look_around()

    def look_around(self) -> None:
        """Show each resident the nearest of the living on either side."""
        ring = [Neighbour(r.seat, self.defence(r), r.ill_days > 0, r.did, r.target) for r in self.living]
        reach, wrapped = self.world.reach, ring * 3
        for place, resident in enumerate(self.living):
            if len(ring) > 2 * reach:
                at = place + len(ring)
                resident.neighbours = wrapped[at - reach : at] + wrapped[at + 1 : at + 1 + reach]
            else:
                resident.neighbours = ring[:place] + ring[place + 1 :]

    def defence(self, resident: Resident) -> int:
        return resident.strength + sum([self.residents[seat].strength for seat in resident.household])

    def view(self, me: Resident, steering: Steering | None) -> View:
        factories = [factory if self.hints else factory.listing() for factory in me.known.values()]
        return View(
            me.seat, self.told, steering, self.day, len(self.living), me.stock, me.pay, me.strength, me.ill_days,
            me.household, me.workplace, factories, me.neighbours, list(me.memory), me.said, me.heard,
            self.talking, me.plan,
        )  # fmt: skip

    def _build_factory(self, number: int) -> Factory:
        world, luck = self.world, self.chance.stream("factory", number)
        crew = max(1, min(world.residents, world.crew + luck.randint(-1, 1)))
        pay = world.best_pay * (1 + luck.uniform(-1, 1) * world.capacity_spread) / world.scarcity
        return Factory(f"factory_{number}", capacity=round(2 * crew * pay), crew=crew)
