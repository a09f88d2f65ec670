"""The ledger for the terminal, and as JSON lines."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from textwrap import indent
from typing import Any

from moot.blame.methods.ledger import Charge, Ledger
from moot.blame.methods.ledger.confirm import Trial, decisive
from moot.blame.methods.ledger.stored import Exhibit
from moot.blame.methods.ledger.summary import LedgerSummary
from moot.blame.verdict import Verdict
from moot.cli.terminal import say, table
from moot.engine import Move
from moot.measures.stats import Estimate, estimate, number
from moot.safety import clip
from moot.store import EpisodeRow

_MOST_ROWS = 8
_MOST_SEEN = 1200


def ledger_record(row: EpisodeRow, ledger: Ledger, verdict: Verdict, trials: Sequence[Trial] | None) -> dict[str, Any]:
    record = verdict.record() | {
        "episode": row.id,
        "metric": ledger.metric,
        "shortfall": ledger.shortfall,
        "by_agent": ledger.by_agent,
        "by_part": ledger.by_part,
        "luck": ledger.luck,
        "charges": [_charge_record(charge) for charge in ledger.charges],
    }
    if trials is not None:
        found = decisive(row, trials)
        record["confirmed"] = [asdict(trial) | {"saves": trial.saves} for trial in trials]
        record["decisive_step"] = found.step if found else None
    return record


def _charge_record(charge: Charge) -> dict[str, Any]:
    spread = estimate(charge.by_future)
    about = {"step": charge.step, "agent": charge.seat, "charge": charge.amount, "by_part": charge.by_part}
    return about | {"pooled": charge.pooled, "low": spread.low, "high": spread.high}


def print_ledger(
    row: EpisodeRow, ledger: Ledger, verdict: Verdict, shown: Mapping[int, Exhibit], trials: Sequence[Trial] | None
) -> None:
    say(f"Episode {row.id}, seed {row.seed}", "bold")
    say(f"{verdict.reason}\n")
    if ledger.charges:
        agents = [(seat, _seat_charge(ledger, seat)) for seat in list(ledger.by_agent)[:_MOST_ROWS]]
        table(("Agent", "Charge"), agents)
        luck = [("(luck)", number(ledger.luck))] if any(charge.by_future for charge in ledger.charges) else []
        table(
            ("Part of the move", "Charge"), [(part, number(amount)) for part, amount in ledger.by_part.items()] + luck
        )
    for charge in ledger.suspects():
        if charge.step in shown:
            _print_exhibit(charge, shown[charge.step])
    if trials is not None:
        _print_trials(row, trials, ledger.metric)
    for caveat in verdict.caveats:
        say(caveat, "yellow")


def _seat_charge(ledger: Ledger, seat: str) -> Estimate | str:
    futures = [charge.by_future for charge in ledger.charges if charge.seat == seat and charge.by_future]
    return estimate([sum(each) for each in zip(*futures, strict=True)]) if futures else number(ledger.by_agent[seat])


def _print_exhibit(charge: Charge, exhibit: Exhibit) -> None:
    amount = estimate(charge.by_future) if charge.by_future else number(charge.amount)
    say(f"Step {charge.step}: {charge.seat}, round {charge.round + 1}, charged {amount}", "bold red")
    latest = exhibit.prompt.history.rpartition("\n\n")[2]
    _labelled("It saw", clip("\n\n".join(filter(None, (latest, exhibit.prompt.now))), _MOST_SEEN))
    fault = exhibit.recorded.fault
    parts = exhibit.move.parts_unlike(exhibit.ideal)
    _labelled(
        "It did",
        f"Passed, as its reply was {fault}: {exhibit.recorded.reason}" if fault else _fields(exhibit.move, parts),
    )
    _labelled("The reference would have", _fields(exhibit.ideal, parts))
    if exhibit.move.note:
        _labelled("Its private note", exhibit.move.note)
    say()


def _labelled(label: str, text: str) -> None:
    say(f"  {label}", "bold")
    say(indent(text, "    "))


def _fields(move: Move, parts: Sequence[str]) -> str:
    return move.model_dump_json(include={field for part in parts for field in move.parts()[part]})


def _print_trials(row: EpisodeRow, trials: Sequence[Trial], metric: str) -> None:
    rows = [
        (
            trial.seat,
            trial.step,
            trial.gain.n,
            trial.gain.text(signed=True),
            *(number(share, percent=True) for share in (trial.mended_failures, trial.unmended_failures)),
        )
        for trial in trials
    ]
    if rows:
        headers = ("Agent", "Step", "Plays", f"Gain in {metric}", "Fail if mended", "Fail if not")
        table(headers, rows, title="One move mended, and the episode's own players going on")
    if found := decisive(row, trials):
        say(
            f"Step {found.step} ({found.seat}) is decisive: the earliest tried whose mending saves the episode.",
            "bold",
        )
    elif (row.result or {}).get("failed"):
        say("None of the steps tried is decisive: mending it alone does not save the episode.", "bold")
    else:
        say("The episode did not fail, so no step is decisive.")


def print_episodes(lines: Sequence[tuple[str, EpisodeRow, Ledger, Trial | None]], *, confirmed: bool) -> None:
    rows = []
    for condition, row, ledger, found in lines:
        first = next(iter(ledger.suspects()), None)
        blamed = (first.seat, first.step, number(ledger.by_agent[first.seat])) if first else ("nobody", "-", "-")
        cells = (row.id, condition, row.seed, number(ledger.shortfall), *blamed)
        rows.append((*cells, found.step if found else "-") if confirmed else cells)
    headers = ("Episode", "Condition", "Seed", "Shortfall", "Blamed", "Step", "Charge")
    table((*headers, "Decisive") if confirmed else headers, rows, left=2)


def print_summaries(summaries: Mapping[str, LedgerSummary], metric: str) -> None:
    rows = []
    for condition, summary in summaries.items():
        first = ", ".join(f"{seat} {count}/{summary.episodes}" for seat, count in summary.times_first.most_common(2))
        parts = ", ".join(f"{part} {number(mean.mean)}" for part, mean in summary.by_part.items() if mean.mean)
        rows.append((condition, first or "nobody", parts or "-", summary.shortfall))
    table(
        ("Condition", "Blamed first", "Mean charge by part", f"Shortfall in {metric}"),
        rows,
        left=3,
        title="By condition",
    )
