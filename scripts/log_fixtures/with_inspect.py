# /// script
# dependencies = ["inspect-ai==0.3.298"]
# ///
"""The team as an Inspect evaluation, in its Zstandard archive and as JSON."""

import contextlib
import shutil
import tempfile

from inspect_ai import Task, eval
from inspect_ai.agent import handoff, react
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import model_graded_qa
from inspect_ai.tool import ToolDef, ToolError
from team import ANSWER, CALLS, FIXTURES, QUESTION, price


async def look_up(item: str) -> str:
    try:
        return price(item)
    except ValueError as error:
        raise ToolError(str(error)) from error


def scripted(*replies):
    for reply in replies:
        reply.usage = ModelUsage()  # or the mock would fetch a tokeniser to count with
    return get_model("mockllm/model", custom_outputs=list(replies), memoize=False)


def says(words):
    return ModelOutput.from_content("mockllm/model", words)


for form in ("eval", "json"):
    calls = [
        ModelOutput.for_tool_call("mockllm/model", name, a, tool_call_id=id_, content="") for id_, name, a in CALLS
    ]
    tools = [ToolDef(look_up, "price", "Look up an item's price.", {"item": "The item's name."})]
    pricing = react(name="pricing", description="Quotes prices.", prompt=None, tools=tools, submit=False)
    triage = react(name="triage", prompt=None, tools=[handoff(pricing)], submit=False)
    grader = model_graded_qa(model=scripted(says("GRADE: I")))
    task = Task([Sample(QUESTION, target="33 EUR, with tax")], solver=triage, scorer=grader, name="shop")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        model = scripted(*calls, says(ANSWER), says(ANSWER))
        (log,) = eval(task, model=model, log_dir="logs", log_format=form, display="none")
        shutil.copy(log.location, FIXTURES / f"inspect.{form}")
