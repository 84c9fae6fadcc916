"""Write meta/runtime.yml from the modules. `make specs` runs it."""

from __future__ import annotations

import importlib
from pathlib import Path

import yaml

from tools.role_specs import Indenting

PROJECT = Path(__file__).resolve().parents[1]
HEADER = "---\n# Written by `make specs`, from the modules and tools/runtime.py.\n"
# Each group, with an option that all its modules have.
GROUPS = {"proxy": "use_proxy", "kubeconfig": "kubeconfig"}


def text() -> str:
    names = sorted(path.stem for path in (PROJECT / "plugins/modules").glob("*.py"))
    loaded = {
        name: importlib.import_module(f"ansible_collections.portside.k8s.plugins.modules.{name}") for name in names
    }
    options = {name: each.MODULE.options for name, each in loaded.items() if hasattr(each, "MODULE")}
    without_action = [name for name in options if not (PROJECT / f"plugins/action/{name}.py").exists()]
    document = {
        "requires_ansible": ">=2.19.0",
        "action_groups": {
            group: [name for name in options if option in options[name]] for group, option in GROUPS.items()
        },
        "plugin_routing": {"modules": {name: {"action_plugin": "portside.k8s.on_node"} for name in without_action}},
    }
    return HEADER + yaml.dump(document, Dumper=Indenting, sort_keys=False)


if __name__ == "__main__":
    (PROJECT / "meta/runtime.yml").write_text(text())
