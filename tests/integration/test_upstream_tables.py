"""The tool that refreshes the tables of flags and fields, on the real programs."""

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._model.releases import version_facts
from tests.lab import programs
from tools import upstream_tables


@pytest.fixture(scope="module")
def found():
    return upstream_tables.of_release(programs.CONDA / "bin")


def test_a_refresh_changes_nothing(found):
    for path, text in upstream_tables.stored().refreshed(found).texts().items():
        assert text == path.read_text()


def test_the_programs_name_every_field_but_the_dated_ones_of_later_releases(found):
    unseen = {
        tuple(f"{place}.{name}".split(".", 1))
        for place, names in upstream_tables.stored().fields.items()
        for name in names.keys() - found.fields[place].keys()
    }
    assert ("KubeletConfiguration", "defaultPodSysctls") in unseen
    assert all(version_facts.BY_NAME[each].minor > found.minor for each in unseen)


def test_a_refresh_adds_and_corrects_and_keeps_what_a_later_release_has(found):
    flags = {"kube-apiserver": {"event-ttl": "text", "later-flag": "integer"}}
    fields = {"KubeletConfiguration": {"maxPods": "text", "later": "object"}, "KubeletConfiguration.later": {}}
    new = upstream_tables.Tables(flags, fields, 99).refreshed(found)
    assert (new.minor, new.fields["KubeletConfiguration.later"]) == (99, {})
    wanted_flags = {"event-ttl": "duration", "later-flag": "integer", "profiling": "boolean"}
    assert wanted_flags.items() <= new.flags["kube-apiserver"].items()
    wanted_fields = {"maxPods": "integer", "later": "object", "syncFrequency": "duration", "cgroupDriver": "text"}
    assert wanted_fields.items() <= new.fields["KubeletConfiguration"].items()
