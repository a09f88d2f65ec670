"""A store of every game, as release 1 wrote it, still resumes, reports, blames and forks."""

import shutil
from pathlib import Path

import pytest
from support.studies import exported

from moot import games, open_store
from moot.engine import Episode, Templates
from moot.store import Database, Episodes
from moot.study.archive import Archive

RELEASED = Path(__file__).parent / "1/games"
STORE = "study.moot"


@pytest.fixture(autouse=True)
def _copied():
    for file in RELEASED.glob("study.*"):
        shutil.copy(file, ".")


def test_its_study_file_resumes_with_no_new_call(moot, server):
    before = exported(moot)
    moot("run", "study.toml")
    assert not server.received
    assert exported(moot) == before
    assert len({row["game"] for row in before}) == 11


def test_each_seat_is_shown_what_it_was_shown_then():
    with Archive(Path(STORE)) as archive:
        for _, row in archive.members():
            game, sent = archive.game(row), {call.step: call.messages for call in archive.calls(row)}
            templates = Templates(game, archive.setup(row).prompts)
            for recorded, turn, _ in Episode(game, row.seed).follow(archive.episodes.steps(row.id)):
                if recorded.step in sent:
                    prompt, (system, user, *_) = templates.prompt(turn), sent.pop(recorded.step)
                    assert prompt.rules in system["content"], game.name
                    assert prompt.history in user["content"] and prompt.now in user["content"], game.name
            assert not sent


@pytest.mark.real
@pytest.mark.parametrize("raised", [0, 1])
def test_every_episode_blames_and_forks_even_once_its_game_has_a_new_version(moot, server, monkeypatch, raised):
    store, rows = open_store(STORE), exported(moot)
    if raised:
        with Database(Path(STORE)) as database:
            then = {row.id: row.result["score"] for _, row in Episodes(database).members()}
        # Only an episode whose score is as it was can be told to have kept its rules.
        rows = [row for row in rows if row["score"] == then[row["episode"]]]
        assert len(rows) > 11
        for name in games.built_in():
            monkeypatch.setattr(games.find(name), "version", games.find(name).version + 1)
    for row in rows:
        ledger = store.ledgers(row["episode"]).episodes[0].ledger
        assert ledger.shortfall == pytest.approx(row["reference_score"] - row["score"]), row["game"]
        if not row["calls"]:
            same = store.steps(row["episode"])["move"][-1]
            assert store.fork(row["episode"], row["steps"] - 1, move=same)["score"] == pytest.approx(row["score"])
