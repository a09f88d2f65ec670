"""The manual's commands and examples are run as a reader would run them."""

import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from support.studies import MODEL, write_study

from moot.study.archive import Archive
from moot.study.config.file import read_study
from moot.study.config.grid import make_plan

ROOT = Path(__file__).parents[1]
TUTORIALS = ("blaming-logs", "python-api", "groups", "asking")
SLOW_TUTORIALS = ("first-study", "own-agents", "writing-a-game")
PRICES = ["--set", f"models.{MODEL}.input_price=1", "--set", f"models.{MODEL}.output_price=1"]


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def stand_in(received):
    fields = received.body["response_format"]["json_schema"]["schema"]["properties"]
    judgement = {"reason": "It was made up.", "agent": "buyer", "step": 6, "quote": "450 GBP", "others": []}
    judgement |= {"finding": "agent error", "summary": "", "certain": True, "kind": "other", "fix": "", "read": []}
    judgement |= {"answer": True}
    return {field: judgement[field] for field in fields if field in judgement}


def as_typed(words):
    """Fills in the placeholders, and shortens what a model would play."""
    if "ID" in words:
        with Archive(Path(words[1])) as archive:
            words[words.index("ID")] = archive.members()[0][1].id
    if words[0] == "run" and any("PROVIDER:MODEL" in word for word in words):
        words += [*PRICES, "--set", "seeds=1", "--set", "params.rounds=2"]
    return [word.replace("PROVIDER:MODEL", MODEL) for word in words]


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        *(f"docs/{name}.md" for name in TUTORIALS),
        *(pytest.param(f"docs/{name}.md", marks=pytest.mark.real) for name in SLOW_TUTORIALS),
    ],
)
def test_the_examples_run(page, moot, server, monkeypatch):
    shutil.copytree(ROOT / "examples", "examples")
    monkeypatch.setattr(sys, "path", list(sys.path))
    server.respond, printed, ran = stand_in, "", 0
    for language, code in blocks(ROOT / page):
        if named := re.match(r"# (\S+\.\w+)\n", code):
            Path(named[1]).write_text(code[named.end() :])
        elif language == "python" and "class PublicGoods" not in code:
            Path("cell.py").write_text(code)
            ran += bool(runpy.run_path("cell.py"))
        elif language == "text":
            assert code.strip(" .\n") in printed
        for program, *words in (shlex.split(line, comments=True) for line in code.splitlines() if language == "sh"):
            assert program in ("moot", "cd", "make")
            if program == "cd":
                monkeypatch.chdir(words[0])
            elif program == "moot":
                printed, ran = moot(*as_typed(words)).out, ran + 1
    assert ran


def test_the_tutorials_game_is_the_example_and_is_short():
    source = (ROOT / "examples/public_goods.py").read_text()
    assert blocks(ROOT / "docs/writing-a-game.md")[0][1] == source
    assert len(source.splitlines()) < 80


def test_the_reference_study_file_is_valid():
    assert len(make_plan(read_study(write_study(blocks(ROOT / "docs/study-file.md")[0][1]))).conditions) == 12


def test_the_commands_page_is_current():
    script = runpy.run_path(str(ROOT / "scripts/write_commands.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"](), "run scripts/write_commands.py"


def test_links_within_the_manual_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            linked = page.parent / target if target else page
            assert linked.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], (
                    page.name
                )
