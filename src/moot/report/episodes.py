"""A stored episode, as its page needs it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from pydantic_core import to_json, to_jsonable_python

from moot.blame.kept import verdicts_in
from moot.blame.methods.ledger import Ledger
from moot.blame.methods.ledger.confirm import Trial, decisive, on_machines, trials_of
from moot.blame.methods.ledger.stored import Options, ledgers, verdict_of
from moot.engine import MACHINE, Episode, Templates
from moot.errors import InputError
from moot.machines.host import divergence_in_words
from moot.measures.wording import counted, dollars
from moot.models.answers import reasoning_of
from moot.report.packing import PageData, TextDeltas, pack
from moot.report.review import suspects_of
from moot.store import EpisodeRow, StoredCall
from moot.study.archive import Archive

_Steps = dict[int, dict[str, Any]]
ReplayDetail = Literal["prompts", "views", "moves"]
"""How much a page holds for each step: prompts and views, views, or only moves. A suspect always has all three."""
_MOST_CHARACTERS = 10_000_000
"""Of an episode's views and prompts. Each grows with the seats, so all of them grow with the square."""


@dataclass(frozen=True)
class EpisodeJob:
    """What to compute for one episode. It is sent to a worker process."""

    store: Path
    trust: bool
    episode: str
    effort: float | None
    """The ledger's budget of replayed steps, or None to skip the ledger."""
    detail: ReplayDetail | None
    """None to skip the page."""
    verdicts: Path | None = None
    """The store that keeps judges' verdicts."""


@dataclass(frozen=True)
class EpisodeOutput:
    ledger: Ledger | str
    """The ledger, or why there is none."""
    page: bytes | None


def process_episode(job: EpisodeJob) -> EpisodeOutput:
    with Archive(job.store, trust=job.trust) as archive:
        archive.database.snapshot()
        row = archive.episodes.find(job.episode)
        ledger = _ledger(archive, row, job.effort)
        if not job.detail:
            return EpisodeOutput(ledger, None)
        return EpisodeOutput(ledger, pack(_page_data(archive, row, ledger, job.detail) | _judged(archive, row, job)))


def _judged(archive: Archive, row: EpisodeRow, job: EpisodeJob) -> PageData:
    """A judge's verdict stands beside the ledger's, never in its place."""
    if not (job.verdicts and job.verdicts.is_file() and row.result and row.result["failed"]):
        return {}
    with verdicts_in(job.verdicts) as verdict_on:
        judged = verdict_on(archive.trace(row))
    return {"judged": judged.verdict.record() | {"model": judged.model}} if judged and judged.verdict else {}


def _ledger(archive: Archive, row: EpisodeRow, effort: float | None) -> Ledger | str:
    if row.result is None:
        return f"The episode is unfinished, so it has no ledger yet. {row.error or ''}".strip()
    if effort is None:
        return f"To keep the report quick, it has no ledger here. `moot report --episode {row.id}` works it out."
    (found,) = ledgers(archive, [row], Options(effort=effort))
    return f"There is no ledger. {found}" if isinstance(found, InputError) else found


def _page_data(archive: Archive, row: EpisodeRow, ledger: Ledger | str, detail: ReplayDetail) -> PageData:
    result, texts, recorded = row.result or {}, TextDeltas(), archive.episodes.steps(row.id)
    steps: _Steps = {
        each.step: {"index": each.step, "agent": each.seat, "kind": "move", "round": each.round + 1, "text": each.move}
        | ({"error": f"The reply was {each.fault}, so the seat passed: {each.reason}"} if each.fault else {})
        for each in recorded
    }
    for each in recorded:
        if ran := each.result:
            steps[each.step] |= {"kind": "tool_result", "text": str(ran), "to": ran.seat}
    run = _heading(archive, row) | _forks_and_trials(archive, row)
    if isinstance(ledger, str):
        run |= {"reason": ledger, "notes": [], "suspects": []}
    else:
        run |= _blame(ledger)
        for charge in ledger.charges:
            steps[charge.step] |= {"charge": charge.amount, "parts": dict(charge.by_part), "pooled": charge.pooled}
    if diverged := result.get("diverged"):
        run["notes"] = [*run["notes"], divergence_in_words(diverged)]
    calls = defaultdict(list)
    for call in archive.calls(row):
        calls[call.step].append(call)
    for index in sorted(calls.keys() & steps.keys()):
        steps[index] |= _model_calls(calls[index], steps[index]["agent"], texts)
    try:
        _add_replayed(archive, row, steps, texts, detail, {suspect["step"] for suspect in run["suspects"]})
        run["players"] = _players(archive, row, {step["agent"] for step in steps.values()})
        run["why_not_replayed"] = (
            "The episode is so large that only its first steps and its suspects have it."
            if texts.characters > _MOST_CHARACTERS
            else "It is left out to keep the report small; `moot view` shows it."
        )
    except InputError as error:
        run["why_not_replayed"] = f"It is rebuilt by replay, which is not possible here. {error}"
    run["outcome"] = "unfinished" if not result else "failed" if result["failed"] else "passed"
    return run | {"steps": list(steps.values()), "texts": texts.entries}


def _heading(archive: Archive, row: EpisodeRow) -> PageData:
    root = row
    while root.parent:
        root = archive.episodes.find(root.parent)
    condition = next((each for each in archive.plan.conditions if each.setup == root.setup), None)
    title = archive.plan.games[condition.game].score.title if condition else "Score"
    facts = [("Game", condition.game if condition else archive.setup(row).game), ("Episode", row.id)]
    parent = archive.episodes.find(row.parent) if row.parent else None
    scores = ((title, row, "score"), ("Its parent", parent, "score"), ("The reference", row, "reference_score"))
    facts += [(label, f"{each.result[key]:,.5g}") for label, each, key in scores if each and each.result]
    place = f"seed {row.seed}" + (f", play {row.repeat + 1}" if row.repeat else "")
    name = f"{condition.label if condition else 'A superseded condition'} · {place}"
    return {"id": row.id, "title": f"Fork of {name}" if row.parent else name, "facts": facts}


def _forks_and_trials(archive: Archive, row: EpisodeRow) -> PageData:
    trials = trials_of(archive, row)
    decisive_trial = decisive(row, trials)
    return {
        "parent": {"id": row.parent, "step": row.fork["step"], "change": fork_in_words(row)} if row.fork else None,
        "forks": [{"id": fork.id, "change": fork_in_words(fork)} for fork in archive.episodes.forks(row.id)],
        "trials": [
            {"step": trial.step, "text": _trial_in_words(trial, trial is decisive_trial, row)} for trial in trials
        ],
    }


def _trial_in_words(trial: Trial, is_decisive: bool, row: EpisodeRow) -> str:
    gain, plays = trial.gain.text(signed=True), counted(trial.gain.n, "play")
    change = "The reference taking over here" if on_machines(row) else "Mending it"
    sentence = f"{change} changes the score by {gain} over {plays} by the episode's own players."
    return f"{sentence} It is the decisive step." if is_decisive else sentence


def fork_in_words(row: EpisodeRow) -> str:
    fork = row.fork or {}
    moves = {"mended": "the reference's move", "unmended": "the same move again"}
    change = f"{fork['player']} takes over" if "player" in fork else moves.get(fork["purpose"], "another move")
    ending = f"scores {row.result['score']:,.5g}" if row.result else "is unfinished"
    return f"Step {fork['step']}, {fork['seat']}: {change}. The fork {ending}."


def _blame(ledger: Ledger) -> PageData:
    verdict = verdict_of(ledger, "")
    return {
        "reason": verdict.reason,
        "notes": verdict.caveats,
        "suspects": suspects_of(verdict),
        "ledger": {"reference": ledger.reference, "actual": ledger.actual},
    }


def _players(archive: Archive, row: EpisodeRow, seats: Iterable[str]) -> dict[str, str]:
    seating = archive.setup(row).seating
    player_of = seating.on_seed(archive.game(row).seats(), row.seed)
    players = {seat: "sandbox" if seat == MACHINE else player_of(seat).use for seat in sorted(seats)}
    if row.fork and "player" in row.fork:
        players[row.fork["seat"]] = f"{row.fork['player']} from step {row.fork['step']}"
    return players


def _model_calls(calls: list[StoredCall], seat: object, texts: TextDeltas) -> dict[str, Any]:
    """What a model was sent and said. A repair request repeats the first, so only its last message is kept."""
    return {
        "prompt": [(each["role"], texts.add(each["content"], (seat, each["role"]))) for each in calls[0].messages],
        "reasoning": "\n\n".join(filter(None, (reasoning_of(call.reply) for call in calls))),
        "replies": [
            {
                "text": call.reply.text,
                "repair": call.messages[-1]["content"] * bool(call.attempt),
                "about": _usage(call),
            }
            for call in calls
        ],
    }


def _usage(call: StoredCall) -> str:
    reply = call.reply
    tokens = "tokens unknown" if reply.input_tokens is None else f"{reply.input_tokens:,} tokens in"
    tokens += "" if reply.output_tokens is None else f", {reply.output_tokens:,} out"
    return f"{call.model} · {reply.seconds:.1f} s · {tokens} · cost {dollars(reply.cost)}"


def _add_replayed(
    archive: Archive, row: EpisodeRow, steps: _Steps, texts: TextDeltas, detail: ReplayDetail, suspects: set[int]
) -> None:
    """Add each step's view, the reference's move, and the prompt that a model would have got where none did."""
    game = archive.game(row)
    episode, templates = Episode(game, row.seed), _templates(type(game), tuple(archive.setup(row).prompts.items()))
    for recorded, turn, move in episode.follow(archive.episodes.steps(row.id)):
        step, suspected = steps.get(recorded.step), recorded.step in suspects
        if step is None or not (suspected or (detail != "moves" and texts.characters <= _MOST_CHARACTERS)):
            continue
        view, ideal = to_jsonable_python(turn.view(), serialize_unknown=True), episode.reference_move(turn)
        fields = view.items() if isinstance(view, dict) else [("view", view)]
        step["view"] = [(name, texts.add(_an_item_a_line(value), (turn.seat, "view", name))) for name, value in fields]
        step["differing"] = [field for part in move.parts_unlike(ideal) for field in move.parts()[part]]
        step["reference_move"] = ideal.model_dump_json() if step["differing"] else None
        if "prompt" not in step and (suspected or detail == "prompts"):
            parts = asdict(templates.prompt(turn)).items()
            step["prompt"] = [(name, texts.add(text, (turn.seat, name))) for name, text in parts if text]


@lru_cache(maxsize=16)
def _templates(rules: Any, prompts: tuple[tuple[str, str], ...]) -> Templates:
    return Templates(rules, dict(prompts))


def _an_item_a_line(value: Any) -> str:
    """JSON with one list item a line, so that `TextDeltas` stores only the new items of a growing list."""
    items = value if isinstance(value, list) else [value]
    lines = b"\n,".join(to_json(item, inf_nan_mode="strings") for item in items).decode()
    return f"[\n{lines}\n]" if isinstance(value, list) else lines
