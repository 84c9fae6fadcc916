"""Stored records of an earlier format, with made-up later formats."""

import json

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._host.system import state
from ansible_collections.portside.k8s.plugins.module_utils._model.base import formats
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError


@pytest.fixture(autouse=True)
def later_formats(monkeypatch, tmp_path):
    monkeypatch.setattr(state, "FOLDER", tmp_path)
    steps = [lambda old: {"names": [old["name"]]}, lambda old: {"hosts": old["names"]}]
    monkeypatch.setitem(formats.MIGRATIONS, "made-up.json", steps)


@pytest.mark.parametrize(
    "stored", [{"format": 1, "name": "a"}, {"format": 2, "names": ["a"]}, {"format": 3, "hosts": ["a"]}]
)
def test_a_record_of_any_earlier_format_is_read_and_stays_as_it_is(tmp_path, stored):
    (tmp_path / "made-up.json").write_text(json.dumps(stored))
    assert state.load("made-up") == {"hosts": ["a"]}
    assert json.loads((tmp_path / "made-up.json").read_text()) == stored


def test_each_kind_is_written_with_its_own_number(tmp_path):
    for name in ("made-up", "other"):
        state.save(name, {"hosts": []})
    assert (tmp_path / "made-up.json").read_text() == '{\n  "format": 3,\n  "hosts": []\n}\n'
    assert (tmp_path / "other.json").read_text() == '{\n  "format": 1,\n  "hosts": []\n}\n'


@pytest.mark.parametrize(("name", "number"), [("made-up", 4), ("other", 2)])
def test_a_later_format_is_refused(tmp_path, name, number):
    (tmp_path / f"{name}.json").write_text(json.dumps({"format": number}))
    with pytest.raises(PortsideError, match=f"{name}.json has format {number}, from a later release"):
        state.load(name)
