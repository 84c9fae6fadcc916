"""What docs/architecture.md promises of the code's layout, beyond its imports."""

import ast
import re

import pytest

from tests.lab.layout import PROJECT

PLUGINS = PROJECT / "plugins"
SOURCES = {path.relative_to(PLUGINS).as_posix(): path.read_text() for path in PLUGINS.rglob("*.py")}


def private_names_of_others(source):
    """Each `x._name` that the file does not define itself, and each import from a private part of Ansible."""
    nodes = list(ast.walk(ast.parse(source)))
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    own |= {node.attr for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)}
    used = {node.attr for node in nodes if isinstance(node, ast.Attribute) and re.match("_[a-z]", node.attr)}
    return sorted({*(used - own), *re.findall(r"(?:from|import) (ansible\.\S*\b_\w+)", source)})


def test_on_the_controller_only_the_runner_uses_ansibles_private_names():
    elsewhere = [name for name in SOURCES if not name.startswith(("module_utils/", "plugin_utils/runner/"))]
    assert {name: found for name in elsewhere if (found := private_names_of_others(SOURCES[name]))} == {}


def test_a_private_name_is_found():
    source = "from ansible._internal import a\ndef f(self):\n    self._own = self._task.args\n"
    assert private_names_of_others(source) == ["_task", "ansible._internal"]


def test_the_runner_has_no_default_for_a_private_name_that_is_missing():
    runner = "".join(text for name, text in SOURCES.items() if name.startswith("plugin_utils/runner/"))
    assert not re.search("getattr|hasattr|AttributeError|ImportError", runner)


def test_calico_is_named_only_in_its_folder_the_list_of_add_ons_and_modules():
    naming = [name for name, text in SOURCES.items() if "calico" in text.lower() and "/calico/" not in name]
    assert [name for name in naming if not name.startswith("modules/")] == ["module_utils/_addons/registry.py"]
    assert len(naming) <= 6


@pytest.mark.parametrize("name", sorted(name for name in SOURCES if name.startswith("modules/")))
def test_a_module_is_in_the_manuals_table_or_says_that_it_is_internal(name):
    table = "".join(re.findall(r"(?m)^\| (`.*?) \|", (PROJECT / "docs/modules.md").read_text()))
    is_listed = f"`{name.removeprefix('modules/').removesuffix('.py')}`" in table
    assert is_listed != ("short_description: Internal. " in SOURCES[name])
