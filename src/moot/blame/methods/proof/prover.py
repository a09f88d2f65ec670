"""Proves one recorded run: replays its failure, gathers changes to try, and plays them against controls."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from moot.blame.methods.proof.belief import Arm, Kind
from moot.blame.methods.proof.menders import Mender, NoAnswer, mend_from
from moot.blame.methods.proof.search import Search
from moot.models import ProviderFailure
from moot.recording.experiment import Experiment
from moot.recording.playback import Change, Divergence
from moot.recording.proof import Mend, Proof, Trial
from moot.recording.recording import Recording
from moot.recording.replies import changed_words

_MOST_REPLAYS = 4
_COST_OF_STARTING = 0.2
"""A play takes time even with no live call. In runs."""
_MOST_DIVERGENCES = 20


class Prover:
    def __init__(
        self, experiment: Experiment, mender: Mender | None, likeliest: Sequence[int], most: int | None, *, redraw: bool
    ) -> None:
        """`likeliest` are steps to try first, and `most` is how many the mender is asked about, if not all."""
        self._experiment, self._recording, self._mender = experiment, experiment.recording, mender
        self._replies = list(self._recording.transcript.replies)
        self._order = list(dict.fromkeys([*(step for step in likeliest if step in self._replies), *self._replies]))
        self._most, self._redraw = most, redraw
        self._mends: dict[int, Mend] = {}
        self._drawn: Mend | None = None
        """With no mender, a fresh reply of the proven step that passed."""
        self._unchanged: list[int] = []
        self._notes: list[str] = []
        self._divergences: list[Divergence] = []

    async def prove(self) -> Proof:
        if not await self._failure_replays():
            return self._proof(replays=False)
        search, unfinished = None, ""
        calls_before = self._mender.calls if self._mender else 0
        try:
            if search := await self._search():
                await self._run(search)
        except ProviderFailure as failure:
            unfinished = str(failure)
        mender_calls = self._mender.calls - calls_before if self._mender else 0
        return self._proof(unfinished=unfinished, mender_calls=mender_calls, **(self._found(search) if search else {}))

    async def _failure_replays(self) -> bool:
        for passes in range(_MOST_REPLAYS):
            replay = await self._experiment.replay()
            self._divergences = replay.divergences
            if 2 * sum(each.kind == "missing" for each in replay.divergences) > len(self._replies):
                self._notes.append(f"The replay made few of the recorded calls. {replay.ending.account}")
                return False
            if not replay.ending.passed:
                self._recording.note_failure(replay.ending, self._experiment.program.check)
                if passes:
                    self._notes.append("The run passed in a replay with no change, so its check or a tool is flaky.")
                return True
        self._notes.append(f"It passed {_MOST_REPLAYS} replays with no change, so the cause lies outside the replies.")
        return False

    async def _search(self) -> Search | None:
        if not self._redraw:
            # Of several forks of a step, the last that passed stands.
            for change, _ in sorted(self._experiment.forks, key=lambda fork: fork[1].ending.passed):
                if change.message and (mend := mend_from(self._recording, change.step or 0, change.message)):
                    self._mends[mend.step] = mend
        if self._mender:
            await self._ask(self._mender, [step for step in self._order[: self._most] if step not in self._mends])
        kind: Kind = "mended" if self._mender or self._mends else "fresh"
        suspects = [step for step in self._order if kind == "fresh" or step in self._mends]
        count = len(self._replies)
        costs = {step: 1 + _COST_OF_STARTING - place / count for place, step in enumerate(self._replies)}
        at_once = self._experiment.at_once
        return Search(costs, suspects, kind, self._recording.id, at_once, self._alike) if suspects else None

    def _alike(self, step: int, other: int) -> bool:
        ours, theirs = (changed_words(self._mends[each].diff) for each in (step, other))
        return 3 * len(ours & theirs) >= min(len(ours), len(theirs)) > 0

    async def _ask(self, mender: Mender, steps: Sequence[int]) -> None:
        answers = await asyncio.gather(*(mender.mend(self._recording, step) for step in steps), return_exceptions=True)
        for step, answer in zip(steps, answers, strict=True):
            if isinstance(answer, NoAnswer):
                self._notes.append(f"The mender has no answer for step {step}: {str(answer).rstrip('.')}.")
            elif isinstance(answer, BaseException):
                raise answer
            elif answer:
                self._mends[step] = answer
            else:
                self._unchanged.append(step)

    async def _run(self, search: Search) -> None:
        plays = search.plays()
        with suppress(StopIteration):
            arms = next(plays)
            while True:
                made = await self._experiment.play(map(self._change, arms))
                arms = plays.send([play.ending.passed if play.notes.applied else None for play in made])

    def _change(self, arm: Arm) -> Change:
        mend = self._mends.get(arm.step)
        change = Change(kind="mended" if mend else "fresh", step=arm.step, message=mend.message if mend else None)
        return change.control() if arm.kind == "control" else change

    def _found(self, search: Search) -> dict[str, Any]:
        counts = sorted(search.counts.items(), key=lambda item: (item[0].step, item[0].kind == "control"))
        trials = [Trial(step=arm.step, kind=arm.kind, plays=count.plays, passes=count.passes) for arm, count in counts]
        found: dict[str, Any] = {"trials": trials, "undecided": sorted(search.undecided), "unreached": search.unreached}
        found["no_effect"] = search.no_effect
        if not search.proven:
            return found
        first, *later = sorted(search.proven)
        plays = (play for change, play in self._experiment.plays if change.step == first and change.kind != "control")
        passing = next(play.id for play in plays if play.notes.applied and play.ending.passed)
        if first not in self._mends:
            self._note_fresh_reply(first, passing)
        agent = self._recording.trace.steps[first].agent
        return found | {"proven": True, "agent": agent, "step": first, "later": later, "passing_play": passing}

    def _note_fresh_reply(self, step: int, play: str) -> None:
        store, number = self._recording.store, self._recording.reply_at(step).exchange.number
        calls = Recording(store, store.find(play), self._recording).calls
        drawn = next((call.reply for call in calls if call.exchange.original == number and call.reply), None)
        if drawn and (mend := mend_from(self._recording, step, drawn)):
            self._drawn = mend

    def _proof(self, **found: Any) -> Proof:
        experiment, mender = self._experiment, self._mender.name if self._mender else "fork" * bool(self._mends)
        asked = {*self._mends, *self._unchanged}
        in_plays = (each for _, play in experiment.plays for each in play.notes.divergences)
        divergences: dict[tuple[str, int | None], Divergence] = {}
        for each in (*self._divergences, *in_plays):
            divergences.setdefault((each.kind, each.step), each)
        telling_first = sorted(divergences.values(), key=lambda each: each.kind == "ids")
        cleaned = experiment.program.reset or experiment.program.snapshot
        if experiment.plays and not (cleaned or any(play.ending.passed for _, play in experiment.plays)):
            self._notes.append("No play passed. If the program keeps state from run to run, give --reset or --copy.")
        usual = (0, experiment.ending.exit_code)
        crashed = sum(play.ending.passed and play.ending.exit_code not in usual for _, play in experiment.plays)
        if crashed and not cleaned:
            self._notes.append(
                f"In {crashed} play(s) the program failed and its check passed. If the check read what an earlier play "
                "left, give --reset or --copy."
            )
        if late := sum(play.ending.exit_code is None for _, play in experiment.plays):
            self._notes.append(f"{late} play(s) ran out of time, and count as failed. --timeout sets the limit.")
        if unapplied := sum(not play.notes.applied for _, play in experiment.plays):
            self._notes.append(f"{unapplied} play(s) never reached their step, and do not count.")
        return Proof(
            source=self._recording.source,
            episode=self._recording.id,
            calls=experiment.live_calls,
            mender=mender,
            mends=[mend for _, mend in sorted(self._mends.items())] + ([self._drawn] if self._drawn else []),
            unchanged=sorted(self._unchanged),
            untried=[step for step in self._replies if mender and step not in asked],
            divergences=telling_first[:_MOST_DIVERGENCES],
            notes=[*self._recording.trace.warnings, *self._notes],
            **found,
        )
