"""Programs on real frameworks, each in an environment of its own, are recorded, replayed and proven."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import desk

import moot

pytestmark = pytest.mark.real
ROOT = Path(__file__).parents[2]
NO_TELEMETRY = {
    **dict.fromkeys(("CREWAI_DISABLE_TELEMETRY", "CREWAI_DISABLE_VERSION_CHECK", "OTEL_SDK_DISABLED"), "true"),
    **dict.fromkeys(("CREWAI_TRACING_ENABLED", "LANGSMITH_TRACING"), "false"),
    **dict.fromkeys(("OPENAI_AGENTS_DISABLE_TRACING", "DO_NOT_TRACK"), "1"),
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
}
# Each proof starts its program about a dozen times, so only these run unless MOOT_ALL_FRAMEWORKS is set.
ALWAYS = ("with_langgraph.py", "with_agents_sdk.py stream", "with_pydantic_ai.py anthropic:claude-haiku-4-5 stream")
OTHERS = (
    *("with_agents_sdk.py", "with_autogen.py", "with_crewai.py", "with_node.mjs"),
    *("with_pydantic_ai.py anthropic:claude-haiku-4-5", "with_pydantic_ai.py google:gemini-2.5-flash"),
    "with_pydantic_ai.py google:gemini-2.5-flash stream",
)
ON_REQUEST = pytest.mark.skipif(not os.environ.get("MOOT_ALL_FRAMEWORKS"), reason="set MOOT_ALL_FRAMEWORKS=1")


def interpreter_for(script):
    if script.endswith(".mjs"):
        subprocess.run(["npm", "install", "--silent", "--no-audit", "--no-fund", "--prefix", ".", "openai"], check=True)
        return "node"
    uv, source = shutil.which("uv", path=ROOT / ".tools/bin") or "uv", ROOT / "tests/recording/programs" / script
    subprocess.run([uv, "sync", "--quiet", "--python", sys.executable, "--script", source], check=True)
    return subprocess.check_output([uv, "python", "find", "--script", source], text=True).strip()


@pytest.mark.parametrize("program", [*ALWAYS, *(pytest.param(each, marks=ON_REQUEST) for each in OTHERS)])
def test_it_records_replays_and_has_its_fault_proven(program, server, monkeypatch, tmp_path):
    shutil.copytree(ROOT / "tests/recording/programs", ".", dirs_exist_ok=True)
    command = [interpreter_for(program.split()[0]), *program.split()]
    addresses = dict.fromkeys(("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"), server.url.removesuffix("/v1"))
    keys = dict.fromkeys(("ANTHROPIC_API_KEY", "GOOGLE_API_KEY"), "test-key")
    for name, value in (NO_TELEMETRY | addresses | keys | {"XDG_DATA_HOME": str(tmp_path / "state")}).items():
        monkeypatch.setenv(name, value)
    server.respond = desk.respond

    check = shlex.join([sys.executable, "shop.py"])
    (run,) = moot.record(command, out="app.moot", check=check, reset="rm -rf data")
    assert (run.ending.exit_code, run.ending.check_code) == (0, 1)
    steps = run.trace.steps
    assert {"orders", "refunds"} <= {step.agent for step in steps}
    paired = {call.name: steps[index].text for index, (_, call) in run.trace.answered_calls().items()}
    assert "total 357.5" in paired["lookup_order"] and paired["issue_refund"] == "Paid."

    calls = len(server.received)
    (replay,) = moot.replay("app.moot", trust=True, strict=True)
    assert replay.as_recorded, replay
    assert len(server.received) == calls == run.calls

    (proof,) = moot.prove("app.moot", mender=desk.mend, trust=True)
    planted = next(step for step in steps if desk.WRONG in step.text)
    assert (proof.proven, proof.agent, proof.step) == (True, "orders", planted.index), proof
    assert proof.calls == len(server.received) - calls
