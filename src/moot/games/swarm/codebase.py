"""Generates the modules, and plants the defects. The code is only ever read, never run."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from string import Template
from textwrap import indent

from moot.games.swarm.clauses import STAGES
from moot.games.swarm.params import Params

CHARACTERS_PER_TOKEN = 4

# fmt: off
_FOLDERS = (
    "audit", "billing", "booking", "cargo", "catalogue", "climate", "credit", "depot", "energy", "fleet", "grading",
    "harvest", "lending", "metering", "orders", "parking", "payroll", "postage", "rental", "routing", "sensors",
    "stock", "tickets", "water",
)
_MODULES = (
    "alerts", "batches", "bounds", "digest", "exports", "filters", "history", "intake", "limits", "quotas", "ranking",
    "rollup", "samples", "summary", "trends", "windows",
)
_VERBS = (
    "adjust", "assess", "collect", "condense", "derive", "digest", "extract", "gather", "prepare", "process", "reduce",
    "refine", "review", "screen", "select", "settle",
)
_NOUNS = (
    "amount", "balance", "bid", "charge", "count", "delay", "depth", "fare", "level", "load", "price", "reading",
    "score", "size", "speed", "weight",
)
# fmt: on
_ARGUMENTS = (("rate", "fee"), ("scale", "offset"), ("gain", "bias"), ("factor", "margin"))


def tokens(text: str) -> int:
    """The game's own count of a text, the same for every player."""
    return -(-len(text) // CHARACTERS_PER_TOKEN)


def folder_of(path: str) -> str:
    return path.partition("/")[0]


@dataclass(frozen=True, slots=True)
class Defect:
    kind: str
    lines: range
    """The lines of the step that departs from its sentence."""
    clean: str
    """The function as its docstring describes it."""


@dataclass(frozen=True, slots=True)
class Function:
    name: str
    source: str
    lines: range
    defect: Defect | None


@dataclass(frozen=True, slots=True)
class Module:
    source: str
    functions: tuple[Function, ...]

    def function_at(self, line: int) -> Function | None:
        return next((function for function in self.functions if line in function.lines), None)


@dataclass(frozen=True, slots=True)
class Codebase:
    modules: Mapping[str, Module]
    assigned: tuple[str, ...]
    """The folders that independent agents are given. They are drawn with no regard to their defects."""


@lru_cache(maxsize=32)
def generate(params: Params, key: int) -> Codebase:
    """The code base for a key. It does not depend on the mode, the team or the budget."""
    luck = Random(key)
    folders = luck.sample(_FOLDERS, params.folders)
    paths = [f"{folder}/{name}.py" for folder in folders for name in luck.sample(_MODULES, params.modules)]
    weight = {folder: params.unevenness ** (n / max(1, len(folders) - 1)) for n, folder in enumerate(folders)}
    places = [(path, n) for path in paths for n in range(params.functions)]
    # The first to arrive in an exponential race are a weighted sample without replacement.
    places.sort(key=lambda place: luck.expovariate(weight[folder_of(place[0])]))
    planted = set(places[: max(1, round(params.defect_rate * len(places)))])
    modules = {
        path: _module([(path, n) in planted for n in range(params.functions)], Random(f"{key} {path}"))
        for path in sorted(paths)
    }
    assigned = len(folders) if params.equal_ground else params.assigned_folders
    return Codebase(modules, tuple(luck.sample(folders, assigned)))


def _module(defective: list[bool], luck: Random) -> Module:
    functions: list[Function] = []
    for verb, planted in zip(luck.sample(_VERBS, len(defective)), defective, strict=True):
        functions.append(_function(verb, functions[-1].lines.stop + 1 if functions else 1, planted, luck))
    return Module("\n\n".join(function.source for function in functions), tuple(functions))


def _function(verb: str, first_line: int, planted: bool, luck: Random) -> Function:
    noun, (a, b) = luck.choice(_NOUNS), luck.choice(_ARGUMENTS)
    *optional, results = STAGES
    stages = [optional[n] for n in sorted(luck.sample(range(len(optional)), luck.randint(2, 3)))]
    clauses = [luck.choice(stage) for stage in (*stages, results)]
    sentences, right, wrong = [], [], []
    for clause in clauses:
        words = {"x": noun, "xs": f"{noun}s", "a": a, "b": b, "n": luck.randint(10, 60), "k": luck.randint(2, 5)}
        meant, other = luck.sample(clause.forms, 2)
        sentences.append(Template(meant.sentence).substitute(words))
        right.append(Template(meant.code).substitute(words))
        wrong.append(Template(other.code).substitute(words))

    name = f"{verb}_{noun}s"
    arguments = f", {a}: int, {b}: int" if any("$a" in clause.forms[0].code for clause in clauses) else ""
    head = f"def {name}({noun}s: list[int]{arguments}):\n" + indent('"""' + "\n".join(sentences) + '\n"""\n', "    ")
    source = clean = head + indent("\n".join(right), "    ")
    step, defect = luck.randrange(len(clauses)), None
    if planted:
        source = head + indent("\n".join([*right[:step], wrong[step], *right[step + 1 :]]), "    ")
        start = first_line + head.count("\n") + sum(code.count("\n") + 1 for code in right[:step])
        defect = Defect(clauses[step].kind, range(start, start + wrong[step].count("\n") + 1), clean)
    return Function(name, source, range(first_line, first_line + source.count("\n") + 1), defect)
