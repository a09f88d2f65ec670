from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moot.cli import options

if TYPE_CHECKING:
    from collections.abc import Sequence

    from moot.blame.methods.ranker.fitting import TrainingExample

_FEW_LOGS = 20


def fit(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Labelled logs; each subfolder is one system.")],
    to: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the weights, as JSON.")],
    labels: options.LabelsFile = None,
    passing: Annotated[Path | None, typer.Option(metavar="DIR", help="Runs of the same system that passed.")] = None,
    agent_key: options.AgentKey = None,
) -> None:
    """Fit the ranker to labelled logs, and measure it on held-out ones."""
    from moot.blame.evaluation.labelled import passing_runs
    from moot.blame.methods.ranker import fitting
    from moot.cli.labelled import load_labelled
    from moot.cli.terminal import notify, say

    _check_target(to)
    contrast, unread = passing_runs(passing, agent_key=agent_key) if passing else (None, [])
    for skipped in unread:
        notify(f"Skipped {skipped.message}")
    logs, all_read = load_labelled(folder, labels, agent_key)
    if strays := [log for log in logs if log.label.agent != log.trace.steps[log.label.step].agent]:
        notify(
            f"In {len(strays):,} of {len(logs):,} logs, such as {strays[0].trace.source}, the labelled step is not "
            "the labelled agent's. The ranker learns from the step. Steps count from 0, as `moot show` prints them."
        )

    examples = [fitting.TrainingExample.of(log, contrast) for log in logs]
    fitting.fit(examples).save(to)
    _show_held_out(examples)
    if len(logs) < _FEW_LOGS:
        notify(f"With fewer than {_FEW_LOGS} logs, the weights stay close to where they start.")
    say(f"Wrote weights fitted on {len(logs):,} log{'s' * (len(logs) > 1)} to {to}.")
    if unread or not all_read:
        raise typer.Exit(1)


def _check_target(to: Path) -> None:
    """A slip of the hand must not overwrite a log or the labels."""
    from moot.blame.methods.ranker.model import holds_weights
    from moot.errors import InputError

    if not to.parent.is_dir():
        raise InputError(f"{to}: there is no folder {to.parent}. Make it, or choose another file.")
    if to.is_file() and to.stat().st_size and not holds_weights(to):
        raise InputError(f"{to}: this file holds something other than weights. Choose another, or delete it.")


def _show_held_out(examples: "Sequence[TrainingExample]") -> None:
    from moot.blame.evaluation.baselines import BASELINES
    from moot.blame.methods.ranker.fitting import by_question, by_system
    from moot.cli.terminal import table
    from moot.measures.stats import estimate

    logs = [example.log for example in examples]
    methods = {"ranker, question held out": by_question(examples)}
    if len({log.subset for log in logs}) > 1:
        methods["ranker, system held out"] = by_system(examples)
    methods |= {name: [guess(log.trace, log.label) for log in logs] for name, guess in BASELINES.items()}

    def cell(values: list[float], method: str) -> str:
        exact = method.startswith("random")
        return f"{sum(values) / len(values):.0%}" if exact else estimate(values, "event").text(percent=True)

    for subset, computed in dict.fromkeys((log.subset, log.label.computed) for log in logs):
        chosen = [at for at, log in enumerate(logs) if (log.subset, log.label.computed) == (subset, computed)]
        rows = (
            [name, *(cell([getattr(results[at], key) for at in chosen], name) for key in ("step", "agent", "top_3"))]
            for name, results in methods.items()
        )
        title = f"{subset}: {len(chosen):,} with {'computed ' * computed}labels (95% intervals)"
        table(["Method", "Step", "Agent", "Top 3"], rows, title=title)
