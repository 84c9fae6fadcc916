"""The collection as users get it: built from a checkout that has been worked in, and installed."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile

import pytest
import yaml

from tests.lab.layout import PROJECT
from tests.support.inventories import INI
from tests.support.playbooks import playbook

FOLDERS = ("docs", "meta", "playbooks", "plugins", "roles")
SHIPPED = {
    *("CHANGELOG.md", "LICENSE", "README.md"),
    *(
        name
        for folder in FOLDERS
        for path in (PROJECT / folder).rglob("*")
        if path.is_file() and not re.search(r"/(\.|__pycache__)", name := str(path.relative_to(PROJECT)))
    ),
}
FOR_DEVELOPMENT = ("galaxy.yml", "Makefile", "ansible.cfg", "pyproject.toml", "site.yml", ".gitignore")
LITTER = (
    *("tests/unit/test_a.py", "molecule/default/molecule.yml", "tools/sanity", ".venv/bin/python", ".bench/a.json"),
    *(
        "portside-k8s-0.0.1.tar.gz",
        "inventory.yml",
        "hosts.ini",
        "prod.yml",
        "production/hosts",
        "dev.yml",
        "lab/hosts",
    ),
    *("my-cluster.ini", "playbook.yml", "platform/hosts", "docs.yml", "README.md.rej", "Cluster.yml", "results.json"),
    *("playbooks/hosts", "playbooks/inventory/all.yml", "playbooks/prod.ini"),
    *(
        f"{folder}{name}"
        for folder in ("", "playbooks/", "docs/examples/", "plugins/module_utils/_ops/", "roles/node/")
        for name in (
            *("__pycache__/a.cpython-311.pyc", ".mypy_cache/a.json", ".pytest_cache/v/a", ".main.yml.swp", "site.yml~"),
            *(".portside/admin.conf", ".portside/backups/a.tar.gz", "out/admin.conf", "out/proxy.env", "kubeconfig"),
            *("vault.yml", ".vault_pass", "vault-password.txt", "secrets.yaml", "tls.key", "ca.pem", "id_ed25519"),
            *("site.retry", "ansible.log", "backup.tar.gz", "group_vars/all.yml", "host_vars/cp1.yml", ".env"),
        )
    ),
)


def call(*command, cwd):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("ANSIBLE_", "GIT_"))}
    done = subprocess.run(command, cwd=cwd, env=inherited, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """The litter is committed too, as in a fork that also holds its owner's inventory."""
    folder = tmp_path_factory.mktemp("checkout")
    for name in (*SHIPPED, *FOR_DEVELOPMENT, *LITTER):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"litter" if name in LITTER else (PROJECT / name).read_bytes())
    shutil.copytree(PROJECT / "collections", folder / "collections", symlinks=True)
    git = ("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
    for step in (("init", "--initial-branch=main"), ("add", "--all", "--force"), ("commit", "--message=All")):
        call(*git, *step, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def tarball(checkout, tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    call("ansible-galaxy", "collection", "build", checkout, cwd=folder)
    return next(folder.glob("*.tar.gz"))


def test_the_tarball_holds_the_product_and_nothing_else(tarball):
    with tarfile.open(tarball) as archive:
        assert {member.name for member in archive if not member.isdir()} == {*SHIPPED, "MANIFEST.json", "FILES.json"}


@pytest.mark.parametrize("source", ["tarball", "git"])
def test_an_installed_copy_validates_an_inventory_outside_the_checkout(source, checkout, tarball, tmp_path):
    place = tarball if source == "tarball" else f"git+file://{checkout},main"
    call("ansible-galaxy", "collection", "install", place, "--collections-path=installed", cwd=tmp_path)
    root = tmp_path / "installed/ansible_collections/portside/k8s"
    files = {str(path.relative_to(root)) for path in root.rglob("*") if path.is_file()}
    assert files == {*SHIPPED, "MANIFEST.json", "FILES.json"}

    (tmp_path / "hosts.ini").write_text(INI + "portside_cni=Calico\nportside_validate_output=settings.json\n")
    only = {"ANSIBLE_COLLECTIONS_PATH": str(tmp_path / "installed"), "ANSIBLE_COLLECTIONS_SCAN_SYS_PATH": "false"}
    playbook("portside.k8s.validate", "-i", "hosts.ini", environment=only, cwd=tmp_path).succeeded()
    assert json.loads((tmp_path / "settings.json").read_text())["cluster"]["cni"] == "calico"


def test_an_execution_environment_gets_each_library_that_the_plugins_import():
    named = yaml.safe_load((PROJECT / "meta/execution-environment.yml").read_text())["dependencies"]
    assert {named["python"], named["system"]} <= SHIPPED
    code = "".join(path.read_text() for path in (PROJECT / "plugins").rglob("*.py"))
    imported = {
        "".join(found) for found in re.findall(r"(?m)^ *(?:import (\w+)[\w.]*$|from (\w+)[\w.]* import )", code)
    }
    libraries = {{"yaml": "pyyaml"}.get(name, name) for name in imported - {"ansible", *sys.stdlib_module_names}}
    assert set(re.findall(r"(?m)^[\w-]+", (PROJECT / named["python"]).read_text().lower())) == libraries
