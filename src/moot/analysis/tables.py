"""A store's episodes as tables: a row an episode."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from moot.analysis.labels.state import labellers_in_use
from moot.measures.frames import StudyData, frame_of
from moot.measures.metric import Metric, Tables
from moot.store import EpisodeRow, Usage
from moot.store.labels import Labels
from moot.study.archive import Archive
from moot.study.config.plan import CONDITION, Condition, StudyPlan, digest, level_text

FAULTS = ("invalid", "truncated", "refused")


def episode_table(archive: Archive) -> pl.DataFrame:
    """The study's episodes and their forks, finished or not, as `moot export` writes them."""
    usage = archive.journal.usage("subject", "move")
    members, labelled = archive.members(), _labelled(archive)
    condition_of = {row.id: condition for condition, row in reversed(members)}
    for fork in archive.episodes.forks():
        if fork.parent in condition_of:
            condition_of[fork.id] = condition_of[fork.parent]
            members.append((condition_of[fork.id], fork))
    # A factor's column holds one type: its levels as they are where they agree, else as text.
    factors = {name: levels for facts in archive.plan.games.values() for name, levels in facts.factors.items()}
    as_text = {name for name, levels in factors.items() if not _one_plain_type(levels)}
    rows = []
    for condition, row in members:
        levels = {name: level_text(v) if name in as_text else _plain(v) for name, v in condition.levels.items()}
        identity = {"episode": row.id, "game": condition.game, "seed": row.seed, "repeat": row.repeat}
        place = {"parent": row.parent, "status": row.status, CONDITION: condition.name, "label": condition.label}
        used = usage.get(row.id, Usage())
        measures = _measures(archive, condition, row) | labelled.get(row.id, {})
        rows.append(identity | place | levels | measures | _costs(archive, row, used))
    overrides = {"parent": pl.String, "error": pl.String, "cost": pl.Float64}
    return pl.DataFrame(rows, infer_schema_length=None, schema_overrides=overrides)


def evidence_of(archive: Archive, game: str) -> StudyData:
    """One game's complete episodes, for its own findings and figures."""
    plan, labelled = archive.plan, _labelled(archive)
    names = _team_names([condition for condition in plan.conditions if condition.game == game], plan)

    def rows() -> Iterator[dict[str, Any]]:
        for condition, row in archive.each_member():
            if condition.game != game or not row.result:
                continue
            setup = plan.setups[condition.setup]
            ratings = [plan.models[model].rating for model in setup.models if model in plan.models]
            params = {f"params.{name}": _plain(value) for name, value in setup.params.items()}
            yield (
                {"episode": row.id, "seed": row.seed, "label": condition.label}
                | {
                    "team": names.get(condition.team, condition.team),
                    "scripted": setup.scripted,
                    "prompts": condition.wording,
                    "rating": ratings[0] if len(setup.models) == len(ratings) == 1 else None,
                }
                | params
                | _measures(archive, condition, row)
                | labelled.get(row.id, {})
            )

    metrics = metrics_of(archive, game)
    frame = frame_of(rows(), dict.fromkeys((*metrics, "rating"), pl.Float64))
    labels = Labels(archive.database)
    labellers = labellers_in_use(archive, game)

    def tables_of(episode: str) -> Tables:
        extra = {name: rows for each in labellers for name, rows in labels.tables(each, episode).items()}
        return {**archive.episodes.tables(episode), **extra}

    return StudyData(frame, metrics, tables_of)


def _team_names(conditions: Sequence[Condition], plan: StudyPlan) -> dict[str, str]:
    """Where the named conditions differ only in who plays, each team goes by its condition's name."""
    pairs = {(each.team, each.levels.get(CONDITION)) for each in conditions}
    settings = {(digest(plan.setups[each.setup].params), each.wording, each.team) for each in conditions}
    alike = len(settings) == len({each[:2] for each in settings}) * len(pairs)
    one_each = len(pairs) == len(dict(pairs)) == len({name for _, name in pairs}) > 1
    return {team: str(name) for team, name in pairs} if alike and one_each else {}


def metrics_of(archive: Archive, game: str) -> dict[str, Metric]:
    facts = archive.plan.games[game]
    return {
        "score": facts.score,
        "reference_score": Metric("The reference's score"),
        "failed": Metric("Failed", "event"),
        **facts.metrics,
        **facts.labelled_metrics,
    }


def _measures(archive: Archive, condition: Condition, row: EpisodeRow) -> dict[str, Any]:
    facts, result = archive.plan.games[condition.game], row.result or {}
    measured: Mapping[str, Any] = result.get("metrics", {})
    return {
        **dict.fromkeys([*facts.metrics, *facts.labelled_metrics]),
        **{name: _plain(value) for name, value in measured.items()},
        "score": result.get("score"),
        "reference_score": result.get("reference_score"),
        "failed": int(result["failed"]) if result else None,
    }


def _labelled(archive: Archive) -> dict[str, dict[str, Any]]:
    """The model-labelled metrics of each episode that has them, and whose labels they come from."""
    labels, found = Labels(archive.database), defaultdict[str, dict[str, Any]](dict)
    for game in archive.plan.games:
        labellers = labellers_in_use(archive, game)
        by = "; ".join(map(str, labellers))
        for labeller in labellers:
            for episode, metrics in labels.metrics(labeller).items():
                found[episode] |= {**metrics, "labelled_by": by}
    return found


def fault_counts(archive: Archive, row: EpisodeRow) -> tuple[int, dict[str, int]]:
    """The episode's steps so far, and how many had each kind of fault."""
    if row.result:
        return row.result.get("moves", row.result["steps"]), {
            fault: row.result["faults"].get(fault, 0) for fault in FAULTS
        }
    faults = [step.fault for step in archive.episodes.steps(row.id)] if row.status == "unfinished" else []
    return len(faults), {fault: faults.count(fault) for fault in FAULTS}  # type: ignore[arg-type]


def _costs(archive: Archive, row: EpisodeRow, usage: Usage) -> dict[str, Any]:
    steps, faults = fault_counts(archive, row)
    return {
        "steps": steps,
        "invalid_moves": sum(faults.values()),
        "truncated_moves": faults["truncated"],
        "refused_moves": faults["refused"],
        "calls": usage.calls,
        "input_tokens": usage.input_tokens,
        "output_tokens": usage.output_tokens,
        "cached_tokens": usage.cached_tokens,
        "cost": usage.cost,
        "error": row.error,
    }


def _one_plain_type(levels: list[Any]) -> bool:
    types = set(map(type, levels))
    return types <= {int, float} or types in ({str}, {bool})


def _plain(value: Any) -> Any:
    if isinstance(value, int) and abs(value) >= 2**63:
        return float(str(value))  # No column holds such a whole number.
    return level_text(value) if isinstance(value, list | dict) else value
