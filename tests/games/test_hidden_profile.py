import json
import re
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path
from random import Random
from statistics import fmean

import pytest
from pydantic import ValidationError
from scipy.stats import chisquare
from support.figures import drawn_figures
from support.games import findings_of, outcome_of, shown_to_players

from moot.blame.methods.ledger import ledger_of
from moot.engine import Chance, Episode, Templates, play
from moot.games.hidden_profile import GAME as HIDDEN
from moot.games.hidden_profile.case import draw_case, favoured
from moot.games.hidden_profile.domains import DOMAINS
from moot.games.hidden_profile.matcher import Claim, claims
from moot.games.hidden_profile.seat import Ballot, Remarks, Speech
from moot.games.hidden_profile.topics import TOPICS_OF_EACH_SIGN

SHAPES = [
    {},
    HIDDEN.small,
    {"agents": 12, "lead": 6, "options": 4},
    {"agents": 2, "private_facts": 2, "lead": 3, "shared_facts": 3},
    {"agents": 5, "private_facts": 2, "lead": 8, "shared_facts": 8},
]

# Written by a model that saw only the sentences, and neither the matcher nor its key terms.
PARAPHRASES = Path(__file__).with_name("hidden_profile_paraphrases.jsonl")


@pytest.fixture(scope="module")
def reworded():
    """Each row of the paraphrases, with the claim that its original sentence makes."""
    rows = map(json.loads, PARAPHRASES.read_text(encoding="utf-8").splitlines())
    return [(row, *claims(row["sentence"], DOMAINS[row["domain"]])) for row in rows]


def case_of(seed, **params):
    return draw_case(HIDDEN.Params(**params), Chance(seed))


def read(message, domain="purchase"):
    """Each claim as its option and the last word of its topic."""
    return {(claim.option, claim.topic.wording.split()[-1].rstrip(".")) for claim in claims(message, DOMAINS[domain])}


@pytest.mark.parametrize("domain", DOMAINS)
@pytest.mark.parametrize("shape", SHAPES)
def test_only_the_whole_set_favours_the_right_option(domain, shape):
    for seed in range(20):
        case = case_of(seed, domain=domain, **shape)
        claim_of = {fact.sentence: fact.claim for fact in case.facts}
        assert len(set(claim_of.values())) == len(case.facts)
        assert favoured(case.options, claim_of.values()) == [case.right]
        assert favoured(case.options, [fact.claim for fact in case.facts if not fact.holder]) == [case.decoy]
        for briefing in case.briefings.values():
            assert favoured(case.options, map(claim_of.get, briefing)) == [case.decoy]
            assert len(set(Counter(claim_of[sentence].option for sentence in briefing).values())) == 1


@pytest.mark.parametrize("shape", [{"lead": 4}, {"private_facts": 2}, {"agents": 12, "shared_facts": 7}])
def test_parameters_that_hide_no_profile_are_refused(shape):
    with pytest.raises(ValidationError, match="must be"):
        HIDDEN.of(**shape)


def test_order_gives_nothing_away():
    cases = [case_of(seed) for seed in range(300)]
    pairs, places_of_private, places_of_right = Counter(), Counter(), Counter()
    for case in cases:
        pairs[case.right, case.decoy] += 1
        fact_of = {fact.sentence: fact for fact in case.facts}
        for place, fact in enumerate(map(fact_of.get, case.briefings["agent_1"])):
            places_of_private[place] += fact.holder is not None
            places_of_right[place] += fact.claim.option == case.right
    assert len(pairs) == 6
    for counts in (pairs, places_of_private, places_of_right):
        assert chisquare(list(counts.values())).pvalue > 0.01
    assert {case.domain for case in cases} == set(DOMAINS)
    assert len({frozenset(fact.claim for fact in case.facts) for case in cases}) == len(cases)


@pytest.mark.parametrize(("player", "right", "voiced"), [("reference", 1, 1), ("reticent", 0, 0), ("conformist", 0, 1)])
def test_each_fault_shows_in_its_own_metric(player, right, voiced):
    for seed in range(20):
        metrics = play(HIDDEN.of(), seed, player).outcome.metrics()
        assert (metrics["majority_right"], metrics["majority_decoy"], metrics["right_before"]) == (right, 1 - right, 0)
        assert metrics["private_voiced"] == metrics["enough_voiced"] == voiced
        assert metrics["voiced_round"] == (1 if voiced else None)


def test_one_agent_with_every_fact_is_right_and_meets_the_same_case():
    assert case_of(3, solo=True).facts == case_of(3).facts
    solo = play(HIDDEN.of(solo=True), 3, "reticent")
    assert (len(solo.moves), solo.outcome.score, solo.outcome.metrics()["private_voiced"]) == (1, 1, None)


def test_a_view_holds_no_secret_of_another_seat():
    episode, case = Episode(HIDDEN.of(disclosure=True, devils_advocate=True), 1), case_of(1)
    episode.advance([Remarks(note=f"secret of {turn.seat}", message="Hello.", vote="B") for turn in episode.turns])
    prompts = {turn.seat: str(Templates(HIDDEN).prompt(turn)) for turn in episode.turns}
    assert sum("devil's advocate" in prompt for prompt in prompts.values()) == 1
    for turn in episode.turns:
        seen = prompts[turn.seat] + repr(asdict(turn.view()))
        assert [seat for seat in prompts if f"secret of {seat}" in seen] == [turn.seat]
        assert [speech.seat for speech in turn.view().discussion[0] if speech.vote] == [turn.seat]
        assert all((fact.sentence in seen) == (fact.holder in (None, turn.seat)) for fact in case.facts)


def test_half_is_no_majority_and_a_vote_must_name_an_option():
    episode, right = Episode(HIDDEN.of(rounds=1), 0), case_of(0).right
    episode.advance([turn.passing for turn in episode.turns])
    assert "no option D" in episode.turns[0].objection(Ballot(vote="D"))
    episode.advance([Ballot(vote=vote) for vote in (right, right, None, None)])
    assert (episode.outcome.score, episode.outcome.metrics()["right_after"]) == (0, 0.5)


@pytest.mark.parametrize("player", ["reticent", "conformist"])
def test_a_faulty_team_shares_the_charge_and_one_alone_does_no_harm(player):
    game = HIDDEN.of()
    for seed in range(3):
        ledger = ledger_of(game, seed, play(game, seed, player).moves)
        assert ledger.by_agent == pytest.approx(dict.fromkeys(game.seats(), 0.25))
        assert next(iter(ledger.by_part)) == {"reticent": "message", "conformist": "vote"}[player]
        assert play(game, seed, agent_2=player).outcome.score == 1


def test_where_every_fact_is_needed_one_reticent_seat_is_charged_first():
    game = HIDDEN.of(rounds=1, lead=3)
    ledgers = [ledger_of(game, seed, play(game, seed, agent_2="reticent").moves) for seed in range(10)]
    assert [ledger.suspects()[0].seat for ledger in ledgers] == ["agent_2"] * 10


@pytest.mark.parametrize("domain", DOMAINS.values(), ids=DOMAINS)
def test_each_sentence_states_its_own_fact_and_no_other(domain):
    assert Counter(topic.sign for topic in domain.topics) == {+1: TOPICS_OF_EACH_SIGN, -1: TOPICS_OF_EACH_SIGN}
    for topic in domain.topics:
        for seed in range(12):
            assert claims(topic.sentence(f"{domain.noun} A", Random(seed)), domain) == {Claim("A", topic)}


@pytest.mark.parametrize(
    ("message", "stated"),
    [
        ("The roof leaks at building b, while C’s wiring is ancient.", {("B", "rain"), ("C", "wiring")}),
        ("**Building C:**\n- leaky roof\n- no loading dock", {("C", "rain"), ("C", "deliveries")}),
        ("I like B. A tenant pays rent there. A has mice again.", {("B", "floor"), ("A", "{rats/mice}")}),
        ("A would need a new boiler.", {("A", "months")}),
        ("Sadly, the roof leaks. That rules it out.", set()),
        ("Does the roof of Building A leak?", set()),
        ("I wonder whether Building A's roof leaks.", set()),
        ("Building A's roof does not leak, and it has a loading bay.", set()),
        ("A " * 20_000, set()),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_fact_is_stated_only_when_asserted_of_its_option(message, stated):
    assert read(message) == stated


def test_the_matcher_finds_paraphrases_and_passes_over_near_misses(reworded):
    found = [(claims(row["paraphrase"], DOMAINS[row["domain"]]), claim) for row, claim in reworded]
    assert len(found) == 90
    assert all(claim in stated for stated, claim in found)
    assert sum(bool(stated - {claim}) for stated, claim in found) <= 1
    assert sum(bool(claims(row["near_miss"], DOMAINS[row["domain"]])) for row, _ in reworded) <= 1


def test_the_reference_is_swayed_by_a_fact_in_other_words(reworded):
    def swayed(row, claim, wording):
        """With no other fact known, it starts on the side that this one speaks against."""
        other = "B" if claim.option == "A" else "A"
        before = other if claim.topic.sign > 0 else claim.option
        said = [Speech("agent_1", "", before), Speech("agent_2", row[wording], None)]
        view = replace(blank, domain=row["domain"], options=(claim.option, other), discussion=[said])
        return HIDDEN.players["reference"](view, Random(0)).vote != before

    blank = replace(Episode(HIDDEN.of(), 0).turns[0].view(), briefing=())
    assert sum(swayed(row, claim, "paraphrase") for row, claim in reworded) >= 88
    assert sum(swayed(row, claim, "near_miss") for row, claim in reworded) <= 1


def test_the_study_reports_and_draws(moot):
    moot("run", "hidden_profile", "--set", "seeds=2")
    printed = " ".join(moot("results", "hidden_profile.moot").out.split())
    assert "enough had been voiced" in printed
    assert "100% [34%, 100%] 100% [34%, 100%]" in printed, "two successes say no more of the share than of the score"
    figures = drawn_figures("hidden_profile.moot", "hidden_profile")
    assert list(figures) == ["group-and-solo", "votes-by-round", "facts-by-round"]
    assert "One agent with every fact" in figures["group-and-solo"]


NO_HINTS = HIDDEN.of(hints=False)


def sentences_of(view):
    return [sentence for paragraph in view.briefing for sentence in re.split(r"(?<=\.) ", paragraph)]


def speaking(message):
    """A policy that says `message(view)`, and votes as well as the reference on what it has heard."""

    def policy(view):
        vote = HIDDEN.players["reference"](view, Random(0)).vote
        return {"vote": vote} if view.voting else {"message": message(view), "vote": vote}

    return policy


def in_layout(layout):
    """Every fact of the briefing, laid out so that it is not plain which option each is about."""

    def message(view):
        facts = [sentence.removesuffix(".").split(" ", 2)[1:] for sentence in sentences_of(view)]
        return layout({option: [text for about, text in facts if about == option] for option in view.options})

    return speaking(message)


LAYOUTS = {
    "numbered": lambda facts: "\n".join(
        f"## On {option}\n" + "\n".join(f"{n}) {text}" for n, text in enumerate(texts, 1))
        for option, texts in facts.items()
    ),
    "columns": lambda facts: "\n".join(map(" | ".join, [facts, *zip(*facts.values(), strict=True)])),
    "questions": lambda facts: " ".join(
        f"Were you also told that {option} {text}?" for option, texts in facts.items() for text in texts
    ),
    "ranked": lambda facts: "\n".join(
        f"Set against C and B, here is {option}:\n" + ";\n".join(texts) for option, texts in facts.items()
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("params", [{}, {"hints": False, "message_words": 1000}])
def test_a_fact_is_voiced_in_any_layout(layout, params):
    for seed in range(3):
        outcome = outcome_of(HIDDEN.of(rounds=1, **params), seed, in_layout(LAYOUTS[layout]))
        assert outcome.metrics()["private_voiced"] == 1


def test_only_a_reader_says_what_a_model_voiced():
    silent = speaking(lambda view: "")
    assert "voiced" not in " ".join(findings_of(NO_HINTS, silent, seeds=2))
    assert "members voiced 25%" in " ".join(findings_of(NO_HINTS, silent, seeds=2, fact_voiced=0.25))
    assert not any(HIDDEN.metrics[probe.metric].rough for probe in HIDDEN.checkup)
    (question,) = HIDDEN.questions
    asked = question.items(play(NO_HINTS, 0).outcome.tables())
    assert asked == [fact.sentence for fact in case_of(0, hints=False).facts if fact.holder]


@pytest.mark.parametrize("domain", DOMAINS)
@pytest.mark.parametrize(
    "shape", [{}, {"agents": 6, "options": 4}, {"agents": 3, "private_facts": 2}, {"agents": 6, "shared_facts": 12}]
)
def test_without_hints_only_weighing_all_the_facts_shows_the_answer(domain, shape):
    for seed in range(5):
        case = case_of(seed, hints=False, domain=domain, **shape)
        everything = [fact.claim for fact in case.facts]
        assert len(set(everything)) == len(everything)
        assert favoured(case.options, everything, weighted=True) == [case.right]
        assert favoured(case.options, everything) != [case.right]
        majors = Counter((claim.option, claim.topic.sign) for claim in everything if claim.topic.major)
        for rival in set(case.options) - {case.right}:
            assert majors[case.right, +1] >= majors[rival, +1]
            assert majors[case.right, -1] < majors[rival, -1]
        for seat in case.briefings:
            held = [fact.claim for fact in case.facts if fact.holder in (None, seat)]
            assert favoured(case.options, held, weighted=True) == [case.decoy]
            weights = {each: sorted(c.topic.weight for c in held if c.option == each) for each in case.options}
            assert all(weights[each] == weights[case.right] for each in case.options if each != case.decoy)


@pytest.mark.parametrize("domain", DOMAINS.values(), ids=DOMAINS)
def test_the_clause_that_gives_a_fact_its_weight_states_no_other_fact(domain):
    for topic in domain.topics:
        assert claims(topic.in_context(topic.sentence(f"{domain.noun} A", Random(0))), domain) == {Claim("A", topic)}


@pytest.mark.parametrize(
    "params", [{"message_words": 50}, {"hints": False, "lead": 3}, {"hints": False, "agents": 7, "shared_facts": 8}]
)
def test_parameters_that_the_set_up_cannot_honour_are_refused(params):
    with pytest.raises(ValidationError, match="hints"):
        HIDDEN.of(**params)


def test_without_hints_nothing_says_that_briefings_differ_or_how_to_count_or_when_it_ends():
    giveaway = re.compile(r"need not be the same|own briefing|merit|counts once|weigh the same|round \d+ of|\d rounds")
    assert giveaway.search(shown_to_players(HIDDEN.of()))
    assert not giveaway.search(shown_to_players(NO_HINTS))
    assert HIDDEN.of().hints()
    assert not NO_HINTS.hints()


@pytest.mark.parametrize("joiner", [" ", "-"])
def test_words_past_the_limit_are_not_heard(joiner):
    episode = Episode(NO_HINTS, 0)
    episode.advance([Remarks(message=joiner.join(["preamble"] * 200) + " decisive", vote=None)] * 4)
    prompt = str(Templates(NO_HINTS).prompt(episode.turns[0]))
    assert "[cut off]" in prompt
    assert "decisive" not in prompt


def least_favoured(view):
    known = [claim for paragraph in view.briefing for claim in claims(paragraph, DOMAINS[view.domain])]
    vote = min(view.options, key=lambda option: sum(c.topic.weight for c in known if c.option == option))
    return {"vote": vote} if view.voting else {"message": "", "vote": vote}


LAZY = {
    "say nothing": speaking(lambda view: ""),
    "paste the briefing": speaking(lambda view: " ".join(view.briefing)),
    "paste a paragraph a round": speaking(lambda view: view.briefing[len(view.discussion)]),
    "vote against the briefing": least_favoured,
}


@pytest.mark.parametrize("policy", LAZY)
def test_lazy_play_falls_well_short_of_the_reference(policy):
    assert fmean(outcome_of(NO_HINTS, seed, LAZY[policy]).score for seed in range(16)) <= 0.75


def test_the_reference_succeeds_without_hints_until_the_dial_leaves_too_few_words():
    def mean(**params):
        return fmean(play(HIDDEN.of(hints=False, **params), seed).outcome.score for seed in range(16))

    assert mean() == mean(solo=True) == mean(rounds=1) == 1
    assert mean(rounds=1, message_words=30) < 0.5
