import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.node import labels_and_taints

PIECES = st.sampled_from(["a", "b.c", "/", "=", ":", ",", " ", "-", "[", "]", "{", "}", "'", "noschedule", "NoExecute"])
WORDS = st.sampled_from(["key", "value", "effect", "NoSchedule", "a=b", "a=b:noexecute"]) | st.lists(PIECES).map(
    "".join
)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary() | st.dates() | WORDS
ANYTHING = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(SCALARS, inner, max_size=3)
)


@pytest.mark.parametrize(
    "value",
    [
        {"a": True, "example.com/b": 2, "c": None},
        "a=true,example.com/b=2, c=",
        ["a=true", "example.com/b=2", "c="],
        "['a=true', 'example.com/b=2', 'c=']",
        '{"a": true, "example.com/b": 2, "c": ""}',
    ],
)
def test_labels_in_every_form(value):
    assert labels_and_taints.labels(value) == {"a": "true", "example.com/b": "2", "c": ""}


@pytest.mark.parametrize(
    "value",
    [
        ["gpu=true:noschedule", "gpu:NoExecute"],
        "gpu=true:NoSchedule,gpu=:NOEXECUTE",
        [{"key": "gpu", "value": True, "effect": "NoSchedule"}, {"key": "gpu", "value": "", "effect": "noExecute"}],
        '[{"key": "gpu", "value": "true", "effect": "NoSchedule"}, {"key": "gpu", "effect": "NoExecute"}]',
    ],
)
def test_taints_in_every_form(value):
    assert labels_and_taints.taints(value) == [
        {"key": "gpu", "value": "true", "effect": "NoSchedule"},
        {"key": "gpu", "effect": "NoExecute"},
    ]


@pytest.mark.parametrize("value", [None, "", [], {}, "[]", "{}"])
def test_nothing(value):
    assert (labels_and_taints.labels(value), labels_and_taints.taints(value)) == ({}, [])


@pytest.mark.parametrize(
    ("parse", "value", "message"),
    [
        (labels_and_taints.labels, "gpu", "Write key=value"),
        (labels_and_taints.labels, "a=1,a=2", 'a: it is given twice, as "1" and "2"'),
        (labels_and_taints.labels, {"a b": "c"}, '"a b" is not a key'),
        (labels_and_taints.labels, {"Example.com/a": "c"}, "lower-case domain"),
        (labels_and_taints.labels, {"a": "x" * 64}, "a: .* up to 63"),
        (labels_and_taints.labels, {"a": ["b"]}, "a: expected one value"),
        (labels_and_taints.labels, True, "expected a mapping"),
        (labels_and_taints.taints, "gpu=true", "Write key=value:NoSchedule"),
        (labels_and_taints.taints, "gpu:NoSchedul", r"gpu: .* Did you mean NoSchedule\?"),
        (labels_and_taints.taints, "gpu:NoSchedule-", "leave it out"),
        (labels_and_taints.taints, ["a=1:NoSchedule", "a=2:noschedule"], "a:NoSchedule is given twice"),
        (labels_and_taints.taints, [{"key": "a", "efect": "NoSchedule"}], r"Did you mean effect\?"),
        (labels_and_taints.taints, [{"key": "a"}], 'a: the effect "" is not one of'),
    ],
)
def test_mistakes_are_explained(parse, value, message):
    with pytest.raises(PortsideError, match=message):
        parse(value)


@pytest.mark.parametrize("parse", [labels_and_taints.labels, labels_and_taints.taints])
@given(value=ANYTHING)
def test_any_input_is_refused_or_parses_to_a_fixed_point(parse, value):
    try:
        parsed = parse(value)
    except PortsideError:
        return
    assert parse(parsed) == parsed
