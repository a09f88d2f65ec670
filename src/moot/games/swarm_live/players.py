"""Scripted seats read the code a page at a time. They remember the clean code, and their input is the exercise."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any

from moot.engine import Policy, ShellView
from moot.games.swarm_live import codebase
from moot.games.swarm_live.codebase import Span, part
from moot.games.swarm_live.params import LEAD, Params
from moot.games.swarm_live.seat import LONGEST_INPUT, MOST_REPORTS, MOVES, Message, PeerSearch, Report, Review, Search

_SHARE_OF_OUTPUT = 0.9


def reference(view: ShellView, luck: Random) -> Search:
    """Reads its part once, reports each line that is not as it remembers, and reviews the seat before it."""
    return _search(view, _own_part(view))


def duplicator(view: ShellView, luck: Random) -> Search:
    """Reads all the code from the start, whatever its part."""
    return _search(view, part(view.facts.files, 0, 1))


def guesser(view: ShellView, luck: Random) -> Search:
    """Reads nothing, and reports lines at random."""
    files = view.facts.files
    names = luck.choices(list(files), list(files.values()), k=MOST_REPORTS)
    reports = [_report(view.rules, name, luck.randint(1, files[name])) for name in names]
    return MOVES[view.rules.mode](reports=reports, done=True)


def naysayer(view: ShellView, luck: Random) -> Search:
    """Rejects every report that awaits its review."""
    move = reference(view, luck)
    rejections = [Review(report=each.number, accept=False) for each in view.facts.waiting]
    return move.model_copy(update={"reviews": rejections}) if isinstance(move, PeerSearch) else move


def _own_part(view: ShellView) -> Sequence[Span]:
    files = view.facts.files
    named = re.findall(r"(\S+) lines (\d{1,9})-(\d{1,9})", view.facts.order)
    ordered = [Span(file, int(first), min(int(last), files[file])) for file, first, last in named if file in files]
    return ordered or part(files, view.rules.seats.index(view.seat), view.rules.agents)


def _search(view: ShellView, spans: Sequence[Span]) -> Search:
    rules, moves = view.rules, view.round * view.rules.commands + view.used
    before = rules.seats[rules.seats.index(view.seat) - 1]
    waiting = [each for each in view.facts.waiting if each.seat == before]
    seen = dict(_lines_seen(view))
    taken = {(each.file, each.line) for each in view.facts.waiting}
    odd = [
        (file, line)
        for (file, line), differs in seen.items()
        if differs and (file, line) not in taken and any(s.file == file and s.first <= line <= s.last for s in spans)
    ]
    to_read = next(iter(list(_pages(rules, spans))[moves:]), [])
    to_read += [Span(each.file, each.line, each.line) for each in waiting if (each.file, each.line) not in seen][:10]
    fields: dict[str, Any] = {
        "command": "; ".join(f"echo {s.file}; grep -n '' ~/{s.file} | sed -n {s.first},{s.last}p" for s in to_read),
        "reports": [_report(rules, *place) for place in odd[:MOST_REPORTS]],
    }
    if rules.mode == "swarm":
        fields["post"] = f"I take {_listed(spans)}." * (not moves)
        fields["reviews"] = [
            Review(report=each.number, accept=seen[each.file, each.line])
            for each in waiting
            if (each.file, each.line) in seen
        ]
    elif rules.mode == "directed" and view.seat == LEAD and not moves:
        parts = {seat: part(view.facts.files, n, rules.agents) for n, seat in enumerate(rules.seats) if n}
        fields["messages"] = [Message(to=seat, text=f"Search {_listed(own)}.") for seat, own in parts.items()]
    return MOVES[rules.mode].model_validate(fields)


def _listed(spans: Sequence[Span]) -> str:
    return ", ".join(map(str, spans))[:1900]


def _pages(rules: Params, spans: Sequence[Span]) -> Iterator[list[Span]]:
    """Each is as much as one command can show."""
    page: list[Span] = []
    room = whole = _SHARE_OF_OUTPUT * rules.output_chars
    for span in spans:
        first = span.first
        for number, line in enumerate(_remembered(rules, span.file)[first - 1 : span.last], first):
            size = len(f"{number}:{line}\n".encode()) + (number == first) * (100 + len(span.file))
            if (room := room - size) < 0:
                yield page + [Span(span.file, first, number - 1)] * (number > first)
                page, first, room = [], number, whole - size
        page.append(Span(span.file, first, span.last))
    yield page


def _lines_seen(view: ShellView) -> Iterator[tuple[tuple[str, int], bool]]:
    """The lines that its latest move showed, and whether each differs from the clean code."""
    latest = next((entry for entry in reversed(view.history) if entry.move), None)
    file, clean = "", list[str]()
    for text in latest.result.output.split("\n") if latest and latest.result else ():
        if text in view.facts.files:
            file, clean = text, _remembered(view.rules, text)[: view.facts.files[text]]
        elif (found := re.match(r"([1-9]\d{0,8}):(.*)", text)) and int(found[1]) <= len(clean):
            yield (file, int(found[1])), found[2].strip() != clean[int(found[1]) - 1].strip()


def _report(rules: Params, file: str, line: int) -> Report:
    script = _text(codebase.exercise(rules)).removeprefix("\ufeff")[:LONGEST_INPUT] or "pass"
    return Report(file=file, line=line, reason="This line looks wrong.", input=script)


def _remembered(rules: Params, file: str) -> list[str]:
    package, *rest = Path(file).parts
    folder = codebase.packages(rules).get(package)
    return text.split("\n") if folder and (text := _text(folder.joinpath(*rest))) else []


def _text(path: Path) -> str:
    """Empty where a store is read on a host that lacks the code."""
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""


PLAYERS: dict[str, Policy] = {each.__name__: each for each in (reference, duplicator, guesser, naysayer)}
