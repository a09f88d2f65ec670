"""An agent uses a value that nobody gave, in place of one that was given."""

from collections.abc import Iterator
from itertools import islice

from moot.blame.evidence import Evidence
from moot.blame.evidence.mentions import Mention
from moot.blame.evidence.tokens import Words
from moot.blame.evidence.values import Value, ValueKind, values_in
from moot.blame.methods.evidence.finding import Finding, Passage, gave, place, used
from moot.blame.methods.evidence.rival_figures import SMALL, label_of, rival_figure, same_name
from moot.blame.methods.evidence.rivals import ends_alike, rival_date, rival_identifier
from moot.blame.methods.evidence.standing import Fate, fate, is_own_choice
from moot.trace import Step

_MOST_TRIED = 150
_RIVALS = {
    ValueKind.ID: rival_identifier,
    ValueKind.DATE: rival_date,
    ValueKind.TIME: rival_date,
    ValueKind.NUMBER: rival_figure,
}


def altered_values(run: Evidence) -> Iterator[Finding]:
    for mention in islice(_candidates(run), _MOST_TRIED) if run.is_complete else ():
        if not (rival := _RIVALS[mention.value.kind](run, mention)):
            continue
        given, clear = rival
        if (outcome := fate(run, mention, given.value)) is Fate.REPAIRED or run.mentions.is_confirmed(mention):
            continue
        strong = clear and outcome is Fate.STANDS and not _says_both(run, mention, given.value)
        text = f"{gave(given.step, given.value.text)}; {used(mention)}."
        ends = Passage.of(given.step, given.value.text), Passage.of(mention.step, mention.value.text)
        if brief := _silent_brief(run, mention, given):
            left_out = f"{brief.agent}'s brief leaves that out {place(brief)}"
            text = f"{gave(given.step, given.value.text)}; {left_out}, and {used(mention)}."
            yield Finding.at(brief, "dropped_constraint", text, *ends, mention.exchange, strong=strong)
        else:
            yield Finding.at(mention.step, "altered_value", text, *ends, mention.exchange, strong=strong)


def _silent_brief(run: Evidence, mention: Mention, given: Mention) -> Step | None:
    """The brief that kept the user's value from an agent. One that nearly has the value has seen it."""
    briefs = [each for each in run.dialogue.briefs_to(mention.step) if each.step.index > given.step.index]
    if not (
        briefs and (briefs[0].step.calls or briefs[0].step.to) and given in run.mentions.asked and mention.exchange
    ):
        return None
    told = any(given.value.equals(each) for brief in briefs for each in values_in(brief.text))
    is_slip = len(given.value.text) > 2 and ends_alike(given.value, mention.value)
    return None if told or (is_slip and not briefs[0].alone) else briefs[0].step


def _candidates(run: Evidence) -> Iterator[Mention]:
    """What agents brought in, and then small numbers, which may stand earlier in the log by chance."""
    introduced = run.mentions.introduced
    yield from (
        each for each in run.mentions.doubtful if not is_own_choice(each) or same_name(run.mentions.asked, each)
    )
    seen = set[tuple[float, Words]]()
    new = set(introduced)
    for each in (each for step in run.dialogue.work for each in run.mentions.at[step.index]):
        if 0 < each.value.number < SMALL and each not in new and same_name(run.mentions.asked[:30], each):
            key = each.value.number, label_of(each)
            earlier = (other for other in run.mentions.of(each.value) if other.step.index < each.step.index)
            if key not in seen and not same_name(list(islice(earlier, 50)), each):
                yield each
            seen.add(key)


def _says_both(run: Evidence, mention: Mention, given: Value) -> bool:
    """A value that stands beside the given one is an addition to it, and no replacement."""
    beside = run.mentions.at[mention.step.index]
    return any(each.exchange is mention.exchange and each.value.equals(given) for each in beside)
