import json

from support.otlp import batch, post, reply_fields, serving, span

from moot.readers import log_files


def test_a_second_instrumentors_lone_trace_is_hidden_once_its_call_comes(tmp_path):
    def lone(trace, words):
        fields = {"openinference.span.kind": "LLM", "output.value": json.dumps(words)}
        return span(trace, 2, fields)

    with serving("collect", tmp_path / "logs", "--port", 0) as (_, address):
        post(address, batch(lone(1, "Yes"), lone(2, "No")))
        assert len(list(log_files([tmp_path / "logs"]))) == 2
        post(address, batch(span(3, 2, reply_fields("judge", "Yes"), parent=1)))
    assert [int(path.stem) for path in log_files([tmp_path / "logs"])] == [2, 3]
