"""A comparison in words, for the terminal and for a pull request."""

from collections.abc import Iterator, Sequence
from textwrap import shorten

from moot.blame.comparison.changes import SCORE, Change, ChangedTask, Comparison
from moot.masking import mask_secrets
from moot.measures.stats import Estimate, number
from moot.measures.wording import counted
from moot.safety import printable

HEADERS = ("Measure", "Before", "After", "Change", "Reading")
_MOST_TASKS, _TASK_WIDTH = 10, 100


def title_of(comparison: Comparison) -> str:
    title = f"{comparison.game}: changes" if comparison.game else "Changes"
    return f"{title}{f', paired by {comparison.unit[:-1]},' * comparison.paired} with 95% intervals"


def cells_of(change: Change) -> tuple[str, ...]:
    effect = change.change.text(signed=True, percent=change.measure != SCORE)
    return change.title, _level(change, change.before), _level(change, change.after), effect, change.reading


def changed_tasks(comparison: Comparison) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """A heading for those that got worse and for those that got better, each with its first tasks and their counts."""
    for word, worse in ("worse", True), ("better", False):
        if tasks := [each for each in comparison.tasks if each.is_worse == worse]:
            first = f" (the first {_MOST_TASKS})" * (len(tasks) > _MOST_TASKS)
            yield f"{counted(len(tasks), 'task')} got {word}{first}", list(map(_task_line, tasks[:_MOST_TASKS]))


def gate_text(regressions: Sequence[tuple[Comparison, Change]]) -> str:
    names = [f"{each.game}: " * bool(each.game) + change.title.lower() for each, change in regressions]
    return f"The gate failed. Clearly rose: {'; '.join(names)}." if names else "The gate passed: no clear rise."


def markdown(comparisons: Sequence[Comparison], gate: str) -> str:
    blocks = [f"## {_inert(gate)}" if gate else "## What changed"]
    for comparison in comparisons:
        first, *others = comparison.changes
        shown = [first, *(each for each in others if each.before.mean or each.after.mean)]
        rows = [HEADERS, ("---", "---:", "---:", "---:", "---"), *(map(_inert, cells_of(each)) for each in shown)]
        blocks += [f"**{_inert(comparison.finding)}**", f"{_inert(title_of(comparison))}:"]
        blocks.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
        for heading, tasks in changed_tasks(comparison):
            blocks += [f"### {heading}", "\n".join(f"- {_code(task)}: {_code(counts)}" for task, counts in tasks)]
        blocks += [f"> {_inert(caveat)}" for caveat in comparison.caveats]
    return "\n\n".join(blocks) + "\n"


def _task_line(task: ChangedTask) -> tuple[str, str]:
    text = mask_secrets(task.task)
    text = shorten(text, _TASK_WIDTH, placeholder=" ...") if " " in text[:_TASK_WIDTH] else text[:_TASK_WIDTH]
    if task.before.trials == task.after.trials == 1:
        return text, task.source
    before, after = (f"{each.hits:,} of {each.trials:,}" for each in (task.before, task.after))
    return text, f"{before} failed, then {after}, as in {task.source}"


def _level(change: Change, side: Estimate) -> str:
    if side.mean is None or change.measure == SCORE:
        return number(side.mean)
    return f"{number(side.mean, percent=True)} of {side.n:,}"


def _plain(text: str) -> str:
    return " ".join(printable(mask_secrets(text)).split())


def _inert(text: str) -> str:
    """For Moot's own words, which may hold the name of a rule or a condition."""
    return "".join(f"\\{each}" if each in "\\`*_[]<>|~&!#@$" else each for each in _plain(text))


def _code(text: str) -> str:
    """For words from a log. In code they make no link, and mention nobody."""
    return "`" + _plain(text).replace("`", "'") + "`"
