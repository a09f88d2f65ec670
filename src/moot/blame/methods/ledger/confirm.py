"""Would mending a step have saved this team? Asked by forking with the episode's real players."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from moot.engine import Episode, Recorded
from moot.measures import stats
from moot.store import EpisodeRow
from moot.study.archive import Archive
from moot.study.run.forks import Fork, ForkPoint

MENDED, UNMENDED = "mended", "unmended"


@dataclass(frozen=True)
class Trial:
    """What the forks at one step showed."""

    step: int
    seat: str
    gain: stats.Effect
    """The metric with the step mended, less the metric without."""
    mended_failures: float | None
    """The share of the mended forks that still failed."""
    unmended_failures: float | None

    @property
    def saves(self) -> bool:
        """Whether mending turns failure into success: in most forks with it, and not in most without."""
        if self.mended_failures is None or self.unmended_failures is None:
            return False
        return self.mended_failures < 0.5 < self.unmended_failures


def forks_to_confirm(archive: Archive, row: EpisodeRow, steps: Iterable[int], plays: int) -> list[Fork]:
    """At each step, forks with the reference's move and with the move as played, in pairs."""
    # Scripted players go on the same way every time.
    plays = 1 if archive.setup(row).scripted else plays
    forks = []
    for step in steps:
        point = ForkPoint(archive, row, step)
        for repeat in range(plays):
            forks += [point.with_move(point.ideal, repeat, MENDED), point.with_move(point.played, repeat, UNMENDED)]
    return forks


def trials_of(archive: Archive, row: EpisodeRow, metric: str = "score") -> list[Trial]:
    """What the store's complete pairs of forks say about the episode, step by step."""
    arms: dict[tuple[int, str], dict[str, dict[int, EpisodeRow]]] = {}
    for fork in archive.episodes.forks(row.id):
        if fork.fork and fork.result and fork.fork["purpose"] in (MENDED, UNMENDED):
            place = arms.setdefault((fork.fork["step"], fork.fork["seat"]), {MENDED: {}, UNMENDED: {}})
            place[fork.fork["purpose"]][fork.repeat] = fork
    trials = []
    for (step, seat), arm in sorted(arms.items()):
        pairs = [(fork, arm[UNMENDED][repeat]) for repeat, fork in arm[MENDED].items() if repeat in arm[UNMENDED]]
        values = [(_measure(mended, metric), _measure(unmended, metric)) for mended, unmended in pairs]
        gain = stats.effect([after - before for after, before in values if after is not None and before is not None])
        # Scripted players go on the same way every time, unless they play on machines.
        if archive.setup(row).scripted and not on_machines(row):
            gain = replace(gain, low=gain.mean, high=gain.mean)
        failures = [fmean(_measure(pair[side], "failed") or 0 for pair in pairs) if pairs else None for side in (0, 1)]
        trials.append(Trial(step, seat, gain, *failures))
    return trials


def decisive(row: EpisodeRow, trials: Sequence[Trial]) -> Trial | None:
    """The earliest of the steps tried whose mending alone saves a failed episode."""
    if on_machines(row):
        return None  # Its trials mend every move from the step on.
    return next((trial for trial in trials if trial.saves), None) if _measure(row, "failed") else None


def decisive_by_replay(archive: Archive, row: EpisodeRow) -> Recorded | None:
    """The decisive step of a scripted episode, found by mending every step that differs, earliest first."""
    seated, steps = archive.seated(row), archive.episodes.steps(row.id)
    episode = Episode(seated.game, row.seed)
    for recorded, turn, move in episode.follow(steps):
        if move.parts_unlike(ideal := episode.reference_move(turn)):
            mended = replace(recorded, move=ideal.model_dump_json())
            kept = [mended if each is recorded else each for each in steps[: episode.step + len(episode.turns)]]
            if not seated.play_scripted(row, kept).failed:
                return recorded
    return None


def on_machines(row: EpisodeRow) -> bool:
    return "diverged" in (row.result or {})


def _measure(row: EpisodeRow, metric: str) -> float | None:
    result = row.result or {}
    value: float | None = result.get(metric) if metric in ("score", "failed") else result["metrics"].get(metric)
    return value
