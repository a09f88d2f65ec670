"""Warns of what a run's spans lack, and of what they hold that is in no step."""

import re
from itertools import islice

from moot.readers.checks import StepTexts, prose_in
from moot.readers.spans.node import Node
from moot.readers.spans.tree import Tree
from moot.readers.spans.walk import Walk
from moot.readers.transcript import Transcript

_OUTPUT_KEY = re.compile(
    r"(?:^|[._])(?:outputs?|response|completions?|result)(?:[._](?:value|text|content|messages))?$"
)


def warn_of_losses(run: Transcript, tree: Tree, walk: Walk, text_hint: str) -> None:
    if walk.silent_models or not any(step.text for step in run.steps):
        run.warn(f"The log holds no text for {'some of ' * walk.has_replies}its model calls. {text_hint}")
    if any(node.span.meaning.has_gaps for node in tree.nodes):
        run.warn(
            "The log is partial: spans lost attributes or events at the exporter's limit. "
            "Raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT and OTEL_SPAN_EVENT_COUNT_LIMIT."
        )
    if tree.missing_parents:
        run.warn(f"Parent spans missing from the log: {tree.missing_parents}. The spans below them are kept.")
    texts = StepTexts(run.steps)
    for node in tree.nodes:
        if not all(texts.hold(phrase, node.span.id) for phrase in prose_in(_produced(node))):
            run.warn_of_lost_text(f"span {node.span.id}")
            break
    speakers = {step.agent for step in run.steps if step.kind in ("message", "tool_call")}
    if len(speakers) == 1 and _differ(list(islice(walk.instructions, 20))):
        run.sign_of_merging = f"every turn is {speakers.pop()}'s, under unlike instructions"


def _produced(node: Node) -> object:
    """A model's or a tool's output, or what looks like one on a span that no vocabulary knows."""
    meaning = node.span.meaning
    if node.work in ("model", "tool"):
        return meaning.output
    if (
        meaning.work
        or meaning.vocabulary == "openinference"
        or node.children
        or (node.enclosing and node.enclosing.work != "agent")
    ):
        return None
    return [value for key, value in node.span.attributes.items() if _OUTPUT_KEY.search(key)]


def _differ(instructions: list[str]) -> bool:
    """By their opening words, which say who the agent is. A date or a memory further down may change with each call."""
    openings = [set(re.findall(r"[^\W\d]+", each[:200].lower())) for each in instructions]
    return any(2 * len(openings[0] & other) < len(openings[0] | other) for other in openings[1:])
