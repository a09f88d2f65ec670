"""What part each step plays. Many logs call every speaker a user or an assistant, so this goes by what it does."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum
from itertools import pairwise

from moot.blame.evidence.actions import written_action
from moot.trace import Step

_MACHINE_OUTPUT = re.compile(
    r"\W{0,3}(?:exit.?(?:code|status)|return.?code|traceback|observation|std(?:out|err)|output\W{0,2}[:>]"
    r"|(?:execution|tool|function).?(?:result|output|response|log))",
    re.IGNORECASE,
)


class Role(Enum):
    SETUP = "setup"
    """Instructions and the task, given before any agent acts."""
    USER = "user"
    AGENT = "agent"
    TOOL = "tool"
    """A tool's result, or the answer of an environment that speaks as if it were an agent or a user."""


def infer_roles(steps: Sequence[Step]) -> list[Role]:
    executors = _executors(steps)
    roles = []
    begun = False
    for step in steps:
        if step.kind == "system" or (step.kind == "user" and not begun):
            roles.append(Role.SETUP)
            continue
        begun = True
        if step.kind == "tool_result" or step.agent in executors:
            roles.append(Role.TOOL)
        else:
            roles.append(Role.USER if step.kind == "user" else Role.AGENT)
    return roles


def _executors(steps: Sequence[Step]) -> set[str]:
    """The speakers that never act, and whose turns are a machine's output or the answers to others' actions."""
    turns, mechanical, answers = Counter[str](), Counter[str](), Counter[str]()
    for before, step in pairwise(steps):
        if step.kind in ("message", "user") and before.kind != "system":
            turns[step.agent] += 1
            mechanical[step.agent] += _MACHINE_OUTPUT.match(step.text) is not None
            # An agent that answers code may be reviewing it. A user who always does is running it.
            ran_code = step.kind == "user" and "```" in before.text
            answers[step.agent] += before.kind == "message" and (ran_code or written_action(before) is not None)
    actors = {step.agent for step in steps if step.kind == "tool_call" or written_action(step) is not None}
    return {
        agent
        for agent, count in turns.items()
        if agent not in actors and (2 * mechanical[agent] >= count or answers[agent] >= max(2, 0.8 * count))
    }
