"""Python values reach a study through TOML text, unchanged."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.errors import InputError
from moot.study.config.keys import assignments, parse_assignment, parse_value

PLAIN = st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()


def through_text(value):
    (text,) = assignments({"params.x": value})
    return parse_value(parse_assignment("--set", text)[1])


@given(st.recursive(PLAIN, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=6))
def test_any_value_comes_back(value):
    assert through_text(value) == value


def test_ranges_and_numpy_values_become_plain():
    assert through_text([range(2), np.arange(2), np.int64(3), np.bool_(1)]) == [[0, 1], [0, 1], 3, True]


def test_none_is_refused_by_its_key():
    with pytest.raises(InputError, match=r"params\.x: a study cannot hold None"):
        through_text(None)
