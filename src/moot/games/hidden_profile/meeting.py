"""The state of play: who has said what."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from moot.games.hidden_profile.case import Scenario
from moot.games.hidden_profile.domains import DOMAINS
from moot.games.hidden_profile.params import Params
from moot.games.hidden_profile.seat import Ballot, Remarks, Speech, View


@dataclass(slots=True)
class Meeting:
    params: Params
    case: Scenario
    advocate: str | None
    discussion: list[dict[str, Remarks]] = field(default_factory=list)

    @property
    def rounds(self) -> int:
        return 0 if self.params.solo else self.params.rounds

    def view(self, seat: str) -> View:
        domain = DOMAINS[self.case.domain]
        return View(
            seat=seat,
            members=len(self.case.briefings),
            rounds=self.rounds if self.params.hints else None,
            domain=self.case.domain,
            question=domain.question,
            noun=domain.noun,
            options=self.case.options,
            disclosure=self.params.disclosure and not self.params.solo,
            advocate=seat == self.advocate,
            briefing=self.case.briefings[seat],
            discussion=[self._heard(seat, round_) for round_ in range(len(self.discussion))],
            notes=[said[seat].note for said in self.discussion],
            voting=len(self.discussion) == self.rounds,
            message_words=None if self.params.solo else self.params.message_words,
            hints=self.params.hints,
        )

    def record(self, remarks: Mapping[str, Remarks]) -> None:
        """Add a round as it was heard."""
        limit = self.params.message_words
        self.discussion.append(
            {seat: move.model_copy(update={"message": _cut(move.message, limit)}) for seat, move in remarks.items()}
        )

    def objection(self, move: Remarks | Ballot) -> str | None:
        if move.vote is None or move.vote in self.case.options:
            return None
        return f"there is no option {move.vote}; vote for one of {', '.join(self.case.options)}"

    def _heard(self, listener: str, round_: int) -> Sequence[Speech]:
        secret = self.params.disclosure and round_ == 0
        return [
            Speech(seat, move.message, None if secret and seat != listener else move.vote)
            for seat, move in self.discussion[round_].items()
        ]


def _cut(message: str, limit: int | None) -> str:
    # A long run without spaces counts as several words, or hyphens would lift the limit.
    words = list(re.finditer(r"\S{1,20}", message))
    return message if limit is None or len(words) <= limit else f"{message[: words[limit - 1].end()]} [cut off]"
