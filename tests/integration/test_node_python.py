"""The code that runs on nodes, on the oldest Python that they may have. No module is run."""

import os
import re
import subprocess
from pathlib import Path

import ansible
import pytest

from tests.lab.layout import NODE_PYTHON, PROJECT

PLUGINS = PROJECT / "plugins"
IMPORT = """\
import importlib, importlib.util, sys
assert sys.version_info[:2] == (3, 9) and not importlib.util.find_spec("yaml")
for name in sys.argv[1:]:
    importlib.import_module("ansible_collections.portside.k8s.plugins." + name)
"""
# The tests read our TOML back with tomllib, which pytest brings to Python 3.9 under its earlier name.
PYTEST = "import sys, pytest, tomli; sys.modules['tomllib'] = tomli; sys.exit(pytest.main())"


@pytest.fixture
def python(tmp_path):
    """Of Ansible, a node gets module_utils alone."""
    (tmp_path / "ansible").mkdir()
    (tmp_path / "ansible/__init__.py").touch()
    (tmp_path / "ansible/module_utils").symlink_to(Path(ansible.__file__).with_name("module_utils"))
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("PYTEST_", "PYTHON"))}
    paths = {"PYTHONPATH": f"{tmp_path}:{PROJECT / 'collections'}", "PYTHONDONTWRITEBYTECODE": "1"}

    def run(*arguments):
        command = [NODE_PYTHON, *arguments]
        done = subprocess.run(command, cwd=PROJECT, env={**inherited, **paths}, capture_output=True, text=True)
        assert done.returncode == 0, (done.stdout + done.stderr)[-6000:]

    return run


def test_every_file_imports_with_the_standard_library_alone(python):
    files = [*PLUGINS.glob("modules/*.py"), *PLUGINS.glob("module_utils/**/*.py")]
    names = sorted(".".join(path.relative_to(PLUGINS).with_suffix("").parts) for path in files)
    assert {"modules.node_proxy", "modules.node_prepare", "module_utils._ops.node.node_prepare"} <= set(names)
    python("-S", "-W", "error", "-c", IMPORT, *names)  # -S leaves out site-packages, and PyYAML with them


def test_the_unit_tests_of_module_utils_pass(python):
    needs_controller = re.compile(r"plugin_utils|tests\.support|import ansible\b|from ansible\.(?!module_utils)")
    tests = {path: path.read_text() for path in sorted((PROJECT / "tests/unit").glob("test_*.py"))}
    chosen = [
        path for path, text in tests.items() if "plugins.module_utils" in text and not needs_controller.search(text)
    ]
    assert PROJECT / "tests/unit/test_proxy.py" in chosen
    python("-c", PYTEST, "-q", "-p", "no:cacheprovider", *chosen)
