"""Whatever is wrong with a file, the result is runs or an InputError."""

import json
import random
import zipfile
from contextlib import suppress

import pytest
from support.logs import FIXTURES, assistant, load, trace_of, user, warns, write

from moot.errors import InputError
from moot.readers import containers, read, read_labelled

NAMES = sorted(path.name for path in FIXTURES.iterdir())
ODDITIES = [None, True, -1, 1e308, "", "x", "{}", "[[", [], [None], [[]], {}, {"type": []}, {"role": {}}, "\ud800"]


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def survives(path):
    with suppress(InputError):
        for trace, _ in read_labelled(path):
            assert [step.index for step in trace.steps] == list(range(len(trace.steps)))
            assert all(step.agent and isinstance(step.agent + step.text + step.reasoning, str) for step in trace.steps)


@pytest.mark.parametrize("name", NAMES)
def test_damaged_bytes(name):
    content, path = (FIXTURES / name).read_bytes(), write(name, "")
    for seed in range(15):
        luck = random.Random(seed)
        start, end = sorted(luck.sample(range(len(content)), 2))
        middle = luck.choice([b"", content[start:end] * 2, luck.randbytes(3), bytes(end - start)])
        path.write_bytes(content[:start] + (middle + content[end:] if seed % 4 else b""))
        survives(path)


@pytest.mark.parametrize("name", [name for name in NAMES if name.endswith((".json", ".jsonl"))])
def test_values_of_the_wrong_type(name):
    for seed in range(15):
        luck, value = random.Random(seed), load(name)
        for holder, key in luck.choices(list(places(value)), k=12):
            holder[key] = luck.choice(ODDITIES)
        survives(write(name, "\n".join(map(json.dumps, value if name.endswith("l") else [value]))))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\n \n", "log.json: the file is empty"),
        ("[]", "no steps"),
        ('{"name": "a", "value": 1}', r"no log that Moot knows \(its fields: name, value\)"),
        ('[\n{"role": "user",\n "content": oops}]', "line 3, column 13: not valid JSON"),
        ("{\n'messages': [\n'cut\n]}", "line 3: not valid JSON, which needs double quotes"),
        (json.dumps({"messages": [user("a"), {"content": "b"}]}), "message 1: a message needs a `role`"),
        (json.dumps([user("a"), None]), "item 1: a message needs a `role`"),
        ("[" * 201 + "]" * 201, "limit of 200 levels"),
        ("[" * 1_000_000, "limit of 200 levels"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_explained(content, cause):
    with pytest.raises(InputError, match=cause):
        trace_of(content)


def test_text_that_is_not_utf8_is_named():
    (path := write("log.json", "")).write_bytes(json.dumps([user("é")]).encode("utf-16"))
    with pytest.raises(InputError, match="Save it as UTF-8"):
        list(read(path))


def test_a_file_past_the_size_limit_is_refused_unread():
    with (path := write("log.json", "[")).open("ab") as file:
        file.truncate(containers.LARGEST_FILE + 1)
    with pytest.raises(InputError, match="limit of 1,024 MB"):
        list(read(path))


def test_an_archive_is_judged_by_what_it_unpacks_to(monkeypatch):
    monkeypatch.setattr("moot.readers.archives.LARGEST_DOCUMENT", 1 << 20)
    with zipfile.ZipFile("log.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("samples/1_epoch_1.json", " " * (2 << 20))
    with pytest.raises(InputError, match="limit of 1 MB"):
        list(read("log.eval"))


@pytest.mark.parametrize("broken", [0, 1, 2])
def test_the_other_lines_are_read_before_a_broken_one_is_named(broken):
    lines = [json.dumps({"messages": [assistant("hi")]})] * 3
    lines[broken] = lines[broken][:-5]
    traces = read(write("log.jsonl", "\n".join(lines)))
    assert [len(next(traces).steps) for _ in range(2)] == [1, 1]
    with pytest.raises(InputError, match=f"line {broken + 1}: not valid JSON"):
        next(traces)


def test_an_export_that_is_still_being_written_reads_with_a_warning():
    trace = trace_of((FIXTURES / "otel-attributes.jsonl").read_text()[:-50], "log.jsonl")
    assert len(trace.steps) == 8
    assert warns(trace, "cut short")
