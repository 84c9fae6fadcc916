"""as_planned runs each module as that module would run itself."""

import importlib
import re

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._ops import calls
from ansible_collections.portside.k8s.plugins.plugin_utils.cluster import purpose
from ansible_collections.portside.k8s.plugins.plugin_utils.steps import planned_options
from tests.lab.layout import PROJECT


@pytest.mark.parametrize("name", [*planned_options.NAMES, "node_facts"])
def test_a_call_has_its_modules_planner_and_lock(name, monkeypatch):
    module, seen = importlib.import_module(f"ansible_collections.portside.k8s.plugins.modules.{name}"), []
    monkeypatch.setattr(module, "run_module", lambda _, planner, locks=False, **__: seen.append((planner, locks)))
    module.main()
    assert seen == [(calls.planner(name), name in calls.LOCKING)]
    # Without that import, Ansible would not send the file.
    room, file = calls.planner(name).__module__.split(".")[-2:]
    assert re.search(rf"{room} import [^.]*\b{file}\b", (PROJECT / "plugins/module_utils/_ops/calls.py").read_text())


@pytest.mark.parametrize(
    ("listed", "included", "expected"),
    [
        ("", "", "site"),
        ("backup", "backup", "operate"),
        ("backup ingress", "backup", "site"),
        ("", "backup", "site"),
        ("proxy upgrade", "proxy", "upgrade"),
        ("", "removal", "remove"),
    ],
)
def test_the_purpose_follows_from_the_roles(listed, included, expected):
    names = [[f"portside.k8s.{name}" for name in each.split()] for each in (listed, included)]
    variables = {"ansible_play_role_names": [*names[0], "restore"], "ansible_parent_role_names": names[1]}
    assert purpose.of(variables) == expected
