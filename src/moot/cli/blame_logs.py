"""`moot blame` on logs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from textwrap import indent

from moot.blame.judges import Judged
from moot.blame.labelled import passing_runs
from moot.blame.logs import Case, Ranking
from moot.blame.ranker import Ranker
from moot.blame.verdict import Verdict
from moot.cli.judging import Court
from moot.cli.terminal import complain, dollars, emit, notify, say
from moot.errors import InputError
from moot.readers import log_files, read, read_labelled
from moot.store import is_store
from moot.study.archive import Archive

_FEWEST_SUSPECTS = 3


@dataclass
class Docket:
    """The runs that some paths hold. A broken file among several is named, and the rest are read."""

    paths: Sequence[Path]
    agent_key: str | None = None
    episode: str | None = None
    answer: str | None = None
    own_answers: bool = False
    broken: int = 0

    def files(self) -> Iterator[Path]:
        return log_files(self.paths)

    @property
    def is_one_file(self) -> bool:
        return len(self.paths) == 1 and not self.paths[0].is_dir()

    def __iter__(self) -> Iterator[Case]:
        found = 0
        for file in self.files():
            try:
                for case in self._cases(file):
                    found += 1
                    yield case
            except InputError as error:
                if self.is_one_file and not found:
                    raise
                self.broken += 1
                complain(str(error))
        if not (found or self.broken):
            raise InputError(f"{', '.join(map(str, self.paths))} holds no logs.")

    def _cases(self, file: Path) -> Iterable[Case]:
        if is_store(file):
            return self._episodes(file)
        if self.own_answers:
            labelled = read_labelled(file, agent_key=self.agent_key)
            return (Case(trace, (label and label.answer) or self.answer) for trace, label in labelled)
        return (Case(trace, self.answer) for trace in read(file, agent_key=self.agent_key))

    def _episodes(self, store: Path) -> Iterator[Case]:
        with Archive(store) as archive:
            rows = [archive.episodes.find(self.episode)] if self.episode else [row for _, row in archive.members()]
            yield from (Case(archive.trace(row)) for row in rows if row.result)


def ranking_of(weights: Path | None, passing: Path | None) -> Ranking:
    contrast, unread = passing_runs(passing) if passing else (None, [])
    for skipped in unread:
        notify(f"Skipped {skipped.message}")
    return Ranking(Ranker.load(weights), contrast)


def blame_logs(docket: Docket, method: str, ranking: Ranking, court: Court | None, *, as_json: bool) -> bool:
    """Print a verdict for each run, and return whether all got one."""
    printer = _Printer(as_json)
    unjudged = 0

    def report(case: Case, judged: Judged) -> None:
        nonlocal unjudged
        usage = judged.usage
        spent = {"calls": usage.calls, "tokens": usage.input_tokens + usage.output_tokens, "cost": usage.cost}
        if judged.verdict:
            printer.show(_with_next_suspects(judged.verdict, ranking(case)), spent)
        else:
            unjudged += 1
            printer.show(
                Verdict(case.trace.source, method, (), f"Unjudged: {judged.problem}"), spent | {"unjudged": True}
            )

    if court:
        court.hear(docket, sum(1 for _ in docket.files()), method, ranking, report)
    else:
        for _, verdict in ranking.of_all(docket):
            printer.show(verdict, {})
    return not (docket.broken or unjudged)


def _with_next_suspects(verdict: Verdict, ranked: Verdict) -> Verdict:
    """Most judges name one step, and labels are uncertain, so the ranker fills the shortlist."""
    named = {suspect.step for suspect in verdict.suspects}
    more = [replace(s, evidence=f"The ranker's suspect. {s.evidence}") for s in ranked.suspects if s.step not in named]
    room = max(0, _FEWEST_SUSPECTS - len(named)) if named else 0
    return replace(verdict, suspects=(*verdict.suspects, *more[:room]))


class _Printer:
    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._last_caveats: tuple[str, ...] = ()

    def show(self, verdict: Verdict, spent: dict[str, float | None]) -> None:
        if self._as_json:
            emit(verdict.record() | spent)
            return
        print_verdict(verdict)
        for caveat in verdict.caveats:
            if caveat not in self._last_caveats:
                say(caveat, "yellow")
        self._last_caveats = verdict.caveats
        if spent.get("calls"):
            say(f"{spent['calls']} call(s), {spent['tokens']:,} tokens, cost {dollars(spent['cost'])}.", "dim")
        say()


def print_verdict(verdict: Verdict) -> None:
    say(verdict.source, "bold")
    if verdict.suspects:
        say(f"Blamed: {verdict.agent}, step {verdict.step}", "bold red")
    say(indent(verdict.reason, "  "))
    if verdict.suspects and (quote := verdict.suspects[0].quote) and " ".join(quote.split()) not in verdict.reason:
        say(indent(f"“{quote}”", "  "), "italic")
    if verdict.suspects[1:]:
        say("Next suspects", "bold")
    for suspect in verdict.suspects[1:]:
        chance = "" if suspect.weight is None else f" ({suspect.weight:.0%})"
        say(f"  {suspect.agent}, step {suspect.step}{chance}. {suspect.evidence}")
