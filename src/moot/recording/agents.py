"""Tells a program's agents apart and names them. An agent is its system prompt and its tools, less what varies."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from moot.recording.exchange import ModelCall
from moot.recording.protocols.base import text_of
from moot.recording.varying import likeness, without_varying

HANDOFF = re.compile(r"(?:transfer|hand_?off|hand_over|delegate)(?:_back)?_to_(\w+)", re.IGNORECASE)
_NAME = r"""["'`*]*(?P<name>[^\W\d][\w-]*(?: [^\W\d][\w-]*){0,4}?(?: \d{1,3})?)["'`*]*"""
_GOES_ON = r"who|that|which|for|of|at|in|on|with|and|whose|responsible|tasked|\w+ing (?:a|the|in)"
_END = rf"(?= *(?:[.,:;(!\n—–]|- |$)| (?:{_GOES_ON})\b)"
_NO_NAME = r"(?:part|not|to|given|in|\w+ing (?:a|an|the|to|with|in|on))\b"
_INTRODUCTIONS = [
    re.compile(pattern + _END, re.IGNORECASE | re.MULTILINE)
    for pattern in (
        rf"\byour (?:internal )?name is {_NAME}",
        rf"^[#* ]*(?:name|role|agent)\** ?[:=]\** *{_NAME}",
        rf"\byou(?: are|'re) the (?!(?:only|first|next|last)\b){_NAME}(?<= agent)",
        rf"\byou(?: are|'re) (?!{_NO_NAME})(?:the |an? |our )?{_NAME}",
        rf"\A\W*{_NAME}(?<= agent)",
        rf"\byou (?:handle|manage|do) {_NAME}",
    )
]
_COMMON_WORDS = {"agent", "ai", "assistant", "helpful", "bot", "chatbot", "useful", "friendly", "expert", "model"}
_ALIKE = 0.8
_OPENING, _FIRST_WORDS = 4000, 4


@dataclass(frozen=True, slots=True)
class _Agent:
    name: str
    introduced_as: str
    tools: list[str]
    prompt: str


class AgentNames:
    def __init__(self, given: Mapping[str, str]) -> None:
        """`given` maps the user's names to a text that only that agent's prompt holds."""
        self._given = given
        self._known: list[_Agent] = []
        self._by_identity: dict[tuple[str, ...], str] = {}
        self._made_up: set[str] = set()
        """Names that say only in which order the agents first spoke."""

    def of(self, call: ModelCall, called: str = "", stand_in: str = "") -> str:
        """`called` is what the program calls an agent that may be new, and `stand_in` a name for lack of any."""
        prompt = call.system or "".join(text_of(message.get("content")) for message in call.messages[:1])
        if name := call.exchange.agent or next((name for name, text in self._given.items() if text in prompt), ""):
            return name
        introduced, steady = _introduction(prompt[:_OPENING]), without_varying(call.system)
        identity = (steady, introduced, *call.tool_names)
        if identity not in self._by_identity:
            agent = _Agent(called or introduced or stand_in, introduced, call.tool_names, steady)
            self._by_identity[identity] = self._same_as(agent, called) or self._add(agent)
        return self._by_identity[identity]

    def name_for(self, name: str, there: "AgentNames") -> str | None:
        """What this run calls the agent that another run calls `name`. None if it has no such agent."""
        if not (meant := there._named(name)) or not (name in there._made_up or name in self._made_up):
            return name
        # One agent's prompt may hold each run's task, so short of a match it takes little to be the same.
        own, alone = self._named(name), len(self._known) == len(there._known) == 1
        same = next((each.name for each in self._known if _is_just_like(each, meant)), None)
        return same or self._same_as(meant, "") or (name if own and (alone or _resembles(own, meant)) else None)

    def prompt_of(self, name: str) -> str:
        return agent.prompt if (agent := self._named(name)) else ""

    def _named(self, name: str) -> _Agent | None:
        return next((known for known in self._known if known.name == name), None)

    def _same_as(self, new: _Agent, called: str) -> str | None:
        """A prompt may hold the run's state, and an agent may be offered other tools from turn to turn."""
        if any(known.name == called for known in self._known):
            return called
        for known in () if called else self._known:
            if new.introduced_as == known.introduced_as and (
                (new.introduced_as and (new.prompt == known.prompt or not _disjoint(new.tools, known.tools)))
                or (new.prompt and new.prompt == known.prompt and not (new.tools and known.tools))
                or (new.tools == known.tools and likeness(new.prompt, known.prompt) >= _ALIKE)
            ):
                return known.name
        return None

    def _add(self, agent: _Agent) -> str:
        taken = {known.name for known in self._known}
        name = agent.name or "assistant"
        name = name if name not in taken else f"{name}_{len(taken) + 1}"
        if name != agent.name:
            self._made_up.add(name)
        self._known.append(_Agent(name, agent.introduced_as, agent.tools, agent.prompt))
        return name


def _introduction(prompt: str) -> str:
    for found in (found for pattern in _INTRODUCTIONS for found in pattern.finditer(prompt)):
        if words := [word for word in found["name"].split() if word.lower() not in _COMMON_WORDS]:
            return found["name"] if words[0].isdigit() else " ".join(words)
    return ""


def _is_just_like(agent: _Agent, other: _Agent) -> bool:
    return (agent.introduced_as, agent.tools, agent.prompt) == (other.introduced_as, other.tools, other.prompt)


def _resembles(agent: _Agent, other: _Agent) -> bool:
    if agent.tools or other.tools:
        return not set(agent.tools).isdisjoint(other.tools)
    return agent.prompt.split()[:_FIRST_WORDS] == other.prompt.split()[:_FIRST_WORDS]


def _disjoint(tools: list[str], others: list[str]) -> bool:
    return bool(tools and others) and set(tools).isdisjoint(others)
