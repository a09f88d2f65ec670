"""`choose` prints defects that the exercise can show, and `apply` makes the seats' copy with those on its input."""

import ast
import compileall
import json
import py_compile
import random
import re
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from trial import CODE, planted  # type: ignore[import-not-found]

WITHHELD = ("__pycache__", ".*", "*.pyc", "*.orig", "*~", "test", "tests", "test_*.py", "*_test.py", "conftest.py")
TRIES_A_DEFECT = 25
MOST_CHANGED = 0.1
"""A defect that changes more of the exercise's lines of output is too plain."""
SWAPS: dict[type, tuple[str, str, str]] = {
    ast.Lt: ("boundary", "<", "<="),
    ast.LtE: ("boundary", "<=", "<"),
    ast.Gt: ("boundary", ">", ">="),
    ast.GtE: ("boundary", ">=", ">"),
    ast.Eq: ("negation", "==", "!="),
    ast.NotEq: ("negation", "!=", "=="),
    ast.In: ("negation", "in", "not in"),
    ast.NotIn: ("negation", "not in", "in"),
    ast.And: ("logic", "and", "or"),
    ast.Or: ("logic", "or", "and"),
    ast.Add: ("operator", "+", "-"),
    ast.Sub: ("operator", "-", "+"),
}

Edit = tuple[int, int, int, str, str, str]
"""Its line, the columns that it lies between, its kind, and the old and the new text."""


def operators(node: ast.AST) -> list[tuple[tuple[ast.expr, ast.expr], ast.AST]]:
    """Each with the operands on its two sides."""
    match node:
        case ast.Compare():
            return list(zip(pairwise([node.left, *node.comparators]), node.ops, strict=True))
        case ast.BoolOp():
            return [(sides, node.op) for sides in pairwise(node.values)]
        case ast.BinOp():
            return [((node.left, node.right), node.op)]
    return []


def first_word(node: ast.AST) -> tuple[str, str, str] | None:
    """A swap of the word that the node starts with."""
    match node:
        case ast.UnaryOp(op=ast.Not()):
            return "negation", "not ", ""
        case ast.Constant(value=bool(flag)):
            return "flag", str(flag), str(not flag)
        case ast.Constant(value=int(number)):
            return "off by one", str(number), str(number + 1)
        case ast.Break():
            return "early exit", "break", "continue"
        case ast.Continue():
            return "early exit", "continue", "break"
    return None


def edits(node: Any) -> Iterator[Edit]:
    for (left, right), operator in operators(node):
        if left.end_lineno == right.lineno and type(operator) in SWAPS:
            yield right.lineno, left.end_col_offset or 0, right.col_offset, *SWAPS[type(operator)]
    if swap := first_word(node):
        yield node.lineno, node.col_offset, node.col_offset + len(swap[1]), *swap


def in_functions(node: ast.AST, function: int = 0) -> Iterator[tuple[int, ast.AST]]:
    """Each node of a function's body, with the line on which the function starts."""
    if function:
        yield function, node
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        for statement in node.body:
            yield from in_functions(statement, node.lineno)
    elif not isinstance(node, ast.JoinedStr):  # Before Python 3.12, places within one are wrong.
        for child in ast.iter_child_nodes(node):
            yield from in_functions(child, function)


def candidates(name: str, source: bytes, reached: set[tuple[str, int]]) -> Iterator[dict[str, Any]]:
    lines = source.splitlines()
    for function, node in in_functions(ast.parse(source)):
        for number, start, end, kind, old, new in edits(node):
            line = lines[number - 1]
            if (name, number) in reached and line.isascii() and old.encode() in line[start:end]:
                now = line[:start] + line[start:end].replace(old.encode(), new.encode(), 1) + line[end:]
                place = {"file": name, "line": number, "function": function}
                yield place | {"kind": kind, "was": line.decode().strip(), "now": now.decode().strip()}


def exercised(**request: Any) -> tuple[int, Counter[bytes]]:
    script = Path("/srv/exercise.py").read_text(encoding="utf-8-sig")
    Path("/tmp/request").write_text(json.dumps({"script": script, **request}))
    done = subprocess.run([sys.executable, "-s", "/srv/trial.py", "/tmp/request"], capture_output=True)
    if "coverage" in request and done.returncode:
        sys.exit(f"the exercise fails on the clean code: {(done.stdout + done.stderr)[-500:].decode(errors='replace')}")
    return done.returncode, Counter(done.stdout.splitlines())


def sources(packages: list[str]) -> dict[str, bytes]:
    for package in packages:
        if not Path(CODE, package).is_dir():
            sys.exit(f"{package} is not a folder")
    paths = [path.relative_to(CODE) for package in packages for path in sorted(Path(CODE, package).rglob("*.py"))]
    shown = [path for path in paths if not any(Path(part).match(each) for part in path.parts[1:] for each in WITHHELD)]
    plain = [path for path in shown if re.fullmatch(r"[\w./-]+", str(path)) and not Path(CODE, path).is_symlink()]
    return {str(path): Path(CODE, path).read_bytes() for path in plain}


def choose(packages: list[str], wanted: int, seed: int) -> None:
    files = sources(packages)
    compileall.compile_dir(CODE, quiet=2, force=True, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
    clean = exercised(coverage="/tmp/reached")
    if exercised() != clean:
        sys.exit("the exercise must print the same each time, and take under 5 seconds")
    reached = {(name, line) for name, line in json.loads(Path("/tmp/reached").read_text())}
    run = {name for name, _ in reached}
    possible = [each for name, text in files.items() if name in run for each in candidates(name, text, reached)]
    random.Random(seed).shuffle(possible)
    chosen: dict[tuple[str, int], dict[str, Any]] = {}
    for defect in possible[: TRIES_A_DEFECT * wanted]:
        if len(chosen) < wanted and (function := (defect["file"], defect.pop("function"))) not in chosen:
            status, output = shown = exercised(defect=defect)
            changed = (clean[1] - output).total()
            if shown != clean and status >= 0 and changed <= max(2, MOST_CHANGED * clean[1].total()):
                chosen[function] = defect
    if len(chosen) < wanted:
        sys.exit(f"the exercise shows only {len(chosen)} defects, not {wanted}. Widen it, or lower params.defects")
    lengths = {name: len(text.splitlines()) for name, text in files.items() if text}
    print(json.dumps({"files": lengths, "defects": list(chosen.values())}))


def apply(packages: list[str], defects: list[dict[str, Any]]) -> None:
    for package in packages:
        ignore = shutil.ignore_patterns(*WITHHELD)
        shutil.copytree(Path(CODE, package), Path("/srv/planted", package), symlinks=True, ignore=ignore)
    for defect in defects:
        path = Path("/srv/planted", defect["file"])
        path.chmod(0o644)
        path.write_bytes(planted(path.read_bytes(), defect))


if __name__ == "__main__":
    verbs: dict[str, Any] = {"choose": choose, "apply": apply}
    verbs[sys.argv[1]](**json.load(sys.stdin))
