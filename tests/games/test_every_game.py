"""What must hold of all games' studies. `moot check` covers the games themselves."""

import pytest

from moot import games
from moot.study.config.file import read_study
from moot.study.config.grid import make_plan


@pytest.mark.parametrize("name", games.shipped_studies())
def test_shipped_studies_take_any_model(name):
    make_plan(read_study(name))  # Only as it stands are the levels that its published figures name checked.
    plan = make_plan(read_study(name, ["players.all=openai:any"]))
    assert any(setup.models == ["openai:any"] for setup in plan.setups.values())
