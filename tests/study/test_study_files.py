from collections import Counter
from pathlib import Path

import pytest
from support.studies import SMALL_SHARING, exported, write_study

from moot.games.sharing import GAME as SHARING
from moot.study.config.file import read_study
from moot.study.config.grid import make_plan


def plan(text=SMALL_SHARING, sets=(), varies=()):
    return make_plan(read_study(write_study(text), sets, varies))


def ids(*arguments, **options):
    return [row.id for _, row in plan(*arguments, **options).members()]


def params(made, name):
    return [made.setups[condition.setup].params[name] for condition in made.conditions]


def test_conditions_are_crossed_with_factors_and_the_first_is_the_baseline():
    made = plan(
        SMALL_SHARING + '[vary]\nplayers.all = ["silent", "liar"]\n'
        "[conditions.plain]\n[conditions.incentive]\nparams.bonus = 1000"
    )
    assert [c.label for c in made.conditions] == [
        "plain, silent",
        "plain, liar",
        "incentive, silent",
        "incentive, liar",
    ]
    assert params(made, "bonus") == [0, 0, 1000, 1000]


def test_later_wins_and_set_drops_a_factor(capsys):
    text = SMALL_SHARING + "bonus = 1\n[conditions.a]\n[conditions.b]\nparams.bonus = 2\n[vary]\nparams.rounds = [1, 2]"
    assert params(plan(text), "bonus") == [1, 1, 2, 2]
    assert params(plan(text, ["params.bonus=3"]), "bonus") == [3] * 4
    assert params(plan(text, ["params.rounds=7"]), "rounds") == [7, 7]
    assert "params.rounds is set on the command line" in capsys.readouterr().out


def test_a_study_means_the_same_however_it_is_spelled_or_saved():
    clean = ids('game = "sharing"\n[vary]\nparams.bonus = [0, 5]\n[models."a:b-1.5"]\nconcurrency = 2')
    assert ids('\ufeffgame = "sharing"\r\n\r\n[vary]\r\n"params.bonus" = [0, 5]\r\n') == clean
    assert ids('game = "sharing"\nplayers.agent_2 = "reference"\n[vary.params]\nbonus = [0, 5]') == clean
    assert ids('game = "sharing"\nparams.rounds = 20', varies=["params.bonus=0,5"]) == clean
    assert ids('game = "sharing"\n[conditions.x]\n[conditions."v1.2"]\nparams.bonus = 5') == clean


def test_an_id_follows_what_decides_the_episode_and_nothing_else():
    base = SMALL_SHARING + '[players]\nall = "m"\n[agents.m]\nuse = "openai:a-1.5"\nsettings.temperature = 1'
    Path("other.jinja").write_text("Other rules.")
    for same in ("models.openai:a-1.5.concurrency=3", "agents.m.settings.temperature=1.0", "params.bonus=0"):
        assert ids(base, [same]) == ids(base)
    for other in ("agents.m.settings.temperature=0", "agents.m.persona=Be kind", "prompts.rules=other.jinja"):
        assert not set(ids(base, [other])) & set(ids(base))


def test_a_new_game_version_changes_the_ids(monkeypatch):
    before = ids()
    monkeypatch.setattr(SHARING, "version", 2)
    assert not set(ids()) & set(before)


def test_shares_are_dealt_to_seats_by_the_seed():
    (setup,) = plan('game = "sharing"\n[players.all]\nreference = 0.7\n"openai:a-1.5" = 0.3').setups.values()
    deals = [setup.seating.deal(SHARING.of().seats(), seed) for seed in range(5)]
    assert all(Counter(p.use for p in deal.values()) == {"reference": 7, "openai:a-1.5": 3} for deal in deals)
    assert len({str(sorted(deal.items())) for deal in deals}) > 1


def test_varied_settings_of_one_named_player_are_different_teams():
    made = plan(SMALL_SHARING + '[agents.a]\nuse = "idler"', ["players.all=a"], ["agents.a.settings.slip=0,0.5"])
    assert [condition.team for condition in made.conditions] == ["a (slip=0)", "a (slip=0.5)"]


def test_a_games_table_overrides_the_study_and_the_command_line_overrides_both():
    text = 'players.all = "liar"\n[games.sharing]\nparams.rounds = 2\nplayers.all = "silent"'
    assert plan(text).conditions[0].team == "silent"
    assert [c.team for c in plan(text, varies=["players.all=idler,trader"]).conditions] == ["idler", "trader"]


def test_a_table_as_a_level_leaves_the_other_keys_standing():
    for factor in ("params = [{ bonus = 1 }, {}]", "games.sharing = [{ params.bonus = 1 }, {}]"):
        made = plan(f"[games.sharing]\nparams.rounds = 3\n[vary]\n{factor}", ["params.agents=4"])
        assert [params(made, name) for name in ("bonus", "rounds", "agents")] == [[1, 0], [3, 3], [4, 4]]


def test_the_command_line_never_overrides_a_factor_or_a_condition_in_silence(capsys):
    games = "[games.sharing]\n[games.queue]\n"
    made = plan(games + "[vary]\nparams.rounds = [1, 2]", ["games.queue.params.rounds=5"])
    assert params(made, "rounds") == [1, 2, 5]
    assert "no longer varied in queue" in capsys.readouterr().out
    assert params(plan(games + "[vary]\ngames.queue.params.rounds = [1, 2]", ["params.rounds=5"]), "rounds") == [5, 5]
    plan(games + "[conditions.long]\nparams.rounds = 9", varies=["params.rounds=1,2"])
    assert "overrides [conditions.long]" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["gpt-5.1", '"gpt-5.1"'])
def test_names_with_dots_can_be_set_and_one_share_changed(name):
    text = 'game = "sharing"\nplayers.all = { liar = 1, "gpt-5.1" = 1 }\n[agents."gpt-5.1"]\nuse = "idler"'
    (setup,) = plan(text, [f"agents.{name}.settings.slip=0.5", f"players.all.{name}=3"]).setups.values()
    assert [(p.use, p.settings, share) for p, share in setup.seating.shares] == [
        ("idler", {"slip": 0.5}, 0.75),
        ("liar", {}, 0.25),
    ]


@pytest.mark.parametrize(
    "levels", ["liar, {idler=1, silent=1}", "[liar,{idler=1,silent=1}]", '"liar",{idler=1,silent=1},']
)
def test_levels_may_mix_bare_words_and_tables(levels):
    made = plan(varies=[f"players.all={levels}"])
    assert [condition.label for condition in made.conditions] == ["liar", "idler 1 + silent 1"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('game = "sharng"', "Did you mean 'sharing'"),
        ('game = "sharing"\nseed = 3', "Did you mean 'seeds'"),
        ('game = "sharing"\nparams.round = 3', "params.round: unknown key. Did you mean 'rounds'"),
        ('game = "sharing"\nparams.rounds = "many"', "params.rounds: Input should be a valid integer"),
        ('game = "sharing"\nplayers.all = "witholder"', "Did you mean 'withholder'"),
        ('game = "sharing"\nplayers.agent_11 = "liar"', "no seat 'agent_11'"),
        ('game = "sharing"\nplayers.all = ["a", "b"]', "use [vary]"),
        ('game = "sharing"\nplayers.all = "a"\n[agents.a]\nuse = "idler"\nsettings.slips = 1', "Did you mean 'slip'"),
        ('game = "sharing"\nplayers.all = "a"\n[agents.a]\nuse = "x:y"\nsettings.temprature = 1', "'temperature'"),
        ('game = "sharing"\nseeds = 0', "seeds must be"),
        ('game = "sharing"\nseeds = [1, 1]', "twice"),
        ('game = "sharing"\nseeds = 999999999999', "seeds must be"),
        ('game = "sharing"\n[vary]\nparams.bonus = 3', "must list its levels"),
        ('game = "sharing"\n[vary]\nseeds = [1, 2]', "cannot be set here"),
        ('game = "sharing"\n[vary]\nparams.bonus = [1]\n[conditions.a]\nparams.bonus = 2', "in both"),
        ('game = "sharing"\n[models."a:b"]\napi_key = "sk-abcdefghij0123456789"', "Did you mean 'api_key_env'"),
        ('game = "sharing"\n[models."a:b"]\napi_key_env = "sk-abcdefghij0123456789"', "not the key itself"),
        ('game = "sharing"\nprompts.rules = "missing.jinja"', "missing.jinja cannot be read"),
        ('game = "sharing', "study.toml"),
        ('game =\u00a0"sharing"', "Retype the no-break space"),
        ("seeds = 3", "name one game"),
        ('game = "sharing"\nrounds = 3', "is written params.rounds"),
        ('game = "sharing"\nplayers = "liar"', "must be a table, as in [players]"),
        ("games.sharing = 3", "must be a table, as in [games.NAME]"),
        ('game = "sharing"\nparams.rounds = ' + "9" * 5000, "too many digits"),
        ('game = "sharing"\n[agents.idle]\nuse = "idler"\nsetings.slip = 1', "Did you mean 'settings'"),
        ('game = "sharing"\nagents.idle.use = "idler"\nvary.agents.idel.settings.slip = [0, 1]', "mean 'idle'"),
        ('game = "sharing"\n[agents.unseated]\nuse = "x:y"\nsettings.a = "sk-abcdefghij0123456789"', "hold no key"),
        ("[games.sharing]\n[vary]\nparams.bonus = [1]\ngames.sharing.params.bonus = [2]", "varied twice"),
        ("[games.sharing]\n[vary]\nparams.bonus = [1]\n[conditions.a]\ngames.sharing.params.bonus = 2", "in both"),
        ('[games.sharing]\n[games."python:moot.games.sharing:GAME"]', "both named 'sharing'"),
        ('game = "sharing"\n[expect."v1.2"]\nmetric = "score"\nmin = 2\nmax = 1', "min is above max"),
        ("a = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_mistake_gets_one_message_and_no_store(moot, text, message):
    result = moot("run", write_study(text), code=2)
    assert message in result.err
    assert "study.toml" in result.err
    assert "abcdefghij" not in result.err
    assert not Path("study.moot").exists()


@pytest.mark.parametrize("template", ["{{ view.nothing }}", "{{ view.__class__.__init__.__globals__ }}", "{% if"])
def test_a_broken_or_prying_template_is_refused_before_any_call(moot, server, template):
    Path("turn.jinja").write_text(template)
    result = moot("run", write_study(), "--set", "prompts.turn=turn.jinja", "--set", "players.all=openai:x", code=2)
    assert "the prompt 'turn'" in result.err.lower()
    assert not server.received


def test_prompts_can_be_a_factor(moot, server):
    Path("terse.jinja").write_text("Share things.")
    moot("run", write_study(), "--vary", "prompts.rules=default,terse.jinja", "--set", "players.all=openai-chat:x")
    assert Counter(received.prompt.startswith("Share things.") for received in server.received) == {True: 18, False: 18}
    assert {row["prompts.rules"] for row in exported(moot)} == {"default", "terse.jinja"}
