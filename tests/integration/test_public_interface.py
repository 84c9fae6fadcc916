"""What release 0.1.0 offered its users is still there."""

import json
import os
import subprocess
from pathlib import Path

import yaml

from ansible_collections.portside.k8s.plugins.plugin_utils.inventory.settings import SETTINGS
from tests.lab.layout import PROJECT

RELEASED = Path(__file__).with_name("public_interface.yml")


def pages(kind, folder):
    names = [f"portside.k8s.{path.stem}" for path in (PROJECT / "plugins" / folder).glob("*.py")]
    done = subprocess.run(
        ["ansible-doc", "--json", f"--type={kind}", *names],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
        env={**os.environ, "ANSIBLE_COLLECTIONS_PATH": str(PROJECT / "collections")},
    )
    return {name.removeprefix("portside.k8s."): page for name, page in json.loads(done.stdout).items()}


def spellings(entries, prefix=""):
    """Each name and alias, with `parent.name` for a nested one and `name=choice` for a choice."""
    for name, entry in (entries or {}).items():
        for spelling in (name, *entry.get("aliases", [])):
            yield prefix + spelling
            yield from (f"{prefix}{spelling}={choice}" for choice in entry.get("choices", []))
            yield from spellings(entry.get("suboptions") or entry.get("contains"), f"{prefix}{spelling}.")


def offered():
    plugins = {
        kind: {
            name: {
                "options": sorted(spellings(page["doc"].get("options"))),
                "returns": sorted(spellings(page.get("return"))),
            }
            for name, page in pages(kind, folder).items()
        }
        for kind, folder in (("module", "modules"), ("filter", "filter"), ("lookup", "lookup"))
    }
    return {
        **plugins,
        "role": sorted(path.parents[1].name for path in PROJECT.glob("roles/*/tasks/main.yml")),
        "playbook": sorted(path.stem for path in PROJECT.glob("playbooks/*.yml")),
        "setting": sorted(f"portside_{name}" for name in SETTINGS),
        "action_group": yaml.safe_load((PROJECT / "meta/runtime.yml").read_text())["action_groups"],
    }


def missing(released, present, path=()):
    for name in released:
        if name not in present:
            yield " ".join((*path, name))
        elif isinstance(released, dict):
            yield from missing(released[name], present[name], (*path, name))


def test_nothing_that_was_released_is_gone():
    assert list(missing(yaml.safe_load(RELEASED.read_text()), offered())) == []


def test_a_name_that_is_gone_is_found_at_any_depth():
    released = {"module": {"drain": {"options": ["state", "state=open"]}, "reset": {}}, "role": ["node"]}
    present = {"module": {"drain": {"options": ["state", "force"]}}, "role": []}
    assert list(missing(released, present)) == ["module drain options state=open", "module reset", "role node"]
