"""A stored episode, as its page needs it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic_core import to_json

from moot.blame.confirm import decisive, trials_of
from moot.blame.ledger import Ledger
from moot.blame.ledger.stored import Exhibit, Options, exhibits, ledgers, verdict_of
from moot.errors import InputError
from moot.evidence.stats import number
from moot.evidence.wording import counted, dollars
from moot.models.answers import reasoning_of
from moot.report.packing import Run, Texts, pack
from moot.store import EpisodeRow, StoredCall
from moot.study.archive import Archive

Views = Literal["all", "suspects"]


@dataclass(frozen=True)
class Job:
    """The work on one episode, which any process can do."""

    store: Path
    trust: bool
    episode: str
    effort: float | None
    """For its ledger; None for no ledger."""
    views: Views | None
    """The steps whose views its page holds; None for no page."""


@dataclass(frozen=True)
class Work:
    ledger: Ledger | str
    """The ledger, or why there is none."""
    page: bytes | None


def work_on(job: Job) -> Work:
    with Archive(job.store, trust=job.trust) as archive:
        row = archive.episodes.find(job.episode)
        ledger = _ledger(archive, row, job.effort)
        return Work(ledger, pack(_run(archive, row, ledger, job.views)) if job.views else None)


def _ledger(archive: Archive, row: EpisodeRow, effort: float | None) -> Ledger | str:
    if row.result is None:
        return f"The episode is unfinished, so it has no ledger yet. {row.error or ''}".strip()
    if effort is None:
        return f"To keep the report quick, it has no ledger here. `moot report --episode {row.id}` works it out."
    (found,) = ledgers(archive, [row], Options(effort=effort))
    return f"There is no ledger. {found}" if isinstance(found, InputError) else found


def _run(archive: Archive, row: EpisodeRow, ledger: Ledger | str, views: Views) -> Run:
    result, texts = row.result or {}, Texts()
    steps = {
        each.step: {"index": each.step, "agent": each.seat, "kind": "move", "round": each.round + 1, "text": each.move}
        | ({"error": f"The reply was {each.fault}, so the seat passed: {each.reason}"} if each.fault else {})
        for each in archive.episodes.steps(row.id)
    }
    run = _heading(archive, row) | _family(archive, row) | {"notes": [], "suspects": [], "reason": ""}
    if isinstance(ledger, str):
        run["reason"] = ledger
    else:
        run |= _blame(ledger)
        for charge in ledger.charges:
            steps[charge.step] |= {"charge": charge.amount, "parts": dict(charge.by_part), "pooled": charge.pooled}
    calls = defaultdict(list)
    for call in archive.calls(row):
        calls[call.step].append(call)
    for index in sorted(calls.keys() & steps.keys()):
        steps[index] |= _asked(calls[index], steps[index]["agent"], texts)
    try:
        wanted: Iterable[int] = steps if views == "all" else [suspect["step"] for suspect in run["suspects"]]
        for index, exhibit in exhibits(archive, row, wanted).items():
            steps[index] = _seen(exhibit, texts, with_prompt=index not in calls) | steps[index]
        run["players"] = _players(archive, row, {str(step["agent"]) for step in steps.values()})
        if views != "all":
            run["no_view"] = "To keep the report small, only suspects have their views. `moot view` shows them all."
    except InputError as error:
        run["no_view"] = f"Views are rebuilt by replay, which is not possible here. {error}"
    run["outcome"] = "unfinished" if not result else "failed" if result["failed"] else "passed"
    return run | {"steps": list(steps.values()), "texts": texts.entries}


def _heading(archive: Archive, row: EpisodeRow) -> Run:
    root = row
    while root.parent:
        root = archive.episodes.find(root.parent)
    condition = next((each for each in archive.plan.conditions if each.setup == root.setup), None)
    facts = [("Game", condition.game if condition else archive.setup(row).game), ("Episode", row.id)]
    if row.result:
        title = archive.plan.games[condition.game].score.title if condition else "Score"
        facts += [(title, f"{row.result['score']:,.5g}"), ("The reference", f"{row.result['reference_score']:,.5g}")]
    place = f"seed {row.seed}" + (f", play {row.repeat + 1}" if row.repeat else "")
    name = f"{condition.label if condition else 'A superseded condition'} · {place}"
    return {"id": row.id, "title": f"Fork of {name}" if row.parent else name, "facts": facts}


def _family(archive: Archive, row: EpisodeRow) -> Run:
    trials = trials_of(archive, row)
    saving = decisive(row, trials)
    return {
        "parent": {"id": row.parent, "step": row.fork["step"], "change": fork_in_words(row)} if row.fork else None,
        "forks": [{"id": fork.id, "change": fork_in_words(fork)} for fork in archive.episodes.forks(row.id)],
        "trials": [
            {
                "step": trial.step,
                "text": f"Mending it changes the score by {trial.gain.text(signed=True)} over "
                f"{counted(trial.gain.n, 'play')} by the episode's own players."
                + " It is the decisive step."
                * (trial is saving),
            }
            for trial in trials
        ],
    }


def fork_in_words(row: EpisodeRow) -> str:
    fork = row.fork or {}
    moves = {"mended": "the reference's move", "unmended": "the same move again"}
    change = f"{fork['player']} takes over" if "player" in fork else moves.get(fork["purpose"], "another move")
    ending = f"scores {row.result['score']:,.5g}" if row.result else "is unfinished"
    return f"Step {fork['step']}, {fork['seat']}: {change}. The fork {ending}."


def _blame(ledger: Ledger) -> Run:
    verdict = verdict_of(ledger, "")
    return {
        "reason": verdict.reason,
        "notes": verdict.caveats,
        "suspects": [
            {"step": each.step, "agent": each.agent, "weight": f"cost {number(each.weight)}", "evidence": each.evidence}
            for each in verdict.suspects
        ],
        "ledger": {"reference": ledger.reference, "actual": ledger.actual},
    }


def _players(archive: Archive, row: EpisodeRow, seats: Iterable[str]) -> dict[str, str]:
    seating = archive.setup(row).seating
    dealt = seating.deal(list(archive.game(row).seats()), row.seed)
    players = {seat: (dealt.get(seat) or seating.newcomer(seat, row.seed)).use for seat in sorted(seats)}
    if row.fork and "player" in row.fork:
        players[row.fork["seat"]] = f"{row.fork['player']} from step {row.fork['step']}"
    return players


def _asked(calls: list[StoredCall], seat: object, texts: Texts) -> dict[str, Any]:
    """What a model was sent and said. A repair request repeats the first, so only its last message is kept."""
    return {
        "prompt": [(each["role"], texts.add(each["content"], (seat, each["role"]))) for each in calls[0].messages],
        "reasoning": "\n\n".join(filter(None, (reasoning_of(call.reply) for call in calls))),
        "replies": [
            {
                "text": call.reply.text,
                "repair": call.messages[-1]["content"] * bool(call.attempt),
                "about": _about(call),
            }
            for call in calls
        ],
    }


def _about(call: StoredCall) -> str:
    reply = call.reply
    tokens = "tokens unknown" if reply.input_tokens is None else f"{reply.input_tokens:,} tokens in"
    tokens += "" if reply.output_tokens is None else f", {reply.output_tokens:,} out"
    return f"{call.model} · {reply.seconds:.1f} s · {tokens} · cost {dollars(reply.cost)}"


def _seen(exhibit: Exhibit, texts: Texts, *, with_prompt: bool) -> dict[str, Any]:
    seat, prompt = exhibit.recorded.seat, exhibit.prompt
    view = exhibit.view if isinstance(exhibit.view, dict) else {"view": exhibit.view}
    unlike = {field for part in exhibit.move.parts_unlike(exhibit.ideal) for field in exhibit.move.parts()[part]}
    seen: dict[str, Any] = {
        "view": [(name, texts.add(_an_item_a_line(value), (seat, "view", name))) for name, value in view.items()],
        "ideal": exhibit.ideal.model_dump_json(include=unlike),
    }
    if with_prompt:
        parts = {"rules": prompt.rules, "history": prompt.history, "now": prompt.now}
        seen["prompt"] = [(name, texts.add(text, (seat, name))) for name, text in parts.items() if text]
    return seen


def _an_item_a_line(value: Any) -> str:
    """JSON in which a list that only grows keeps its earlier lines."""
    items = value if isinstance(value, list) else [value]
    lines = b"\n,".join(to_json(item, inf_nan_mode="strings") for item in items).decode()
    return f"[\n{lines}\n]" if isinstance(value, list) else lines
