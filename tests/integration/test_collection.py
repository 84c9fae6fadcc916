"""The collection as users get it."""

import importlib
import json
import os
import subprocess
import tarfile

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


def test_the_tarball_holds_the_product_and_nothing_else(tmp_path):
    ansible("ansible-galaxy", "collection", "build", PROJECT, "--output-path", tmp_path)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as archive:
        top = {name.split("/")[0] for name in archive.getnames()}
    assert top >= {"docs", "meta", "playbooks", "plugins", "roles", "README.md", "LICENSE"}
    assert not top & {"tests", "molecule", "collections", ".venv", ".git"}


def test_the_manual_shows_the_playbook_that_the_modules_scenario_runs():
    playbook = (PROJECT / "docs/examples/playbooks/without-roles.yml").read_text().removeprefix("---\n")
    assert playbook in (PROJECT / "docs/modules.md").read_text()
