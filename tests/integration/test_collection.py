"""The collection's own documentation."""

import importlib
import json
import os
import subprocess

from tests.lab.layout import PROJECT


def ansible(*command):
    environment = {**os.environ, "ANSIBLE_COLLECTIONS_PATH": str(PROJECT / "collections")}
    return subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True, env=environment
    ).stdout


def test_each_module_documents_exactly_its_options():
    names = sorted(path.stem for path in (PROJECT / "plugins/modules").glob("*.py"))
    pages = json.loads(ansible("ansible-doc", "--json", *(f"portside.k8s.{name}" for name in names)))
    for name in names:
        page = pages[f"portside.k8s.{name}"]
        assert f"portside.k8s.{name}:" in page["examples"]
        assert page["return"]
        module = importlib.import_module(f"ansible_collections.portside.k8s.plugins.modules.{name}")
        if hasattr(module, "OPTIONS"):  # the others only document an action
            assert essentials(page["doc"].get("options", {})) == essentials(module.OPTIONS), name


def essentials(options):
    keys = ("type", "elements", "default", "choices", "required")
    return {name: [option.get(key) for key in keys] for name, option in options.items()}


def test_the_manual_shows_the_playbook_that_the_modules_scenario_runs():
    playbook = (PROJECT / "docs/examples/playbooks/without-roles.yml").read_text().removeprefix("---\n")
    assert playbook in (PROJECT / "docs/modules.md").read_text()
