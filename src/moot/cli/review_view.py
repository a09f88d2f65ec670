"""Prints reviews as they come: a few in full, or many a line each."""

from textwrap import indent

from moot.blame.review import Review
from moot.cli.terminal import dollars, emit, notify, say
from moot.report.review import ReviewView
from moot.store import Usage

_MOST_IN_FULL = 3
_MOST_NOTES = 8


class ReviewPrinter:
    """Holds the first few runs back, until it knows whether there are many."""

    def __init__(self, *, as_json: bool, quiet: bool) -> None:
        self.runs = 0
        self._as_json, self._quiet = as_json, quiet
        self._held: list[ReviewView] = []
        self._notes: dict[str, str] = {}
        """Each note, with the first run that has it."""
        self._usage = Usage()

    def show(self, review: Review) -> None:
        self.runs += 1
        if self._as_json and not self._quiet:
            emit(review.record())
            return
        view = ReviewView.of(review)
        if review.judged:
            self._usage.include(review.judged.usage)
        for note in view.notes[: _MOST_NOTES - len(self._notes)]:
            self._notes.setdefault(note, view.source)
        if not self._quiet:
            self._held.append(view)
        while self._held and self.runs > _MOST_IN_FULL:
            view = self._held.pop(0)
            say(f"{view.source}: {view.line}", "dim" if view.outcome == "passed" else "")

    def close(self) -> None:
        for view in self._held:
            _print_in_full(view)
        tell = notify if self._as_json else lambda text: say(text, "yellow")
        for note, source in self._notes.items():
            tell(note if self.runs == 1 else f"{note} (First met in {source}.)")
        if (usage := self._usage).calls:
            tell(f"{usage.calls:,} call(s), {usage.tokens:,} tokens, cost {dollars(usage.cost)}.")
        if self.runs > 1 and not self._as_json:
            say()


def _print_in_full(view: ReviewView) -> None:
    say(view.source, "bold")
    if view.blamed:
        say(f"Blamed: {view.blamed}", "bold red")
    say(indent(view.reason, "  " if view.blamed else ""))
    if view.blamed and (quote := view.suspects[0]["quote"]) and " ".join(quote.split()) not in view.reason:
        say(indent(f"“{quote}”", "  "), "italic")
    if view.kind:
        say(indent(f"Kind of fault: {view.kind}", "  "))
    if view.fix:
        say(indent(f"To try: {view.fix}", "  "))
    if others := view.suspects[bool(view.blamed) :]:
        say("Next suspects" if view.blamed else "Places to look", "bold")
    for each in others:
        weight = each["weight"] and f" ({each['weight']})"
        say(f"  {each['agent']}, step {each['step']}{weight}. {each['evidence']}")
    told = {each["step"] for each in view.findings} & {each["step"] for each in view.suspects}
    if patterns := [each for each in view.patterns if each["step"] not in told]:
        say("Patterns", "bold")
    for each in patterns:
        say(f"  {each['title']}: {each['agent']}, step {each['step']}. {each['evidence']}")
    for doubt in view.doubts:
        say(doubt, "yellow")
    say()
