"""Imports point one way. The files are parsed, so an import inside a function or for typing counts too."""

import ast
import graphlib
import importlib.util
import sys

import pytest

from tests.lab.layout import PROJECT

ROOT = "ansible_collections.portside.k8s.plugins"
NODE = ("module_utils._model", "module_utils._host", "module_utils._ops", "module_utils._module")
# A layer, and the others that it may import.
LAYERS = {
    **{layer: NODE[:place] for place, layer in enumerate(NODE)},
    "modules": NODE,
    "plugin_utils": (*NODE, "modules"),
    "action": (*NODE, "modules", "plugin_utils"),
    "filter": (*NODE, "plugin_utils"),
    "lookup": (*NODE, "plugin_utils"),
    "doc_fragments": (),
}
ON_A_NODE = (*sys.stdlib_module_names, "ansible.module_utils", "yaml")


def within(name, packages):
    return next((package for package in packages if f"{name}.".startswith(f"{package}.")), None)


def layer_of(name):
    """An add-on's operation counts as _ops, and all its other files as _model."""
    if not within(name, ["module_utils._addons"]):
        return within(name, LAYERS)
    is_operation = any(part.startswith("operation") for part in name.split(".")[3:4])
    return "module_utils._ops" if is_operation else "module_utils._model"


def imports(name, source):
    """Full names. For `from a import b` that is a.b, whether b is a file or something in a."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name(
                "." * node.level + (node.module or ""), f"{ROOT}.{name}".rpartition(".")[0]
            )
            yield from (f"{base}.{alias.name}" for alias in node.names)


def violations(sources):
    found, graph = [], {}
    for name, source in sources.items():
        if not (layer := layer_of(name)):
            found.append(f"{name} is in no layer")
            continue
        for imported in imports(name, source):
            if within(imported, [ROOT]):
                target = imported.removeprefix(f"{ROOT}.")
                graph.setdefault(name, set()).add(within(target, sources))
                # A node gets one module, never two.
                is_allowed = layer_of(target) in (LAYERS[layer] if layer == "modules" else (layer, *LAYERS[layer]))
            else:
                target, is_allowed = imported, layer not in (*NODE, "modules") or within(imported, ON_A_NODE)
            if not is_allowed:
                found.append(f"{name} imports {target}")
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        found.append(f"a cycle: {', '.join(sorted(set(error.args[1])))}")
    return found


def test_imports_point_one_way():
    folder = PROJECT / "plugins"
    sources = {
        ".".join(path.relative_to(folder).with_suffix("").parts): path.read_text() for path in folder.rglob("*.py")
    }
    assert {within(name, LAYERS) for name in sources} >= LAYERS.keys()
    assert violations(sources) == []


@pytest.mark.parametrize(
    ("name", "source", "target"),
    [
        ("module_utils._model.a", "from .._host import files", "module_utils._host.files"),
        ("module_utils._host.a", "def f():\n    from .._ops.plan import Plan", "module_utils._ops.plan.Plan"),
        ("module_utils._ops.a", "from ...modules import node_proxy", "modules.node_proxy"),
        ("module_utils._ops.a", f"import {ROOT}.plugin_utils.settings", "plugin_utils.settings"),
        ("module_utils._host.a", "from ansible.errors import AnsibleError", "ansible.errors.AnsibleError"),
        ("module_utils._model.b.a", "from ..._addons.c import operation", "module_utils._addons.c.operation"),
        ("module_utils._addons.c.description", "from ..._host.system import files", "module_utils._host.system.files"),
        ("modules.a", "import jinja2", "jinja2"),
        ("modules.a", "from . import b", "modules.b"),
        ("plugin_utils.a", "from ..action import validate", "action.validate"),
    ],
)
def test_an_import_the_wrong_way_is_found(name, source, target):
    assert violations({name: source}) == [f"{name} imports {target}"]


def test_a_cycle_and_a_stray_file_are_found():
    sources = {"plugin_utils.a": "from . import b", "plugin_utils.b": "from .a import f", "module_utils.c": ""}
    assert violations(sources) == ["module_utils.c is in no layer", "a cycle: plugin_utils.a, plugin_utils.b"]
