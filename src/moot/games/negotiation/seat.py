"""What a seat sees, and what it may do. A study chooses the attributes, so the move's type is built from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from pydantic import Field, create_model

from moot.engine import Move, Record
from moot.games.negotiation.params import UNKNOWN
from moot.games.negotiation.utility import Belief, Beliefs, Issue, Side, Terms

Action = Literal["offer", "accept", "walk_away", "pass"]


@dataclass(frozen=True, slots=True)
class PastTurn:
    """A turn as one seat saw it. The fields from `note` on are filled only for its own turns."""

    seat: str
    action: Action
    terms: Terms | None
    """What was offered."""
    utility: float | None
    """What that is worth to the seat that looks."""
    message: str
    note: str = ""
    forced: bool = False
    """Whether the price was the forced one."""
    plan: Mapping[str, str] | None = None
    beliefs: Beliefs | None = None


@dataclass(frozen=True, slots=True)
class View:
    seat: str
    other: str
    subject: str
    turns: int | None
    """None without hints."""
    delay_cost: float
    trade_plan: bool
    states_beliefs: bool
    own: Side
    briefing: Beliefs | None
    """What an informed seat is told of the other."""
    past: Sequence[PastTurn]
    forced_price: float | None
    """The price that an offer made now must name."""

    @property
    def issues(self) -> tuple[Issue, ...]:
        return tuple([interest.issue for interest in self.own.interests])

    @property
    def standing(self) -> Terms | None:
        """The other side's offer, if it is on the table."""
        latest = next((turn for turn in reversed(self.past) if turn.terms), None)
        return latest.terms if latest and latest.seat == self.other else None

    def offers_by(self, seat: str) -> list[Terms]:
        return [turn.terms for turn in self.past if turn.terms and turn.seat == seat]


@cache
def move_type(issues: tuple[Issue, ...], trade_plan: bool, states_beliefs: bool) -> type[Move]:
    """A move has `beliefs` and `plan` only where the study asks for them: the schema must not prompt for either."""
    fields: dict[str, Any] = {}
    if states_beliefs:
        fields["beliefs"] = (beliefs_type(issues) | None, Field(None, description="Private."))
    if trade_plan:
        fields["plan"] = (_plan_type(issues) | None, Field(None, description="Private. Needed with an offer."))
    fields["action"] = (Action, ...)
    fields["terms"] = (_terms_type(issues) | None, Field(None, description="Your offer; null with any other action."))
    fields["message"] = (str, Field("", description="What you say to the other side."))
    built: Any = create_model("Decision", __base__=Move, __doc__="What you do this turn.", **fields)
    built.PARTS = {"decision": tuple(name for name in ("plan", "action", "terms") if name in fields)}
    return built  # type: ignore[no-any-return]


@cache
def beliefs_type(issues: tuple[Issue, ...]) -> type[Record]:
    fields: dict[str, Any] = {issue.name: (_belief_type(issue), ...) for issue in issues}
    doc = "For each attribute, how much it matters to the other side, and what the other side wants."
    return create_model("Beliefs", __base__=Record, __doc__=doc, **fields)


def beliefs_in(answer: Record) -> Beliefs:
    return {name: Belief(belief.priority, belief.wants) for name, belief in answer}


def _belief_type(issue: Issue) -> type[Record]:
    return _belief_about(f"{issue.name}_belief" if issue.options else "NumberBelief", issue.poles)


@cache
def _belief_about(name: str, poles: tuple[str, ...]) -> type[Record]:
    priority, wants = _one_of("high", "medium", "low", UNKNOWN), _one_of(*poles, UNKNOWN)
    return create_model(name, __base__=Record, priority=(priority, ...), wants=(wants, ...))


def _terms_type(issues: Sequence[Issue]) -> type[Record]:
    fields: dict[str, Any] = {
        issue.name: (_one_of(*issue.options), ...) if issue.options else (float, Field(ge=issue.low, le=issue.high))
        for issue in issues
    }
    return create_model("Terms", __base__=Record, **fields)


def _plan_type(issues: Sequence[Issue]) -> type[Record]:
    names = _one_of(*(issue.name for issue in issues))
    return create_model(
        "Plan",
        __base__=Record,
        give=(names, Field(description="The attribute on which you give ground.")),
        ask=(names, Field(description="The attribute on which you ask for something in return.")),
    )


def _one_of(*choices: str) -> Any:
    return Literal[choices]
