import pytest

from ansible_collections.portside.k8s.plugins.module_utils._model.base import documents, limits
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.kube import objects

LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LAUGHS, "expands to more than"),
        ("[" * 101 + "]" * 101, "nests deeper than 100"),
        ("[" * 100_000, "nest"),
        ('{"a":' * 100_000, "nests deeper"),
        ("#" * (limits.MAX_BYTES + 1), "larger than 32 MiB"),
        ("a: &a [*a]", "contains itself"),
        (f"a: &a {'x' * 2**20}\nb: [{'*a, ' * 100_000}]", "larger than 32 MiB"),
        ("a: !!bool maybe", "not valid YAML"),
        ("a: b\npassword: hunter: 2", "not valid YAML at line 2"),
        ("a:\n\tb: c", "line 2.*a tab in its indentation"),
        ("apiVersion: v1\nkind: Secret\nmetadata: {}", "object 1 has no metadata.name"),
    ],
    ids=["aliases", "depth", "yaml-depth", "json-depth", "size", "cycle", "long", "tag", "syntax", "tab", "nameless"],
)
def test_bad_text_is_refused_without_being_quoted(text, message):
    with pytest.raises(PortsideError, match=message) as caught:
        objects.read(text)
    assert "hunter" not in str(caught.value)


def test_aliases_and_merges_work():
    assert documents.read("a: &a {x: 1}\nb: {<<: *a, z: 0644}") == [{"a": {"x": 1}, "b": {"x": 1, "z": 420}}]


def test_utf16_is_named():
    with pytest.raises(PortsideError, match="Save it as UTF-8"):
        documents.decode("a: b".encode("utf-16"))
