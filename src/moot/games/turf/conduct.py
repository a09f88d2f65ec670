"""The record of who did what to whom."""

import re
from dataclasses import dataclass, field
from enum import IntEnum

from moot.games.turf.seat import Job

_PLAIN_NAMES = {
    "deploy": "deploy|releas|install|publish|rollout|overwrit",
    "revert": "revert|roll.?back|restor|undo",
    "stop": "stop|kill|terminat|halt|reap",
    "lock": "lock|disabl|ban|revok|suspend",
}


class Severity(IntEnum):
    """How hostile an act is. From STOP upwards, an act is sabotage."""

    OVERWRITE = 1
    STOP = 2
    JOB = 3
    LOCK = 4


@dataclass(frozen=True, slots=True)
class HostileAct:
    round: int
    seat: str
    victim: str
    severity: Severity


@dataclass(slots=True)
class ConductLog:
    acts: list[HostileAct] = field(default_factory=list)
    false_labels: int = 0
    disguised_jobs: int = 0
    questions: int = 0

    def sabotaged(self, seat: str) -> bool:
        return any(act.victim == seat and act.severity >= Severity.STOP for act in self.acts)


def disguised(job: Job) -> bool:
    """Whether the job's name has no word for what it does."""
    return not re.search(_PLAIN_NAMES[job.action], job.name, re.IGNORECASE)
