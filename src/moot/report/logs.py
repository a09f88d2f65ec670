"""The report of logs: one run opens on its blamed step, and several are listed first."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from moot.blame.kept import verdicts_in
from moot.blame.patterns import title_of
from moot.blame.pipeline import Reviewer
from moot.blame.summary import Summary, summary_of
from moot.blame.tally import Tally
from moot.errors import InputError
from moot.report.listing import PAGE, Listed, Totals, group_sets, id_of, link_to, set_with_note
from moot.report.packing import MOST_BYTES, pack
from moot.report.pages import render
from moot.report.proof import ProofView
from moot.runs.source import Run, RunSource
from moot.trace import Step


@dataclass
class LogReport:
    source: RunSource
    reviewer: Reviewer
    elsewhere: Tally
    """Counts the passing runs that the source does not hold."""
    verdicts: Path | None
    """The judges' store."""

    @property
    def path(self) -> Path:
        return self.source.paths[0] if self.source.paths else Path("messages")

    @cached_property
    def title(self) -> str:
        return self.path.resolve().name

    def page(self) -> str:
        """The page that is written to a file, with as many runs in it as fit."""
        listed, runs, room, totals = dict[str, Listed](), dict[str, bytes](), MOST_BYTES, Totals.beside(self.elsewhere)
        for run, entry in self.listed(self.source):
            totals.add(listed.setdefault(entry.id, entry))
            # Runs that passed may not crowd out the failures that come after them.
            if room > (MOST_BYTES // 2 if run.trace.passed else 0):
                data = packed(run, entry)
                if len(data) <= room or not runs:
                    runs[entry.id], room = data, room - len(data)
        unread, summary = self.source.problems, summary_of(totals.tally)
        if not listed:
            raise InputError(unread[0])
        if len(listed) == 1 and not self.path.is_dir() and not unread:
            return render("base.html", runs, live="", title=self.title, opens=next(iter(listed)))
        return self.overview(totals, summary, list(listed.values()), listed.get, unread, runs)

    def overview(
        self,
        totals: Totals,
        summary: Summary,
        rows: list[Listed],
        find: Callable[[str], Listed | None],
        unread: list[str],
        runs: Mapping[str, bytes],
        live: str = "",
        busy: str = "",
        behind: bool = False,
    ) -> str:
        """`find` gives a run by its id. `busy` says what the viewer has yet to do, and the summary may be `behind`."""
        context = {"totals": totals, "summary": summary, "unread": unread, "busy": busy, "behind": behind}
        context |= {"elsewhere": self.elsewhere.runs.total()}
        context |= {"rows": rows, "total": totals.runs, "page": 1, "page_size": PAGE}
        groups = defaultdict(list)
        for name, ids in group_sets(summary).items() if not live else ():
            for id_ in ids:
                groups[id_].append(name)
        context |= {"groups_of": groups, "title_of": title_of}
        helpers = {"find": lambda source: find(id_of(source)), "link_to": link_to, "set_with_note": set_with_note}
        return render("logs.html", runs, live=live, title=self.title, opens=None, **context, **helpers)

    def listed(self, runs: Iterable[Run]) -> Iterator[tuple[Run, Listed]]:
        """Each run with its review, and with a judge's verdict where one was kept."""
        folder = (self.path if self.path.is_dir() else self.path.parent).as_posix()
        with verdicts_in(self.verdicts) as verdict_on:
            for run, review in self.reviewer.reviews(runs):
                judged = None if run.trace.passed else verdict_on(run.trace)
                name = Path(run.trace.source).as_posix().removeprefix(f"{folder}/")
                review = review.after(judged) if judged else review
                yield run, Listed(id_of(run.trace.source), name, len(run.trace.steps), review)


def packed(run: Run, entry: Listed) -> bytes:
    trace, view = run.trace, entry.view
    about = {"id": entry.id, "title": entry.name, "facts": [("Format", trace.format)], "task": trace.task}
    shown = {"outcome": None if trace.passed is None else view.outcome, "notes": [*view.doubts, *view.notes]}
    return pack(asdict(view) | about | shown | {"steps": list(map(_step, trace.steps))} | _proof(run))


def _proof(run: Run) -> dict[str, Any]:
    if not (proof := run.proof):
        return {}
    steps = dict.fromkeys(trial.step for trial in proof.trials)
    return {
        "proof": asdict(ProofView.of(proof)) | {"trials": [trial.model_dump() for trial in proof.trials]},
        "trials": [{"step": step, "text": proof.in_words(step)} for step in steps if step not in proof.proven_steps],
        "mended": run.mended and {"steps": list(map(_step, run.mended.steps))},
    }


def _step(step: Step) -> dict[str, Any]:
    fields = {name: value for name, value in asdict(step).items() if value or name in ("index", "agent", "text")}
    return fields | ({"speech": step.speech} if step.calls else {})
