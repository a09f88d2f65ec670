"""The ledger for the terminal."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from textwrap import indent

from moot.blame.methods.ledger import Charge, Ledger
from moot.blame.methods.ledger.blamed import BlamedEpisode, BlamedStore
from moot.blame.methods.ledger.confirm import Trial, decisive
from moot.blame.methods.ledger.stored import StepDetail
from moot.blame.methods.ledger.summary import LedgerSummary
from moot.cli.terminal import say, table
from moot.engine import Move
from moot.measures.stats import Estimate, estimate, number
from moot.safety import clip
from moot.store import EpisodeRow

_MOST_ROWS = 8
_MOST_SEEN = 1200


def print_blamed(store: Path, blamed: BlamedStore) -> None:
    if not blamed.members:
        for episode in blamed.episodes:
            print_episode(episode)
        return
    _print_episodes(blamed.members)
    _print_summaries(blamed.summaries(), blamed.episodes[0].ledger.metric)
    for limits in dict.fromkeys(each.verdict.caveats[0] for each in blamed.episodes):
        say(limits, "yellow")
    say(f"`moot blame {store} --episode ID` shows one episode's costliest steps.")


def print_episode(episode: BlamedEpisode, steps: int | None = None) -> None:
    row, ledger, verdict, trials = episode.row, episode.ledger, episode.verdict, episode.trials
    say(f"Episode {row.id}, seed {row.seed}", "bold")
    say(f"{verdict.reason}\n")
    if ledger.charges:
        agents = [(seat, _seat_charge(ledger, seat)) for seat in list(ledger.by_agent)[:_MOST_ROWS]]
        table(("Agent", "Charge"), agents)
        luck = [("(luck)", number(ledger.luck))] if any(charge.by_future for charge in ledger.charges) else []
        table(
            ("Part of the move", "Charge"), [(part, number(amount)) for part, amount in ledger.by_part.items()] + luck
        )
    for charge in ledger.suspects()[:steps]:
        if charge.step in episode.details:
            _print_detail(charge, episode.details[charge.step])
    if trials is not None:
        _print_trials(row, trials, ledger)
    for caveat in verdict.caveats:
        say(caveat, "yellow")


def _seat_charge(ledger: Ledger, seat: str) -> Estimate | str:
    futures = [charge.by_future for charge in ledger.charges if charge.seat == seat and charge.by_future]
    return estimate([sum(each) for each in zip(*futures, strict=True)]) if futures else number(ledger.by_agent[seat])


def _print_detail(charge: Charge, detail: StepDetail) -> None:
    amount = estimate(charge.by_future) if charge.by_future else number(charge.amount)
    say(f"Step {charge.step}: {charge.seat}, round {charge.round + 1}, charged {amount}", "bold red")
    latest = detail.prompt.history.rpartition("\n\n")[2]
    _labelled("It saw", clip("\n\n".join(filter(None, (latest, detail.prompt.now))), _MOST_SEEN))
    fault = detail.recorded.fault
    _labelled(
        "It did",
        f"Passed, as its reply was {fault}: {detail.recorded.reason}" if fault else _fields(detail.move),
    )
    differing = ", ".join(detail.move.parts_unlike(detail.ideal))
    _labelled("The reference would have" + f" (it differs in {differing})" * bool(differing), _fields(detail.ideal))
    if detail.move.note:
        _labelled("Its private note", detail.move.note)
    say()


def _labelled(label: str, text: str) -> None:
    say(f"  {label}", "bold")
    say(indent(text, "    "))


def _fields(move: Move) -> str:
    """Every part, so that it can be pasted into `moot fork --move`."""
    return move.model_dump_json(exclude={"note"})


def _print_trials(row: EpisodeRow, trials: Sequence[Trial], ledger: Ledger) -> None:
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
        headers = ("Agent", "Step", "Plays", f"Gain in {ledger.metric}", "Fail if mended", "Fail if not")
        mended = "One move mended" if ledger.proven is None else "The reference taking a seat over"
        table(headers, rows, title=f"{mended}, and the episode's own players going on")
    if ledger.proven is not None:
        return
    if found := decisive(row, trials):
        say(
            f"Step {found.step} ({found.seat}) is decisive: the earliest tried whose mending saves the episode.",
            "bold",
        )
    elif (row.result or {}).get("failed"):
        say("None of the steps tried is decisive: mending it alone does not save the episode.", "bold")
    else:
        say("The episode did not fail, so no step is decisive.")


def _print_episodes(members: Sequence[tuple[str, BlamedEpisode]]) -> None:
    rows, confirmed = [], members[0][1].trials is not None
    for condition, episode in members:
        row, ledger, found = episode.row, episode.ledger, episode.decisive
        first = next(iter(ledger.suspects()), None)
        blamed = (first.seat, str(first.step), number(ledger.by_agent[first.seat])) if first else ("nobody", "-", "-")
        if len(tied := ledger.most_charged) > 1:
            blamed = (f"{len(tied)} tied", "-", blamed[2])
        cells = (row.id, condition, row.seed, number(ledger.shortfall), *blamed)
        rows.append((*cells, found.step if found else "-") if confirmed else cells)
    headers = ("Episode", "Condition", "Seed", "Shortfall", "Blamed", "Step", "Charge")
    table((*headers, "Decisive") if confirmed else headers, rows, left=2)


def _print_summaries(summaries: Mapping[str, LedgerSummary], metric: str) -> None:
    rows = []
    for condition, summary in summaries.items():
        counts = [*summary.times_first.most_common(2), ("tied", summary.ties)]
        first = ", ".join(f"{seat} {count}/{summary.episodes}" for seat, count in counts if count)
        culprit = summary.culprit or ("unclear" if first else "nobody")
        parts = ", ".join(f"{part} {number(mean.mean)}" for part, mean in summary.by_part.items() if mean.mean)
        rows.append((condition, culprit, first or "-", parts or "-", summary.shortfall))
    table(
        ("Condition", "To blame", "Blamed first", "Mean charge by part", f"Shortfall in {metric}"),
        rows,
        left=4,
        title="By condition",
    )
