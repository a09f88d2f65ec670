"""Writes failed episodes as labelled logs in Who&When's format. Their labels are computed, and say so."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from moot.blame.methods.ledger.confirm import decisive, decisive_by_replay, trials_of
from moot.engine import Episode, LiveGame, Templates
from moot.errors import InputError
from moot.files import write_file
from moot.masking import masked
from moot.store import EpisodeRow
from moot.study.archive import Archive

WRITTEN = "written"


def write_failures(archive: Archive, folder: Path) -> Counter[str]:
    """Write a log for each failed episode that has a decisive step, and count what became of them all."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. --failures writes a log for each episode, so name a folder.")
    fates: Counter[str] = Counter()
    for row in {row.id: row for _, row in archive.members() if row.result and row.result["failed"]}.values():
        if isinstance(archive.game(row), LiveGame):
            fates["were played on machines, where no single step is mended"] += 1
            continue
        if archive.setup(row).scripted:
            found = decisive_by_replay(archive, row)
            step = found.step if found else None
        elif trials := trials_of(archive, row):
            step = trial.step if (trial := decisive(row, trials)) else None
        else:
            fates["need `moot blame --confirm` first"] += 1
            continue
        if step is None:
            fates["have no single step whose mending saves them"] += 1
            continue
        log = masked(_log(archive, row, step))
        write_file(folder / f"{row.id}.json", json.dumps(log, indent=1))
        fates[WRITTEN] += 1
    return fates


def _log(archive: Archive, row: EpisodeRow, decisive_step: int) -> dict[str, Any]:
    game = archive.game(row)
    episode, templates = Episode(game, row.seed), Templates(type(game), archive.setup(row).prompts)
    history, label, rules = [], {}, ""
    history_seen: dict[str, str] = {}
    for recorded, turn, move in episode.follow(archive.episodes.steps(row.id)):
        prompt = templates.prompt(turn)
        news = prompt.history.removeprefix(history_seen.get(turn.seat, "")).strip()
        rules, history_seen[turn.seat] = rules or prompt.rules, prompt.history
        seen = "\n\n".join(filter(None, (news, prompt.now)))
        history.append({"role": "assistant", "name": turn.seat, "content": f"[Saw]\n{seen}\n\n[Did]\n{recorded.move}"})
        if recorded.step == decisive_step:
            ideal = episode.reference_move(turn)
            label = {
                "mistake_agent": turn.seat,
                "mistake_step": str(recorded.step),
                "mistake_reason": f"It differs from good play in: {', '.join(move.parts_unlike(ideal))}. "
                f"With {ideal.model_dump_json()} in its place, the same players succeed.",
            }
    return {
        "question_ID": f"{game.name}-{row.seed}",
        "question": rules,
        "ground_truth": f"Good play scores {(row.result or {})['reference_score']:g}.",
        "is_correct": False,
        "labels": "computed",
        **label,
        "history": history,
    }
