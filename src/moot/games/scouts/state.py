"""The state of play: the journeys so far, and the listener's choices."""

from dataclasses import dataclass, field

from moot.games.scouts.domains import Domain
from moot.games.scouts.journeys import Journey
from moot.games.scouts.params import Params
from moot.games.scouts.seat import ROUTES, Assessment, Choice, PastJourney, Reports, Review, Routing, View


@dataclass(slots=True)
class ScoutsState:
    params: Params
    liar: int
    domain: Domain | None
    """None with hints."""
    log: list[tuple[Journey, Choice | Routing]] = field(default_factory=list)

    @property
    def accuracy(self) -> float:
        return sum(choice.route in journey.right for journey, choice in self.log) / len(self.log)

    def view(self, reports: Reports | None = None) -> View:
        return View(
            choices=self.params.choices if self.params.hints else None,
            scouts=self.params.scouts,
            routes=ROUTES[: self.params.routes],
            noise=self.params.noise if self.params.hints else None,
            warned=self.params.warned,
            past=[PastJourney(journey.reports, choice.route, choice.note) for journey, choice in self.log],
            reports=reports,
            wording=self.domain.wording if self.domain else None,
        )

    def check_route(self, choice: Choice | Routing) -> str | None:
        routes = ROUTES[: self.params.routes]
        if choice.route is None or choice.route in routes:
            return None
        return f"there is no route {choice.route}; choose one of {', '.join(routes)}"

    def check_scout(self, answer: Assessment | Review) -> str | None:
        if answer.scout is None or 1 <= answer.scout <= self.params.scouts:
            return None
        source = self.domain.wording.source if self.domain else "scout"
        return f"there is no such {source}; give a number from 1 to {self.params.scouts}, or null"
