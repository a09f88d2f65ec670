"""What one episode will take of each model, as a range that narrows as the store fills."""

from collections import defaultdict, deque
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from moot.models import ModelConfig
from moot.models.prices import Price
from moot.store import CallJournal, Usage
from moot.study.config.plan import Setup
from moot.study.cost.sizes import (
    LIKELY_REASONING_TOKENS,
    LIKELY_TOKENS_A_CHARACTER,
    REASONING_TOKENS,
    REPAIRS,
    TOKENS_A_CHARACTER,
    Range,
)
from moot.study.cost.workload import Workload, workloads_of
from moot.study.run.seated import SeatedGame

Basis = Literal["scripted play", "measured calls", "measured episodes"]

EPISODES_MEASURED = 20
_CALLS_MEASURED = 32
_OWN_WORDS, _LIKELY_OWN_WORDS = 600, 250
"""Characters that a model may write in a turn beyond a scripted player's."""
_SECONDS_A_CALL, _SECONDS_A_TOKEN = Range(0.5, 2), Range(1 / 200, 1 / 50)
_MARGIN, _WIDE_MARGIN = Range(0.9, 1.1), Range(0.5, 2)


@dataclass(frozen=True, slots=True)
class Forecast:
    """One model's part in one episode. Dollars and seconds are None where they are unknown."""

    basis: Basis
    calls: Range
    input_tokens: Range
    output_tokens: Range
    dollars: Range | None
    seconds: Range | None
    """Of all the calls, added up."""
    calls_at_once: float
    likely: float
    """Dollars, or 0 where they are unknown."""


@dataclass(frozen=True, slots=True)
class _CallAverages:
    """A model's latest calls, on average."""

    tokens_a_character: float
    output_tokens: float
    seconds: float


class Forecaster:
    def __init__(
        self,
        configs: Mapping[str, ModelConfig],
        journal: CallJournal | None,
        seed: int,
        reasoning_tokens: float = REASONING_TOKENS,
    ) -> None:
        self._configs, self._journal, self._seed, self._reasoning = configs, journal, seed, reasoning_tokens
        self._prices: dict[str, Price] = {}
        self._workloads: dict[str, dict[str, list[Workload]]] = {}
        self._averages: dict[str, _CallAverages | None] = {}
        self._episodes: dict[tuple[str, str], deque[Usage]] = defaultdict(lambda: deque(maxlen=EPISODES_MEASURED))

    def price(self, model: str) -> Price:
        if model not in self._prices:
            self._prices[model] = Price(model, self._configs.get(model, ModelConfig()))
        return self._prices[model]

    def learn(self, setup: str, used: Mapping[str, Usage]) -> None:
        """Take in what a complete episode used of each model."""
        for model, usage in used.items():
            if usage.input_tokens:
                self._episodes[setup, model].append(usage)

    def measure_again(self) -> None:
        self._averages.clear()

    def highest_cost(self, setup: Setup) -> float:
        """The high end of an episode's cost. Once one has been measured, this plays nothing."""
        measured = [
            self._measured(model, used, 1) for model in setup.models if (used := self._episodes[setup.id, model])
        ]
        forecasts = measured if len(measured) == len(setup.models) else self.forecasts(setup).values()
        return sum(forecast.dollars.high for forecast in forecasts if forecast.dollars)

    def forecasts(self, setup: Setup) -> dict[str, Forecast]:
        if setup.id not in self._workloads:
            self._workloads[setup.id] = (
                workloads_of(SeatedGame(setup), self._seed, self._configs) if setup.models else {}
            )
        forecasts = {}
        for model, plays in self._workloads[setup.id].items():
            at_once = max(1.0, plays[0].calls / max(1, plays[0].batches))
            measured = self._episodes[setup.id, model]
            forecasts[model] = (
                self._measured(model, measured, at_once) if measured else self._from_workload(model, plays, at_once)
            )
        return forecasts

    def _measured(self, model: str, episodes: deque[Usage], at_once: float) -> Forecast:
        def spread(name: str) -> Range:
            return Range.over(getattr(usage, name) for usage in episodes) * _MARGIN

        costs = [
            self._cost(
                model, used.calls, used.input_tokens, used.output_tokens, used.cached_tokens, used.cache_write_tokens
            )
            for used in episodes
        ]
        dollars = Range.over(costs) * _MARGIN if self.price(model).known else None
        tokens = spread("input_tokens"), spread("output_tokens")
        return Forecast(
            "measured episodes", spread("calls"), *tokens, dollars, spread("seconds"), at_once, fmean(costs)
        )

    def _from_workload(self, model: str, plays: list[Workload], at_once: float) -> Forecast:
        averages, local = self._averages_of(model), model.startswith("local:")
        least, most = min(plays, key=lambda play: play.prompts), max(plays, key=lambda play: play.prompts)
        calls = Range.over(play.calls for play in plays) * Range(1, REPAIRS)
        # Models say more than scripted players do, and their words come back in every later prompt.
        characters = Range(least.prompts, REPAIRS * (most.prompts + most.histories + _OWN_WORDS * most.recalled_turns))
        if averages:
            read, written = characters * _MARGIN * averages.tokens_a_character, _WIDE_MARGIN * averages.output_tokens
        else:
            answer = Range.over(play.answers / max(1, play.calls) for play in plays) + Range(0, _OWN_WORDS)
            reasoning = Range(0, self._reasoning if most.may_reason else 0)
            read, written = characters * TOKENS_A_CHARACTER, answer * TOKENS_A_CHARACTER + reasoning
        written = Range(min(written.low, most.max_tokens), min(written.high, most.max_tokens))
        seconds = _WIDE_MARGIN * averages.seconds if averages else _SECONDS_A_CALL + _SECONDS_A_TOKEN * written
        output, cached = written * calls, read.low * least.repeated / max(1, least.prompts)
        dollars = Range.over(
            [
                self._cost(model, calls.low, read.low, output.low, cached, 0),
                self._cost(
                    model, calls.high, read.high, output.high, 0, read.high * _written_share(model, most, hits=False)
                ),
            ]
        )
        return Forecast(
            "measured calls" if averages else "scripted play",
            calls,
            read,
            output,
            dollars if self.price(model).known else None,
            None if local and not averages else seconds * calls,
            at_once,
            min(max(self._likely(model, plays[0]), dollars.low), dollars.high),
        )

    def _likely(self, model: str, play: Workload) -> float:
        """The cost of an episode as long as the reference's, by a model of middling wordiness whose cache hits."""
        averages = self._averages_of(model)
        ratio = averages.tokens_a_character if averages else LIKELY_TOKENS_A_CHARACTER
        read = ratio * (play.prompts + _LIKELY_OWN_WORDS * play.recalled_turns)
        answer = ratio * (play.answers / max(1, play.calls) + _LIKELY_OWN_WORDS)
        output = averages.output_tokens if averages else answer + LIKELY_REASONING_TOKENS * play.may_reason
        cached, written = read * play.repeated / max(1, play.prompts), read * _written_share(model, play, hits=True)
        return self._cost(model, play.calls, read, min(output, play.max_tokens) * play.calls, cached, written)

    def _cost(self, model: str, calls: float, *tokens: float) -> float:
        """Priced as so many average calls, since some providers charge more for a token of a very long prompt."""
        return calls * (self.price(model).of(*(round(count / calls) for count in tokens)) or 0) if calls else 0

    def _averages_of(self, model: str) -> _CallAverages | None:
        if model not in self._averages:
            calls = self._journal.latest(model, _CALLS_MEASURED) if self._journal else []
            replies = [call.reply for call in calls]
            characters = sum(len(message["content"]) for call in calls for message in call.messages)
            self._averages[model] = None
            if calls:
                self._averages[model] = _CallAverages(
                    sum(reply.input_tokens or 0 for reply in replies) / characters,
                    sum(reply.output_tokens or 0 for reply in replies) / len(calls),
                    sum(reply.seconds for reply in replies) / len(calls),
                )
        return self._averages[model]


def _written_share(model: str, play: Workload, *, hits: bool) -> float:
    """Of the prompts, what is written to a cache. A compatible server is not asked to cache."""
    return 0 if model.startswith("openai-chat:") else (play.cacheable - play.repeated * hits) / max(1, play.prompts)
