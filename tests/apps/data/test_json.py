"""Rows of JSON."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fourops.apps.data.rows import parse_row

texts = st.text(st.characters(max_codepoint=0x80)) | st.text(st.characters(exclude_categories=()))
integers = st.integers() | st.integers(-(10**30), 10**30)
values = st.recursive(
    st.none() | st.booleans() | integers | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)
rows = st.dictionaries(texts, values, max_size=3)


@given(rows)
def test_a_row_is_read_as_json_reads_it(row):
    text = json.dumps(row)
    assert repr(parse_row(text)) == repr((json.loads(text), None))


@pytest.mark.parametrize(
    "text", ['{"a": 1, "a" : 2}', '{"b": [{"a": 1, "a": 2}]}', '{"a": 1, "a": "\\u003A"}']
)
def test_a_key_given_twice_is_noticed(text):
    assert "given twice" in parse_row(text)[1]


def test_nan_is_null_beside_a_lone_surrogate(run):
    rows = run("a.jsonl", '{"nums": [3, 8], "target": 24, "x": NaN, "y": "\\ud800"}\n' * 2)
    assert [(row["input"]["x"], row["input"]["y"]) for row in rows] == [(None, "\ud800")] * 2
