"""A reading says where it is incomplete, and says nothing where it is whole."""

import pytest
from support.logs import assistant, call, trace_of, user, warns
from support.spans import model

REPLY = model(1, [], assistant("Hi", name="a"))


def asks(*names):
    return assistant(None, name="a", tool_calls=[call(name, name) for name in names])


def answers(*names):
    return user([{"type": "tool_result", "tool_use_id": name, "content": "ok"} for name in names])


def test_calls_and_results_that_do_not_pair():
    assert trace_of([asks("f", "g"), answers("g", "f")]).warnings == ()
    assert warns(trace_of([asks("f", "g"), answers("f")]), "The call of g at step 0 has no result")
    assert warns(trace_of([asks("f"), answers("f", "x", "y")]), "2 results, the first of tool at step 1, have no call")


def test_a_handoff_needs_no_result_but_another_speaker():
    assert trace_of([asks("transfer_to_b"), assistant("Hi", name="b")]).warnings == ()
    assert warns(trace_of([asks("transfer_to_b"), assistant("Hi", name="a")]), "step 0 hands over to b")


def test_a_message_whose_words_stand_under_an_unknown_key():
    assert warns(
        trace_of([user("Hi"), assistant(None, final_answer="It is too heavy.")]), "no step, the first at item 1"
    )
    assert not warns(trace_of([user("Hi"), assistant(None, finish_reason="content filter")]), "no step")


@pytest.mark.parametrize(
    ("first", "last"),
    [
        ({"meta": {"cursor": "abc"}}, {"meta": {}}),
        ({"meta": {"page": 1, "totalPages": 2}}, {"meta": {"page": 2, "totalPages": 2}}),
        ({"cursors": {"next": "abc"}}, {"cursors": {"next": None}}),
        ({"has_more": True}, {"has_more": False}),
        ({"next_cursor": "abc"}, {"next_cursor": None}),
    ],
)
def test_one_page_of_several(first, last):
    pages = [{"data": [REPLY]} | first, {"data": []} | last]
    assert warns(trace_of(pages[0]), "one page of several")
    assert trace_of(pages, "log.jsonl").warnings == ()
