"""Other people's logs, which cannot be shipped with Moot."""

import csv
from itertools import groupby
from pathlib import Path

import pytest
from support.logs import said

from moot.errors import InputError
from moot.readers import log_files, read, read_labelled

SHARED = Path(__file__).parents[3] / "shared"
pytestmark = pytest.mark.skipif(not (SHARED / "logs").is_dir(), reason="the real logs are not beside the checkout")

SPEAKERS = {
    "atif/v17_embedded_subagents.json": "orchestrator researcher orchestrator",
    "autogen/history-wile_e_coyote_1.json": "TriageAgent IssuesAndRepairsAgent",
    "autogen/team_state.json": "triage pricing",
    "claude-code/nested_subagents/transcript.jsonl": "assistant general-purpose fork general-purpose assistant",
    "crewai/log_2024-04.txt": "AI LLMs Senior Data Researcher AI LLMs Reporting Analyst",
    "langfuse/langgraph-python-2025-08-22.trace.json": "assistant",
    "langfuse/openai-agents-2025-09-30.trace.json": "Hello world",
    "langsmith/trace_albums_tracks.jsonl": "assistant",
    "openai-agents/trace_responses_api.jsonl": "triage pricing",
    "openinference/openai_agents_openinference_live_spans.json": "coordinator math_specialist coordinator",
    "otel-genai/openai_agents_genai_live_spans.json": (
        "coordinator research_specialist coordinator math_specialist coordinator"
    ),
    "otel-genai/otel-traces.jsonl": "QA+Search",
}


def test_every_indexed_text_survives_and_the_damaged_file_is_explained():
    logs = SHARED / "logs"
    for row in csv.DictReader((logs / "INDEX.tsv").read_text().splitlines(), delimiter="\t"):
        path = logs / row["file"]
        if "malformed" in path.name:
            with pytest.raises(InputError, match="line 71: not valid JSON"):
                list(read(path))
        else:
            assert any(row["must_survive"] in text for trace in read(path) for _, text in said(trace)), path


@pytest.mark.parametrize(("name", "speakers"), SPEAKERS.items())
def test_speakers_come_in_order(name, speakers):
    steps = next(read(SHARED / "logs" / name)).steps
    turns = groupby(step.agent for step in steps if step.kind in ("message", "tool_call"))
    assert " ".join(agent for agent, _ in turns) == speakers


def test_each_run_of_a_folder_comes_once():
    assert [len(list(log_files([SHARED / "logs" / name]))) for name in ("atif", "claude-code")] == [3, 2]


def test_labelled_agents_are_speakers_of_their_logs():
    files = log_files([SHARED / "who-and-when", SHARED / "tau-retail" / "failed"])
    labelled = [pair for file in files for pair in read_labelled(file)]
    assert len(labelled) == 116
    assert all(label.agent in trace.agents for trace, label in labelled)
