from pathlib import Path
from statistics import correlation, fmean

import pytest
from support.pages import HOSTILE, words_in
from support.studies import MODEL, SMALL_SHARING, exported, play_sharing, write_study

from moot.report import study

SMALL = [f"--set=params.{each}" for each in ("agents=3", "rounds=3", "pieces=9", "pieces_per_task=2")]
PAPER = SMALL_SHARING.replace("seeds = 2", "seeds = 5") + (
    '[vary]\nplayers.agent_1 = ["reference", "withholder"]\n[paper]\nsource = "An earlier study."\n'
)


def published(moot, store="study.moot"):
    return {each["name"]: each for each in moot("results", store, "--json").records if each["type"] == "published"}


def test_means_effects_and_correlations_match_the_export(moot):
    tables = """
        [published]
        tasks = { figure = 9, where.players.agent_1 = "withholder" }
        loss = { figure = "-3", metric = "tasks", effect.players.agent_1 = "withholder" }
        share = { figure = "-30%", metric = "tasks", effect.players.agent_1 = "withholder", relative = true }
        gini = { figure = "r = 1", against = "tasks", where.players.agent_1 = ["withholder"] }
    """
    moot("run", write_study(PAPER + tables))
    rows = exported(moot)
    good, bad = ([row for row in rows if row["players.agent_1"] == name] for name in ("reference", "withholder"))
    before, after = (fmean(row["tasks"] for row in side) for side in (good, bad))
    r = correlation([row["tasks"] for row in bad], [row["gini"] for row in bad])
    found = {name: [each["mean"] for each in row["measured"]] for name, row in published(moot).items()}
    wanted = {"tasks": after, "loss": after - before, "share": after / before - 1, "gini": r}
    assert found == {name: [pytest.approx(value)] for name, value in wanted.items()}
    moot("run", "study.toml", "--set", "players.agent_1=reference")
    assert not any(row["measured"] for row in published(moot).values())


def test_a_papers_report_has_the_model_beside_the_published_figures(moot, server, monkeypatch):
    monkeypatch.setattr(study, "_figures", lambda *_: {"conditions": [], "effects": [], "own": []})
    server.respond = play_sharing
    own = ("--set", "seeds=1", "--set", f"players.all={MODEL}", "--set", f"published.baseline.title={HOSTILE}")
    assert "Published: 204.0" in moot("run", "paper-sharing", *SMALL, *own).out
    (baseline,) = published(moot, "paper-sharing.moot")["baseline"]["measured"]
    moot("report", "paper-sharing.moot", "--to", "report.html")
    page = Path("report.html").read_text(encoding="utf-8")
    words = words_in(page, "published")
    assert f"{baseline['mean']:.0%} {MODEL} Gemini-2.5-Pro 78.9%" in words
    assert "Where the set-up differs The command line changed params.agents, params.rounds" in words
    assert "<img" not in page


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("[published.taks]\nfigure = 1", "Did you mean 'tasks'"),
        ("[published.tasks]", "figure"),
        ("[published.tasks]\nfigure = 1\nrelative = true", "relative is for an effect"),
        ("[published.tasks]\nfigure = 1\nagainst = 'ginny'", "Did you mean 'gini'"),
        ("[published.tasks]\nfigure = 1\nwhere.players.agent_1 = ['reference', 'x']", "has no level 'x'"),
    ],
)
def test_a_mistaken_figure_is_refused_before_play(moot, table, message):
    assert message in moot("run", write_study(PAPER + table), code=2).err
