import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import isclose, isfinite
from typing import Any

from pydantic_core import to_json

from moot import games, machines, plugins
from moot.blame.methods.ledger import ledger_of
from moot.check.trials import RESULTS, CheckFailure, any_move, fingerprint, played
from moot.engine import Episode, Game, LiveGame, Move, Result, Templates, Turn
from moot.errors import MootError
from moot.models.calls import schema_of

_SEEDS = (0, 1, 2)
_RESERVED = {"episode", "game", "seed", "repeat", "parent", "status", "condition", "label", "team", "prompts", "rating"}
_RESERVED |= {"score", "reference_score", "failed", "steps", "calls", "cost", "error", "invalid_moves"}


@dataclass(frozen=True)
class CheckResult:
    name: str
    claim: str
    problem: str | None


@dataclass(frozen=True)
class _GameUnderTest:
    source: str
    game: Game[Any]
    """At its `small` parameters."""
    full_size: Game[Any]

    def runs(self) -> Sequence[tuple[Game[Any], int]]:
        small = [(self.game, seed) for seed in self.seeds]
        return small if self.live else [*small, (self.full_size, 0)]

    @property
    def live(self) -> bool:
        return isinstance(self.game, LiveGame)

    @property
    def seeds(self) -> Sequence[int]:
        return _SEEDS[:2] if self.live else _SEEDS


def check_game(source: str) -> Iterator[CheckResult]:
    """Each check's result. A game that does not end is put to no other."""
    rules = games.find(source)
    subject = _GameUnderTest(source, rules.of(**rules.small), rules.of())
    machines.require(subject.game)
    RESULTS.clear()
    last = _rebuilds if subject.live else _ledger
    for check in (_ends, _repeats, _replays, _legal, _passing, _schemas, _prompts, _outcome, last):
        problem = _problem(check, subject)
        yield CheckResult(check.__name__.lstrip("_"), check.__doc__ or "", problem)
        if problem and check is _ends:
            return


def _problem(check: Callable[[_GameUnderTest], None], subject: _GameUnderTest) -> str | None:
    try:
        check(subject)
    except (CheckFailure, MootError) as error:
        return str(error)
    except Exception as error:
        return plugins.own_traceback(error)
    return None


def _ends(subject: _GameUnderTest) -> None:
    """An episode ends."""
    for game, seed in subject.runs():
        played(game, seed, Episode.reference_move)


def _repeats(subject: _GameUnderTest) -> None:
    """The same seed gives the same episode, in any process."""
    first, second = ([fingerprint(played(subject.game, seed, any_move)) for seed in subject.seeds] for _ in range(2))
    if first != second:
        raise CheckFailure("two plays of one seed differ. Take luck only from `chance` and `luck`, and keep no state")
    hash_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    elsewhere = subprocess.run(
        [sys.executable, "-W", "ignore", "-m", "moot.check.trials"],
        input=json.dumps([subject.source, subject.game.params.model_dump(mode="json"), subject.seeds, RESULTS]),
        env=os.environ | {"PYTHONHASHSEED": hash_seed, "PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        text=True,
        check=False,
    )
    if elsewhere.stdout.split()[-len(first) :] != first:
        raise CheckFailure(
            elsewhere.stderr.strip() or "another process differs. Do not use hash() or the order of a set"
        )


def _replays(subject: _GameUnderTest) -> None:
    """Stored moves replay to the same outcome, with no view built."""
    for game, seed in subject.runs():
        original = played(game, seed, any_move)
        stored = iter([move.model_dump_json() for move in original.moves if not isinstance(move, Result)])

        def recall(episode: Episode, turn: Turn, stored: Iterator[str] = stored) -> Move:
            return turn.move_type.model_validate_json(next(stored, "{}"))

        if fingerprint(played(game, seed, recall)) != fingerprint(original):
            raise CheckFailure(f"seed {seed} replays differently. Building a view must not change the game")


def _legal(subject: _GameUnderTest) -> None:
    """Scripted moves are legal from any view, and so is any mix of their parts."""

    def watched(episode: Episode, turn: Turn) -> Move:
        move, ideal = any_move(episode, turn), episode.reference_move(turn)
        mixes = {f"a mix with another move's {p}": ideal.with_parts([p], of=move) for p in move.parts_unlike(ideal)}
        for whose, each in {"the reference's move": ideal, "a scripted move, slip or pass": move, **mixes}.items():
            if objection := turn.objection(each):
                raise CheckFailure(f"{whose} is illegal for {turn.seat} at step {episode.step}: {objection}")
        if not episode.game.has_seat(turn.seat) or [each.seat for each in episode.turns].count(turn.seat) > 1:
            raise CheckFailure(f"{turn.seat} is not one of the game's seats, or has two turns in one batch")
        return move

    for game, seed in subject.runs():
        played(game, seed, watched)


def _passing(subject: _GameUnderTest) -> None:
    """Passing is always legal, and an episode of passes can be scored."""

    def passing(episode: Episode, turn: Turn) -> Move:
        if objection := turn.objection(turn.passing):
            raise CheckFailure(f"the pass is illegal at step {episode.step}: {objection}")
        return turn.passing

    for game, seed in subject.runs():
        fingerprint(played(game, seed, passing))


def _schemas(subject: _GameUnderTest) -> None:
    """Move schemas fit providers' strict mode."""
    made = {type(move) for game, seed in subject.runs() for move in played(game, seed, any_move).moves}
    for move_type in made - {Result}:
        _check_strict(schema_of(move_type), move_type.__name__)


def _check_strict(node: dict[str, Any], place: str) -> None:
    if node.get("type") == "object" and (node.get("additionalProperties") or "properties" not in node):
        raise CheckFailure(f"{place} is an open object. Use a list of records, or named fields, in place of a dict")
    if unsupported := {"prefixItems", "oneOf", "uniqueItems", "patternProperties"} & node.keys():
        raise CheckFailure(f"{place} uses {min(unsupported)}. Use a list, or a plain union")
    if not {"type", "$ref", "anyOf", "enum", "const"} & node.keys():
        raise CheckFailure(f"{place} has no type")
    for name, child in {**node.get("properties", {}), **node.get("$defs", {})}.items():
        _check_strict(child, f"{place}.{name}")
    for child in [*node.get("anyOf", ()), *([node["items"]] if "items" in node else ())]:
        _check_strict(child, place)


def _prompts(subject: _GameUnderTest) -> None:
    """Every prompt can be filled in; a seat's rules never change, and its history only grows."""
    templates = Templates(subject.game)
    for seed in subject.seeds:
        last: dict[str, Any] = {}

        def prompted(episode: Episode, turn: Turn, last: dict[str, Any] = last) -> Move:
            to_json(turn.view(), serialize_unknown=True)
            prompt = templates.prompt(turn)
            before, last[turn.seat] = last.get(turn.seat, prompt), prompt
            shortened = subject.live and len(prompt.history) < len(before.history)
            if prompt.rules != before.rules or not (shortened or prompt.history.startswith(before.history)):
                raise CheckFailure(
                    f"the start of {turn.seat}'s prompt changed at step {episode.step}, so it cannot be cached"
                )
            return any_move(episode, turn)

        played(subject.game, seed, prompted)


def _outcome(subject: _GameUnderTest) -> None:
    """The score is a number, and the metrics are the declared ones."""
    if clashing := _RESERVED & subject.game.metrics.keys():
        raise CheckFailure(f"the metric '{min(clashing)}' has the name of one of Moot's own columns")
    for game, seed in subject.runs():
        outcome = played(game, seed, any_move).outcome
        metrics = outcome.metrics()
        if stray := metrics.keys() ^ game.metrics.keys():
            raise CheckFailure(f"'{min(stray)}' is in only one of the game's `metrics` and the outcome's")
        if not all(isfinite(value) for value in (outcome.score, *metrics.values()) if value is not None):
            raise CheckFailure("the score or a metric is not finite. An undefined metric is None")


def _rebuilds(subject: _GameUnderTest) -> None:
    """The reference's commands end the same way when they are run again, as they are to resume or fork."""
    episode = played(subject.game, 0, Episode.reference_move)
    with machines.Host(episode) as host:
        host.run()
    if host.diverged:
        raise CheckFailure(
            f"step {host.diverged[0]} does not. If its output depends on timing, give it `varies=True`:\n"
            f"{episode.moves[host.diverged[0]]}"
        )


def _ledger(subject: _GameUnderTest) -> None:
    """The ledger's charges add up to the shortfall."""
    for seed in _SEEDS:
        episode, ideal = (played(subject.game, seed, choose) for choose in (any_move, Episode.reference_move))
        charged = sum(ledger_of(subject.game, seed, episode.moves, effort=5000).by_part.values())
        if not isclose(charged, shortfall := ideal.outcome.score - episode.outcome.score, abs_tol=1e-7):
            raise CheckFailure(
                f"they add up to {charged:g}, not {shortfall:g}. Put each field that the rules read in a part"
            )
