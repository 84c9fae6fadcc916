"""Imports point one way, and only _host touches a machine. The files are parsed, so code that never runs counts too."""

import ast
import graphlib
import importlib.util
import sys
from pathlib import Path, PurePath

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


# What touches a process, a socket or a file. All of os does, but for its functions on the text of a path.
IMPURE = (
    *("subprocess", "multiprocessing", "signal", "pty", "ctypes", "fcntl", "platform", "pwd", "grp"),
    *("socket", "http.client", "urllib.request", "ansible.module_utils.urls"),
    *("os", "shutil", "tempfile", "tarfile", "zipfile", "gzip", "glob", "filecmp", "fileinput", "io.open", "open"),
)
PURE = tuple(f"os.path.{name}" for name in ("basename", "dirname", "isabs", "join", "normpath", "split", "splitext"))
# Without replace and group, which texts and matches have too.
PATH_METHODS = {name for name in vars(Path) if name[0] != "_" and not hasattr(PurePath, name)} - {"replace", "group"}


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


def touches(name, source):
    """Each way in which node code outside _host touches the machine."""
    if layer_of(name) not in {*NODE, "modules"} - {"module_utils._host"}:
        return []
    nodes = list(ast.walk(ast.parse(source)))
    # What each imported name stands for.
    meanings = {"open": "open"}
    for node in nodes:
        if isinstance(node, ast.Import):
            meanings.update({each.asname: each.name for each in node.names if each.asname})
            meanings.update({(top := each.name.partition(".")[0]): top for each in node.names if not each.asname})
        elif isinstance(node, ast.ImportFrom):
            base = ROOT if node.level else node.module
            meanings.update({each.asname or each.name: f"{base}.{each.name}" for each in node.names})
    inner = {node.value for node in nodes if isinstance(node, ast.Attribute)}
    found = {each for each in imports(name, source) if each not in ("os", "os.path")}
    methods = set()
    for node in nodes:
        if isinstance(node, ast.Name | ast.Attribute) and node not in inner and "(" not in ast.unparse(node):
            first, dot, rest = ast.unparse(node).partition(".")
            found.add(meanings.get(first, "") + dot + rest)
        if isinstance(node, ast.Attribute) and node.attr in PATH_METHODS:
            owner = ast.unparse(node.value)
            is_our_module = owner.islower() and within(meanings.get(owner, ""), [ROOT])  # as in files.exists
            methods |= set() if is_our_module else {f"Path.{node.attr}"}
    impure = {within(each, IMPURE) if each.split(".")[0] != "os" else each for each in found if not within(each, PURE)}
    return [f"{name} uses {each}" for each in sorted(impure - {None} | methods)]


@pytest.fixture(scope="module")
def sources():
    folder = PROJECT / "plugins"
    return {".".join(path.relative_to(folder).with_suffix("").parts): path.read_text() for path in folder.rglob("*.py")}


def test_imports_point_one_way(sources):
    assert {within(name, LAYERS) for name in sources} >= LAYERS.keys()
    assert violations(sources) == []


def test_only_host_touches_a_machine(sources):
    found = [each for name, source in sources.items() for each in touches(name, source)]
    assert found == []


@pytest.mark.parametrize(
    "name", ["module_utils._ops.a", "module_utils._model.a", "module_utils._addons.a.operation", "modules.a"]
)
@pytest.mark.parametrize(
    ("source", "used"),
    [
        ("import subprocess", "subprocess"),
        ("def f():\n    from socket import create_connection", "socket"),
        ("from http import client", "http.client"),
        ("import shutil as tools", "shutil"),
        ("with open('a') as file:\n    pass", "open"),
        ("import os\nos.chown('a', 0, 0)", "os.chown"),
        ("import os.path\nfilter(os.path.isfile, [])", "os.path.isfile"),
        ("from os import path as p\np.exists('a')", "os.path.exists"),
        ("from os import environ", "os.environ"),
        ("from pathlib import Path\nPath('a').read_text()", "Path.read_text"),
        ("from . import state\nstate.FOLDER.glob('*')", "Path.glob"),
        ("from .state import FOLDER\nFOLDER.mkdir()", "Path.mkdir"),
        ("def f(path):\n    return path.stat().st_mtime", "Path.stat"),
    ],
)
def test_a_touch_outside_host_is_found(name, source, used):
    assert f"{name} uses {used}" in touches(name, source)


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("module_utils._host.a", "import subprocess"),
        ("plugin_utils.a", "open('a')"),
        ("module_utils._ops.a", "from .._host.system import files\nfiles.exists('a')"),
        ("module_utils._ops.a", "import os\nos.path.basename('a').replace('a', 'b')"),
        ("module_utils._ops.a", "from pathlib import Path\nPath('a').parent.with_name('b')"),
    ],
)
def test_host_the_controller_and_the_text_of_a_path_are_no_such_touch(name, source):
    assert touches(name, source) == []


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
