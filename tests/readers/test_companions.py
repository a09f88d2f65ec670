"""Runs that span several files, and files that append several runs."""

from pathlib import Path

import pytest
from support.logs import FIXTURES, only, said, trace_of, warns, write

from moot.readers import log_files, read


def line(kind, second, content, *, reply=None, **more):
    message = {"role": kind, "content": content, "id": reply}
    stamp = f"2026-01-01T00:00:{second:02}Z"
    return {"type": kind, "uuid": f"u{second}", "sessionId": "s", "timestamp": stamp, "message": message} | more


def session(launcher="Agent"):
    launch = {"type": "tool_use", "id": "t1", "name": launcher, "input": {"subagent_type": "scout", "prompt": "Look."}}
    result = {"type": "tool_result", "tool_use_id": "t1", "content": [{"type": "text", "text": "Two."}]}
    return [
        {"type": "file-history-snapshot", "messageId": "x"},
        line("user", 1, "Count."),
        line("assistant", 2, [launch]),
        line("user", 5, [result], toolUseResult={"agentId": "a1"}),
        line("assistant", 6, "It is two."),
    ]


def child(**more):
    return [line("user", 3, "Look.", **more), line("assistant", 4, "Two.", parentUuid="u3", **more)]


@pytest.mark.parametrize("launcher", ["Task", "Agent"])
@pytest.mark.parametrize("folder", ["", "s/subagents", "s/subagents/workflows/w1", "inline"])
def test_claude_codes_subagents_under_either_name_and_in_every_layout(launcher, folder):
    lines = session(launcher)
    if folder == "inline":
        lines[3:3] = child(isSidechain=True)
    else:
        write(Path("logs", folder, "agent-a1.jsonl"), child(agentId="a1"))
    trace = trace_of(lines, "logs/s.jsonl")
    assert [step.agent for step in trace.steps] == ["user", "assistant", "scout", launcher, "assistant"]
    assert (trace.steps[1].to, trace.steps[2].source_id, trace.warnings) == ("scout", "u4", ())
    assert list(log_files(["logs"])) == [Path("logs/s.jsonl")]


def test_a_missing_subagent_is_warned_of_and_a_lone_one_still_reads():
    assert warns(trace_of(session(), "s.jsonl"), "Subagents whose steps are missing: 1")
    path = write("other/subagents/agent-a1.jsonl", child(agentId="a1"))
    meta = write(path.with_suffix(".meta.json"), {"agentType": "scout", "description": "Scouting"})
    assert list(log_files(["other"])) == [path]
    assert said(only(path)) == [("user", "Look."), ("scout", "Two.")]
    assert said(only(meta)) == [("system", "Scouting"), *said(only(path))]


def test_a_reply_split_over_lines_is_one_step():
    blocks = [{"type": "thinking", "thinking": "Hm."}, "Reading.", {"type": "tool_use", "id": "t", "name": "Read"}]
    lines = [line("assistant", second, [block], reply="m1") for second, block in enumerate(blocks)]
    (step,) = trace_of(lines + lines, "s.jsonl").steps
    assert (step.text, step.reasoning) == ("Reading.\nRead()", "Hm.")


def test_a_background_agents_notice_is_its_result_once():
    notice = "<task-notification><tool-use-id>t1</tool-use-id><result>Three.</result></task-notification>"
    lines = [*session(), {"type": "queue-operation", "sessionId": "s", "content": notice}, line("user", 7, notice)]
    assert said(trace_of(lines, "s.jsonl"))[-2:] == [("assistant", "It is two."), ("Agent", "Three.")]


def test_a_rewound_branch_is_left_out():
    lines = [
        line("assistant", 1, "Which?"),
        *(line("user", 2, "Red.", parentUuid="u1"), line("assistant", 3, "Red it is.", parentUuid="u2")),
        line("user", 4, "Blue.", parentUuid="u1"),
    ]
    assert said(trace_of(lines, "s.jsonl")) == [("assistant", "Which?"), ("user", "Blue.")]


def trajectory(agent, *steps, **more):
    numbered = [{"step_id": number, "source": "agent"} | step for number, step in enumerate(steps, 1)]
    return {"schema_version": "ATIF-v1.7", "agent": {"name": agent}, "steps": numbered} | more


def delegation(**reference):
    result = {"content": "Two.", "subagent_trajectory_ref": [reference]}
    return {"tool_calls": [{"tool_call_id": "1", "function_name": "ask"}], "observation": {"results": [result]}}


def test_atif_follows_children_and_continuations_and_skips_copied_context():
    copied = {"message": "Old.", "is_copied_context": True}
    write("run/a-child.json", trajectory("scout", copied, {"message": "Two."}))
    write("run/b-rest.json", trajectory("lead", copied, {"message": "Done."}, continued_trajectory_ref="main.json"))
    main = trajectory("lead", delegation(trajectory_path="a-child.json"), continued_trajectory_ref="b-rest.json")
    assert said(trace_of(main, "run/main.json")) == [
        ("lead", "ask()"),
        ("scout", "Two."),
        ("ask", "Two."),
        ("lead", "Done."),
    ]
    assert len(list(log_files(["run"]))) == 1
    assert said(only("run/a-child.json")) == [("scout", "Two.")]


def test_atif_embeds_children():
    children = [trajectory("scout", {"message": "Two."}, trajectory_id="c")]
    trace = trace_of(trajectory("lead", delegation(trajectory_id="c"), subagent_trajectories=children))
    assert (trace.agents, trace.steps[0].to) == (["lead", "scout", "ask"], "scout")


def test_a_log_cannot_pull_in_a_file_from_outside_its_folder():
    write("outside.json", trajectory("stranger", {"message": "Private."}))
    trace = trace_of(trajectory("lead", delegation(trajectory_path="../outside.json")), "run/main.json")
    assert trace.agents == ["lead", "ask"]
    assert warns(trace, "Part of the run is missing")


def test_appended_crews_are_runs_and_one_that_never_completed_failed():
    log = (FIXTURES / "crewai.txt").read_text()
    whole, crashed = read(write("logs.txt", log + log.splitlines()[0]))
    assert (len(whole.steps), whole.passed) == (4, None)
    assert (crashed.steps[-1].agent, crashed.steps[-1].error, crashed.passed) == ("triage", True, False)


@pytest.mark.parametrize("stamp", ["", "2024-06-01 10:00:00: "])
def test_crewais_layout_of_2024(stamp):
    time = "2024-06-01 10:00:00: "
    entries = [("Write.\n", "started"), ("One,\ntwo.", "completed")]
    log = "".join(f"{stamp}agent=Poet\n{time}task={words}{time}status={status}\n" for words, status in entries)
    assert said(trace_of(log, "logs.txt")) == [("user", "Write."), ("Poet", "One,\ntwo.")]
