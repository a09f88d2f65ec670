"""One judge and one log: asks typed questions, and keeps what was paid for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Any

from jinja2 import FileSystemLoader, StrictUndefined
from jinja2.sandbox import ImmutableSandboxedEnvironment
from pydantic import BaseModel, Field, create_model

from moot.blame.methods.judges.excerpt import Excerpt, excerpt
from moot.engine import Record
from moot.engine.prompts import quote
from moot.errors import MootError
from moot.models import Call, Models, PromptTooLong, Request, TypedAnswer, ask_typed
from moot.safety import clip, well_formed
from moot.store import Usage
from moot.study.config.plan import digest
from moot.trace import Step, Trace

CONTEXT = 128_000
_CHARACTERS_A_TOKEN = 3
_LEAST_ROOM = 1500
_LONGEST_NAME = 80

_PROMPTS = ImmutableSandboxedEnvironment(
    loader=FileSystemLoader(Path(__file__).parent / "prompts"), undefined=StrictUndefined, trim_blocks=True
)
_PROMPTS.filters["quote"] = quote

Fields = tuple[tuple[str, Any, str], ...]
"""The name, type and description of each field of an answer."""


class Unjudged(MootError):
    """The judge gave no usable verdict. There is never a default one."""


@dataclass(frozen=True)
class Judge:
    model: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    reason_first: bool = True
    context: int = CONTEXT
    """The tokens that a prompt may take."""


class JudgeAsker:
    def __init__(self, models: Models, judge: Judge, trace: Trace, answer: str | None, failure: str | None) -> None:
        self._models, self._judge = models, judge
        self.steps = [_sendable(step) for step in trace.steps]
        self.room = judge.context * _CHARACTERS_A_TOKEN
        self.usage = Usage()
        self.shortened = 0
        case = {"task": trace.task, "answer": answer, "failure": failure}
        self._case = {name: well_formed(text or "") for name, text in case.items()}
        self.subject = subject_of(trace)

    async def ask(
        self,
        question: str,
        fields: Fields,
        steps: Sequence[Step],
        *,
        weight: Callable[[Step], float] = lambda step: 1,
        cached: bool = False,
        **variables: Any,
    ) -> Any:
        """Put one of the paper's questions about some steps."""
        value, shown = await self.put(
            question, "rules", lambda room: excerpt(steps, room, weight), lambda _: fields, cached=cached, **variables
        )
        self.shortened = max(self.shortened, len(shown.cut))
        return value

    async def put(
        self,
        question: str,
        rules: str,
        show: Callable[[int], Excerpt],
        fields: Callable[[Excerpt], Fields],
        cached: bool = False,
        **variables: Any,
    ) -> tuple[Any, Excerpt]:
        """Ask about what `show` fits in the room. The answer has the fields, and a `reason` before or after them.

        The log is `cached` only where the next question begins with it, since writing to a cache costs extra.
        """
        while True:
            shown = show(self.room * 4 // 5)
            case = {name: clip(text, self.room // 12) for name, text in self._case.items()}
            history = f"{_render('case', **case)}\n\n{shown.text}"
            request = Request.of(
                rules=_render(rules),
                history=history,
                now=_render(question, **variables),
                answer_type=_answer_type(fields(shown), self._judge.reason_first),
                settings=self._judge.settings,
                cached=cached and not shown.cut,
            )
            try:
                return await self._answer(request), shown
            except PromptTooLong:
                if (length := min(self.room, len(history))) < _LEAST_ROOM:
                    raise
                self.room = length // 2

    async def _answer(self, request: Request) -> Any:
        purpose = f"judge:{digest(self._judge.model, request.messages(), dict(request.settings))}"
        for occasion in count():
            call = Call(self.subject, occasion, purpose, seat="judge")
            asked_before = await self._models.journal.recall(call) is not None
            answer: TypedAnswer[Any] = await ask_typed(self._models, self._judge.model, request, call)
            # An unusable reply from an earlier command is no verdict, so the question is put afresh.
            if answer.fault is None or not asked_before:
                break
        for reply in answer.replies:
            self.usage.add(reply)
        if answer.value is None:
            raise Unjudged(f"the judge's reply was {answer.fault}: {answer.reason}")
        return answer.value


def subject_of(trace: Trace) -> str:
    """What the journal files a log's calls under."""
    return digest([(step.agent, step.text) for step in map(_sendable, trace.steps)])


def _sendable(step: Step) -> Step:
    agent, to = (well_formed(name)[:_LONGEST_NAME] for name in (step.agent, step.to or ""))
    return replace(step, agent=agent, to=to or None, text=well_formed(step.text))


def _render(name: str, **variables: Any) -> str:
    return _PROMPTS.get_template(f"{name}.jinja").render(variables).strip()


@lru_cache(maxsize=256)
def _answer_type(fields: Fields, reason_first: bool) -> type[BaseModel]:
    reason = ("reason", str, "Your reasoning, step by step." if reason_first else "Why, in a sentence.")
    ordered = (reason, *fields) if reason_first else (*fields, reason)
    definitions: dict[str, Any] = {name: (type_, Field(description=about)) for name, type_, about in ordered}
    return create_model("Judgement", __base__=Record, **definitions)
