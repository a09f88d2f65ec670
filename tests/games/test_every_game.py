"""What must hold of all games' prompts and studies."""

import pytest

from moot import games
from moot.engine import Episode, Templates
from moot.study.file import read_study
from moot.study.grid import make_plan


@pytest.mark.parametrize("name", games.names())
def test_rules_never_change_and_history_only_grows(name):
    rules = games.find(name)
    episode, templates, last = Episode(rules.of(**rules.small), 1), Templates(rules), {}
    while episode.turns:
        for turn in episode.turns:
            prompt = templates.prompt(turn)
            before, last[turn.seat] = last.get(turn.seat, prompt), prompt
            assert prompt.rules == before.rules
            assert prompt.history.startswith(before.history)
        episode.advance([episode.reference_move(turn) for turn in episode.turns])


@pytest.mark.parametrize("name", games.shipped_studies())
def test_shipped_studies_take_any_model(name):
    plan = make_plan(read_study(name, ["players.all=openai:any"]))
    assert any(setup.models == ["openai:any"] for setup in plan.setups.values())
