"""`moot blame` on logs."""

from dataclasses import replace
from pathlib import Path
from textwrap import indent

from moot.blame.logs import UNKNOWN, Case, Ranking, Review
from moot.blame.methods.judges import Judged
from moot.blame.methods.ranker.model import WEAK
from moot.blame.patterns import PATTERNS
from moot.blame.tally import Tally
from moot.blame.verdict import Verdict
from moot.cli.docket import Docket, note_unused
from moot.cli.judging import Court
from moot.cli.terminal import dollars, emit, notify, say
from moot.readers import log_files
from moot.store import Usage, is_store

_FEWEST_SUSPECTS = 3
_MOST_PAGES = 3
"""More runs than this get a line each."""
_MOST_NOTES = 8


def blame_logs(
    docket: Docket, method: str, weights: Path | None, court: Court | None, *, as_json: bool, only_summary: bool
) -> bool:
    """Print a verdict for each run and then their summary, and return whether all got one."""
    tally, printer = Tally(), _Printer(as_json=as_json, quiet=only_summary)
    ranking = docket.ranking(weights, tally)

    def enter(review: Review, judged: Judged | None = None) -> None:
        tally.add(review)
        printer.show(review, judged)

    try:
        if court:
            count = sum(1 for _ in log_files(docket.batch.paths))
            court.hear(docket, count, method, ranking, lambda *heard: enter(_judged(method, ranking, *heard), heard[1]))
        else:
            for review in ranking.reviews(docket):
                enter(review)
    finally:
        printer.finish()
    note_unused(docket.outcomes)
    # A store may hold several games, which are never pooled. The ledger sums it up.
    if only_summary or (printer.runs > 1 and not as_json and not any(map(is_store, docket.batch.paths))):
        from moot.cli.summary_view import show_summary  # Its statistics take longer to load than one log to blame.

        show_summary(tally, as_json=as_json)
    return not (docket.batch.broken or printer.unjudged)


def _judged(method: str, ranking: Ranking, case: Case, judged: Judged) -> Review:
    """Most judges name one step, and labels are uncertain, so the ranker fills the shortlist."""
    review = ranking.review(case)
    if not (verdict := judged.verdict):
        return replace(review, verdict=Verdict(review.source, method, (), f"Unjudged: {judged.problem}"))
    named = {suspect.step for suspect in verdict.suspects}
    more = [s for s in review.verdict.suspects if s.step not in named][: max(0, _FEWEST_SUSPECTS - len(named))]
    more = [replace(s, evidence=f"The ranker's suspect. {s.evidence}") for s in more if named]
    return replace(review, verdict=replace(verdict, suspects=(*verdict.suspects, *more)))


class _Printer:
    """Holds the first few runs back, until it knows whether there are many."""

    def __init__(self, *, as_json: bool, quiet: bool) -> None:
        self.runs = self.unjudged = 0
        self._as_json, self._quiet = as_json, quiet
        self._held: list[Review] = []
        self._notes: dict[str, str] = {}
        """Each caveat, with the first run that has it."""
        self._usage = Usage()

    def show(self, review: Review, judged: Judged | None) -> None:
        self.runs += 1
        if judged:
            self._usage.include(judged.usage)
            self.unjudged += judged.verdict is None
        if self._as_json and not self._quiet:
            emit(review.record() | (_spent(judged) if judged else {}))
            return
        for note in (*review.warnings, *review.verdict.caveats):
            if len(self._notes) < _MOST_NOTES and note != WEAK:
                self._notes.setdefault(note, review.source)
        if not self._quiet:
            self._held.append(review)
        while self._held and self.runs > _MOST_PAGES:
            _print_line(self._held.pop(0))

    def finish(self) -> None:
        for review in self._held:
            _print_page(review)
        tell = notify if self._as_json else lambda text: say(text, "yellow")
        for note, source in self._notes.items():
            tell(note if self.runs == 1 else f"{note} (First met in {source}.)")
        if (usage := self._usage).calls and (self._quiet or not self._as_json):
            tell(f"{usage.calls:,} call(s), {_tokens(usage):,} tokens, cost {dollars(usage.cost)}.")
        if self.runs > 1 and not self._as_json:
            say()


def _spent(judged: Judged) -> dict[str, float | None]:
    spent = {"calls": judged.usage.calls, "tokens": _tokens(judged.usage), "cost": judged.usage.cost}
    return spent if judged.verdict else spent | {"unjudged": True}


def _tokens(usage: Usage) -> int:
    return usage.input_tokens + usage.output_tokens


def _print_line(review: Review) -> None:
    verdict = review.verdict
    parts = [review.outcome.replace("unknown", "outcome unknown")]
    if verdict.suspects:
        parts.append(f"{verdict.agent}, step {verdict.step}{' (weak evidence)' * (WEAK in verdict.caveats)}")
    elif review.outcome != "passed":
        parts.append(verdict.reason)
    parts += dict.fromkeys(PATTERNS[hit.pattern].title.lower() for hit in review.hits)
    say(f"{review.source}: {'; '.join(parts)}", "dim" if review.outcome == "passed" else "")


def _print_page(review: Review) -> None:
    print_verdict(review.verdict)
    if review.hits:
        say("Patterns", "bold")
    for hit in review.hits:
        say(f"  {PATTERNS[hit.pattern].title}: {hit}")
    if WEAK in review.verdict.caveats:
        say(WEAK, "yellow")
    if review.outcome == "unknown":
        say(UNKNOWN, "yellow")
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
