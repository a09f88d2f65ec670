import pytest
from support.studies import MODEL, write_study

ONE_ROUND = """
game = "sharing"
seeds = 1
params = {{ agents = 2, rounds = 1, pieces = 4 }}
players = {{ all = "reference", agent_1 = "model" }}
[agents.model]
use = "{model}"
settings = {{ {settings} }}
[models."{model}"]
{config}
"""


@pytest.fixture
def one_call(moot, server):
    """Runs a study in which a model makes one move."""

    def run(*answers, model=MODEL, settings="", config="", code=0, extra=()):
        server.queue.extend(answers)
        study = write_study(ONE_ROUND.format(model=model, settings=settings, config=config))
        return moot("run", study, *extra, code=code)

    return run
