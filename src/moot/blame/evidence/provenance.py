"""Where each word of a trace first appeared, and so where its claims and its final answer came from."""

import re
from collections.abc import Sequence
from functools import cached_property

from moot.blame.evidence.roles import Role
from moot.blame.evidence.tokens import Words, ends, figures_in, names_in, prose, words_in
from moot.trace import Step, Trace

_ANSWER_MARK = re.compile(r"final[ _]answer\W{0,4}(?:is\b|[:(>\n])", re.IGNORECASE)
_FEWEST_WORDS = 4
"""A closing turn of fewer words, with no figure in it, is a goodbye and not an answer."""


class Provenance:
    def __init__(self, trace: Trace, roles: Sequence[Role], step_words: Sequence[Words]) -> None:
        self._steps, self._roles, self._words = trace.steps, roles, step_words
        self.given = words_in(trace.task).union(*(words_in(agent) for agent in trace.agents))
        """The words of the task and the agents' names, which no step can be the source of."""
        self.new: list[Words] = []
        """For each step, the words that appear there first."""
        self.last_use: dict[str, int] = {}
        seen = set(self.given)
        for at, words in enumerate(step_words):
            self.new.append(words - seen)
            seen |= self.new[-1]
            if roles[at] is Role.AGENT:
                self.last_use.update(dict.fromkeys(words, at))

    def unsourced(self, step: Step) -> Words:
        """The figures that an agent states though no instruction, user, tool or earlier step had given them."""
        if not any(not word.isalpha() for word in self.new[step.index]):
            return frozenset()
        return self.new[step.index] & figures_in(prose(step.text))

    @cached_property
    def answer_step(self) -> Step | None:
        """The last step in which an agent says something of substance."""
        for step in reversed(self._steps):
            words = self._words[step.index]
            if self._roles[step.index] is Role.AGENT and (len(words) >= _FEWEST_WORDS or figures_in(step.text)):
                return step
        return None

    @cached_property
    def answer(self) -> Words:
        """The words that carry the final answer: those of a marked one, else the last step's figures and names.

        A script without capitals does not mark its names, so there every word counts.
        """
        if self.answer_step is None:
            return frozenset()
        text = ends(self.answer_step.text)
        *before, marked = _ANSWER_MARK.split(text)
        if before and (words := words_in(marked.strip().partition("\n")[0]) - self.given):
            return words
        if self.answer_step.speech != self.answer_step.text:
            return frozenset()  # The run stopped at a call, and gave no answer.
        text = prose(text)
        caseless = frozenset(word for word in words_in(text) if word.isalpha() and not word.islower())
        return (figures_in(text) | names_in(text) | caseless) - self.given
