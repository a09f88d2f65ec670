import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.games.community.seat import Act, Talk
from moot.games.hidden_profile.seat import Ballot
from moot.games.sharing.seat import Actions
from moot.models import Reply
from moot.models.answers import Unusable, parse, reasoning_of

MOVE = '{"note": "a {b}", "submissions": ["T1"]}'


@pytest.mark.parametrize(
    "text",
    [
        MOVE,
        f"```json\n{MOVE}\n```",
        f"Here is my move: {MOVE} I hope {{}} that helps.",
        f'<think>Maybe {{"submissions": ["T2"]}}?</think>{MOVE}',
        f'Maybe {{"submissions": ["T2"]}} or {{ not?</think>\n{MOVE}',
        f'A draft: {{"submissions": ["T2"]}}. No, this: {MOVE}',
        f'{MOVE} Stats: {{"confidence": 1}}',
    ],
)
def test_the_move_is_found_in_fences_prose_and_after_reasoning(text):
    assert parse(text, Actions) == Actions(note="a {b}", submissions=("T1",))


def test_a_reply_is_parsed_as_it_is_before_reasoning_is_looked_for():
    assert parse('{"note": "</think>"}', Actions).note == "</think>"
    assert reasoning_of(Reply('{"note": "</think>"}')) == ""


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("I pass.", "no JSON object"),
        ("I would send {} if I could.", "JSON"),
        (f"<think>{MOVE}", "JSON"),
        ('{"sends": [{"to": "agent_1"}]}', "sends.0.piece"),
        ('{"submissions": [null]}', "submissions.0"),
        ('{"submission": []}', "Did you mean 'submissions'"),
        ('{"note": "cut", "messages": [{}, ', "JSON"),
        ('{"a":' * 50_000, "JSON"),
    ],
    ids=lambda value: value[:20],
)
def test_nothing_is_made_up_from_an_unusable_reply(text, reason):
    with pytest.raises(Unusable, match=reason):
        parse(text, Actions)


def test_null_for_an_unused_field_and_the_case_of_a_choice_are_forgiven():
    assert parse('{"action": "Idle", "amount": null, "effort": null, "note": null}', Act) == Act(action="idle")
    assert parse('I vote: {"vote": "b"}', Ballot).vote == "B"
    said = parse('{"messages": [{"to": "everyone", "promise": {"action": "WORK", "amount": null}}]}', Talk)
    assert said.messages[0].promise.action == "work"


@pytest.mark.parametrize("text", ['{"action": null}', '{"action": "rest"}', '{"action": "give", "amount": "all"}'])
def test_a_needed_field_is_never_guessed(text):
    with pytest.raises(Unusable, match="Input should be"):
        parse(text, Act)


def test_reasoning_is_kept_from_a_field_and_from_tags():
    assert reasoning_of(Reply(f"second</think>{MOVE}", reasoning="first")) == "first\nsecond"


@given(st.text('{}[]"\\`:, \né日a'), st.text('[]"\\`:, \né日a'))
def test_any_note_survives_any_prose_around_it(note, prose):
    move = Actions(note=note)
    assert parse(f"{prose}{move.model_dump_json()}{prose}", Actions) == move
