"""The report of a store."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from hashlib import sha256
from itertools import count, islice
from pathlib import Path

from moot.analysis.checkup import profile_of
from moot.analysis.expectations import judgements_of
from moot.analysis.published import replications_of
from moot.analysis.results import GameResults, results_of
from moot.blame.methods.ledger import EFFORT
from moot.blame.methods.ledger.stored import LIMITS
from moot.errors import InputError
from moot.files import stamp_of
from moot.measures.charts import Figure
from moot.measures.stats import number
from moot.parallel import map_on_cores
from moot.report import drawing, plots
from moot.report.episodes import EpisodeJob, EpisodeOutput, fork_in_words, process_episode
from moot.report.findings import StudyFinding, culprits, findings
from moot.report.ledger_sample import LedgerSample, ledger_sample_of
from moot.report.packing import MOST_BYTES
from moot.report.pages import render
from moot.report.selection import EpisodeSelection, jobs_of, select_episodes
from moot.store import has_writer
from moot.study.archive import Archive


@dataclass(frozen=True)
class GameReport:
    """All that the report says of one game."""

    results: GameResults
    findings: list[StudyFinding]
    figures: dict[str, list[drawing.Drawing]]
    """By section."""
    ledgers: LedgerSample
    selections: list[EpisodeSelection]


class StudyReport:
    def __init__(
        self,
        store: Path,
        *,
        metric: str = "score",
        episode: str | None = None,
        trust: bool = False,
        verdicts: Path | None = None,
    ) -> None:
        self._verdicts = verdicts
        self._store, self._metric, self._episode, self._trust = store, metric, episode, trust
        self._done: dict[tuple[EpisodeJob, str], EpisodeOutput] = {}

    def page(self, *, live: str = "") -> str:
        with Archive(self._store, trust=self._trust) as archive:
            archive.database.snapshot()
            return self._one_episode(archive, self._episode) if self._episode else self._study(archive, live=live)

    def run(self, id_: str) -> bytes:
        return process_episode(EpisodeJob(self._store, self._trust, id_, EFFORT, "prompts", self._verdicts)).page or b""

    def stamp(self, id_: str | None = None) -> str:
        store = stamp_of(self._store)
        if id_ is None:
            return f"{store} {has_writer(self._store)}"
        return f"{_episode_stamp(self._store, store, id_)} {stamp_of(self._verdicts) if self._verdicts else ''}"

    def export_figures(self, folder: Path) -> int:
        with Archive(self._store, trust=self._trust) as archive:
            named = [
                (game.game, figure)
                for game in results_of(archive, self._metric).games
                for section in _figures(archive, game).values()
                for figure in section
            ]
        return drawing.export(named, folder)

    def _one_episode(self, archive: Archive, prefix: str) -> str:
        row = archive.episodes.find(prefix)
        runs = {id_: self.run(id_) for id_ in (row.id, row.parent) if id_}
        return render("base.html", runs, live="", title=archive.plan.name, opens=row.id)

    def _study(self, archive: Archive, *, live: str) -> str:
        results, selections, places = results_of(archive, self._metric), select_episodes(archive), count()
        shown = {game.game for game in results.games}
        jobs = jobs_of(archive, [each for each in selections if each.condition.game in shown], pages=not live)
        outputs = self._outputs(archive, [replace(job, verdicts=self._verdicts) for job in jobs])
        game_reports = []
        for game in results.games:
            own = [each for each in selections if each.condition.game == game.game]
            drawn = {
                section: [drawing.inline(figure, next(places)) for figure in figures]
                for section, figures in _figures(archive, game).items()
            }
            ledgers = ledger_sample_of(own, outputs)
            found = [*findings(game), *islice(culprits(ledgers, own), 2)]
            game_reports.append(GameReport(game, found, drawn, ledgers, own))
        return render(
            "study.html",
            dict(_pages_that_fit(outputs)),
            live=live,
            title=archive.plan.name,
            opens=None,
            store=self._store.name,
            plan=archive.plan,
            tally=archive.episodes.tally(),
            results=results,
            game_reports=game_reports,
            profile=profile_of(archive, results) if self._metric == "score" else [],
            judgements=list(judgements_of(archive)),
            replications=list(replications_of(archive)),
            limits=LIMITS,
            number=number,
            fork_in_words=fork_in_words,
        )

    def _outputs(self, archive: Archive, jobs: Sequence[EpisodeJob]) -> dict[str, EpisodeOutput]:
        """The viewer draws the page again and again as a study runs, so finished work is kept.

        In a store that was made anew, an episode has its old id and may have other moves.
        """
        keys = [(job, _digest(archive.episodes.steps(job.episode))) for job in jobs]
        new = [key for key in keys if key not in self._done]
        done = self._done | dict(zip(new, map_on_cores(process_episode, [job for job, _ in new]), strict=True))
        self._done = {key: done[key] for key in keys}
        return {job.episode: output for (job, _), output in self._done.items()}


@lru_cache(maxsize=32)
def _episode_stamp(store: Path, _store_stamp: str, id_: str) -> str:
    """Changes with the episode and its forks, so that its ledger is not worked out again for others' sake."""
    try:
        with Archive(store) as archive:
            row = archive.episodes.find(id_)
            return _digest((row, archive.episodes.steps(row.id), archive.episodes.forks(row.id)))
    except InputError:
        return ""


def _digest(value: object) -> str:
    return sha256(ascii(value).encode()).hexdigest()[:32]


def _figures(archive: Archive, game: GameResults) -> dict[str, list[Figure]]:
    rules = archive.rules(game.game)
    return {
        "conditions": list(plots.conditions(game)),
        "effects": list(plots.effects(game)),
        "own": list(rules.figures(game.evidence)) if rules else [],
    }


def _pages_that_fit(outputs: Mapping[str, EpisodeOutput]) -> Iterator[tuple[str, bytes]]:
    room = MOST_BYTES
    for id_, each in outputs.items():
        if each.page and len(each.page) <= room:
            room -= len(each.page)
            yield id_, each.page
