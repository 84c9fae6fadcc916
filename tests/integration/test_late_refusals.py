"""A refusal says that no host was changed only where that is true."""

import json

import pytest

from tests.support.controller import inventory, run
from tests.support.inventories import host_facts

FACTS = {"ansible.builtin.set_fact": {"k8s_node": host_facts("cp1", "192.0.2.1", {}), "cacheable": True}}
PLAN = {"portside.k8s.cluster_plan": {"purpose": "reset"}, "register": "k8s_plan"}
HOSTS_FILE_EDITED = {"ansible.builtin.debug": {"msg": "read"}, "changed_when": True, "register": "_k8s_facts"}
UNCHANGED = "No host was changed."


@pytest.mark.parametrize(
    ("earlier", "ending"),
    [
        ([], UNCHANGED),
        ([PLAN], "What ran before this check stays as it is."),
        ([HOSTS_FILE_EDITED], "Only /etc/hosts was changed, on cp1."),
    ],
    ids=["first play", "after a play", "after the hosts file"],
)
def test_a_refusal_ends_with_what_was_changed(tmp_path, earlier, ending):
    play = {"hosts": "all", "gather_facts": False}
    refused = {**play, "vars": {"portside_also_reset": ["w9"]}, "tasks": [PLAN]}
    (tmp_path / "play.yml").write_text(json.dumps([{**play, "tasks": [FACTS, *earlier]}, refused]))
    done = run(tmp_path / "play.yml", inventory(tmp_path / "hosts.json", cp1="192.0.2.1"))
    done.failed_with("portside_also_reset names w9", ending)
    assert (UNCHANGED in done.text) == (ending == UNCHANGED)
