"""`moot check` plays a game's `small` set-up. These are the set-ups without hints that it would otherwise miss."""

import pytest

from moot import games
from moot.check.checks import check_game


@pytest.mark.real
@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("hidden_profile", {"shared_facts": 3}),
        ("scouts", {}),
        ("conformity", {"board": True}),
        ("conformity", {"task": "dilemma", "rounds": 3, "announce_end": True}),
        ("community", {}),
    ],
)
def test_the_set_up_passes_every_check(name, params, monkeypatch):
    rules = games.find(name)
    monkeypatch.setattr(rules, "small", {**rules.small, "hints": False, **params})
    assert [result for result in check_game(name) if result.problem] == []
