"""Crosses a study's conditions and factors into a plan."""

import platform
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from itertools import product
from math import prod
from typing import Annotated, Any

from pydantic import BaseModel, Field, StrictInt

from moot import games, plugins
from moot.engine import Game
from moot.errors import InputError, suggest
from moot.masking import mask_secrets
from moot.models import ModelConfig
from moot.study.config import keys
from moot.study.config.expectations import expectations_of
from moot.study.config.file import StudyFile
from moot.study.config.keys import Key, Settings
from moot.study.config.plan import CONDITION, Condition, GameFacts, Setup, StudyPlan, level_text
from moot.study.config.published import paper_of
from moot.study.config.questions import with_questions
from moot.study.config.setups import SetupSettings, at, make_setup
from moot.study.config.teams import team_name

MOST_CONDITIONS = 10_000
MOST_EPISODES = 5_000_000


class _Size(BaseModel):
    seeds: list[Annotated[StrictInt, Field(ge=0, lt=2**63)]] = Field(min_length=1)
    repeats: StrictInt = Field(ge=1)


def make_plan(file: StudyFile) -> StudyPlan:
    """The plan, or an error that names the study, the key and the fix."""
    with at(str(file.path) if file.path not in games.shipped_studies().values() else file.name):
        plugins.look_in(file.path.parent)
        sources = _game_names(file)
        size = _size(file, len(sources))
        facts: dict[str, GameFacts] = {}
        conditions = []
        setups: dict[str, Setup] = {}
        for source in sources:
            rules = games.find(source)
            if rules.name in facts:
                raise InputError(f"{facts[rules.name].source} and {source} are both named '{rules.name}'. Rename one.")
            factors = _factors(file, source)
            facts[rules.name] = GameFacts.of(source, rules, {keys.dotted(key): each for key, each in factors.items()})
            cells = list(_cells(file, source, rules, factors))
            conditions += _tell_teams_apart(cells)
            setups |= {setup.id: setup for _, setup in cells}
        facts = with_questions(file.table("questions") or {}, facts)
        return StudyPlan(
            name=file.name,
            text=mask_secrets(file.text),
            overrides=[mask_secrets(override) for override in file.overrides],
            seeds=size.seeds,
            repeats=size.repeats,
            games=facts,
            conditions=conditions,
            setups=setups,
            expectations=expectations_of(file.table("expect") or {}, facts),
            paper=paper_of(file, facts),
            checkup=_is_checkup(file),
            agents=file.table("agents") or {},
            models=_models(file.table("models") or {}),
            versions={"python": platform.python_version()} | {n: version(n) for n in ("moot", "pydantic-ai-slim")},
        )


def _is_checkup(file: StudyFile) -> bool:
    if not isinstance(wanted := file.table("checkup"), bool | None):
        raise InputError("checkup must be true or false.")
    return bool(wanted)


def _game_names(file: StudyFile) -> list[str]:
    one, several = file.table("game"), file.table("games")
    if isinstance(one, str) and not several:
        names = [one]
    elif one is None and isinstance(several, dict) and several:
        names = list(several)
    else:
        raise InputError('name one game, as in game = "sharing", or several, as [games.NAME] tables.')
    for key in [*file.factors, *(key for settings in file.conditions.values() for key in settings)]:
        if key[0] == "games" and (game := keys.dotted(key[1:2])) not in names:
            raise InputError(f"{keys.dotted(key)} is about a game that is not in the study. {suggest(game, names)}")
    return names


def _size(file: StudyFile, game_count: int) -> _Size:
    seeds, repeats = (
        default if (given := file.table(key)) is None else given for key, default in (("seeds", 5), ("repeats", 1))
    )
    if type(seeds) is int and 1 <= seeds <= MOST_EPISODES:
        seeds = list(range(seeds))
    elif not isinstance(seeds, list):
        raise InputError(f"seeds must be a count from 1 to {MOST_EPISODES:,}, or a list of whole numbers.")
    with at("", _Size):
        size = _Size(seeds=seeds, repeats=repeats)
    if len(set(size.seeds)) < len(size.seeds):
        raise InputError("seeds lists a seed twice. To play each seed again, set repeats.")
    cells = game_count * max(1, len(file.conditions)) * prod(map(len, file.factors.values()))
    episodes = cells * len(size.seeds) * size.repeats
    if cells > MOST_CONDITIONS or episodes > MOST_EPISODES:
        raise InputError(
            f"{cells:,} conditions and {episodes:,} episodes pass the limits of {MOST_CONDITIONS:,} and "
            f"{MOST_EPISODES:,}. Split the study."
        )
    return size


def _factors(file: StudyFile, source: str) -> dict[Key, list[Any]]:
    named = {(CONDITION,): list(file.conditions)} if file.conditions else {}
    return named | {
        key: levels
        for key, levels in file.factors.items()
        if (key[0] != "games" or key[1] == source) and (source, key) not in file.unvaried
    }


def _for_game(layer: Settings, source: str) -> Settings:
    """A layer as one game sees it: the settings for all games, then its own."""
    shared = {key: value for key, value in layer.items() if key[0] in SetupSettings.model_fields}
    return shared | keys.under(layer, "games", source)


def _cells(
    file: StudyFile, source: str, rules: type[Game[Any]], factors: Mapping[Key, list[Any]]
) -> Iterator[tuple[Condition, Setup]]:
    for combination in product(*factors.values()):
        varied = dict(zip(factors, combination, strict=True))
        levels = {keys.dotted(key): level for key, level in varied.items()}
        name = varied.pop((CONDITION,), None)
        chosen = [keys.spread(key, level) for key, level in varied.items()]
        merged: Settings = {}
        for layer in (file.base, file.conditions.get(name, {}), *chosen, file.fixed):
            own = _for_game(layer, source)
            merged = {key: value for key, value in merged.items() if key not in own} | own
        with at("", SetupSettings):
            settings = SetupSettings(**keys.nest(merged))
        setup = make_setup(source, rules, settings, file.path.parent)
        team = team_name(settings.players, rules.of(**settings.params))
        label = ", ".join(_level_words(factor, level, levels) for factor, level in levels.items()) or team
        wording = ", ".join(f for f in settings.prompts.values() if f != "default") or "default"
        condition = Condition(
            game=rules.name,
            name=name or label,
            label=label,
            levels=levels,
            team=team,
            wording=wording,
            setup=setup.id,
        )
        yield condition, setup


def _level_words(factor: str, level: Any, levels: Mapping[str, Any]) -> str:
    if factor in (CONDITION, "players.all"):
        return level_text(level)
    last = factor.rpartition(".")[2]
    is_clear = sum(other.rpartition(".")[2] == last for other in levels) == 1
    return f"{last if is_clear else factor}={level_text(level)}"


def _tell_teams_apart(cells: list[tuple[Condition, Setup]]) -> list[Condition]:
    """Where a named player's settings vary, its team's name alone would pool different teams."""
    seatings: dict[str, list[str]] = defaultdict(list)
    for condition, setup in cells:
        if (seating := setup.seating.model_dump_json()) not in seatings[condition.team]:
            seatings[condition.team].append(seating)
    first_labels: dict[str, str] = {}
    told = []
    for condition, setup in cells:
        if len(seatings[condition.team]) > 1:
            own = {f: level for f, level in condition.levels.items() if "agents." in f or f == CONDITION}
            words = ", ".join(_level_words(factor, level, own) for factor, level in own.items())
            words = first_labels.setdefault(setup.seating.model_dump_json(), words)
            condition = condition.model_copy(update={"team": f"{condition.team} ({words})"})
        told.append(condition)
    return told


def model_configs(known: Mapping[str, ModelConfig], sets: Sequence[str]) -> dict[str, ModelConfig]:
    """The `[models]` tables with a command line's `--set models.NAME.KEY=VALUE` laid over them."""
    settings: Settings = {
        (name, key): value for name, config in known.items() for key, value in config.model_dump().items()
    }
    for assignment in sets:
        key, value = keys.parse_assignment("--set", assignment)
        if key[0] != "models" or len(key) != 3:
            raise InputError(f"--set {keys.dotted(key)}: here it takes only models.NAME.KEY=VALUE.")
        settings[key[1:]] = keys.parse_value(value)
    return _models(keys.nest(settings))


def _models(tables: Mapping[str, Any]) -> dict[str, ModelConfig]:
    configs = {}
    for name, table in tables.items():
        with at(f'models."{name}"', ModelConfig):
            configs[name] = ModelConfig.model_validate(table)
    return configs
