"""A made-up add-on in a copy of the collection: one folder, its module and task, and one line. It resets w2."""

import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from tests.lab import layout
from tests.support import playbooks
from tests.support.cluster import SCENARIO, kubectl, on

FILES = Path(__file__).parents[1] / "files"
TASK = """\
- name: Install the greeter
  portside.k8s.greeter:
    from_plan: true
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    collections = tmp_path_factory.mktemp("collections")
    copy = collections / "ansible_collections/portside/k8s"
    for folder in ("meta", "playbooks", "plugins", "roles", "tools"):
        shutil.copytree(layout.PROJECT / folder, copy / folder)

    shutil.copytree(FILES / "greeter", copy / "plugins/module_utils/_addons/greeter")
    shutil.copy(FILES / "greeter_module.py", copy / "plugins/modules/greeter.py")
    (copy / "roles/ingress/tasks/greeter.yml").write_text(TASK)
    registry = copy / "plugins/module_utils/_addons/registry.py"
    registry.write_text(
        registry.read_text().replace("\nADD_ONS =", "from .greeter.description import GREETER\nADD_ONS =")
    )

    for tool in ("tools.role_specs", "tools.runtime"):  # as `make specs` does
        subprocess.run(
            [sys.executable, "-m", tool], cwd=copy, env={**os.environ, "PYTHONPATH": collections}, check=True
        )

    def call(name, *arguments, **settings):
        variables = {f"portside_{key}": value for key, value in {"greeter": True, **settings}.items()}
        inventories = ("-i", layout.INVENTORY, "-i", SCENARIO)
        own = {"ANSIBLE_COLLECTIONS_PATH": str(collections)}
        return playbooks.playbook(
            f"portside.k8s.{name}", *inventories, *arguments, variables=variables, environment=own
        )

    yield call
    kubectl("delete", "daemonset", "greeter", "-nkube-system", "--ignore-not-found")
    kubectl("patch", "configmap", "portside-add-ons", "-nkube-system", "--type=merge", '-p={"data":{"greeter":null}}')


def test_it_is_installed_on_a_cluster_that_has_nothing_else_to_change(run):
    assert "cp1: DaemonSet kube-system/greeter created" in run("site").succeeded().output
    assert on("w2", "cat /var/lib/greeter/greeting") == "Greetings to kubernetes\n"


def test_a_rerun_skips_it(run):
    done = run("site").succeeded()
    assert set(done.changed.values()) == {0}
    assert "greeter" not in done.output


def test_verify_misses_it_and_site_brings_it_back(run):
    kubectl("delete", "daemonset", "greeter", "-nkube-system")
    run("verify").failed_with("DaemonSet kube-system/greeter is missing")
    run("site").succeeded()
    run("verify").succeeded()


def test_the_support_bundle_has_its_log(run, tmp_path):
    run("diagnose", support_bundle=str(tmp_path / "bundle.tar.gz")).succeeded()
    with tarfile.open(tmp_path / "bundle.tar.gz") as archive:
        logs = [
            archive.extractfile(name).read()
            for name in archive.getnames()
            if name.endswith(".log") and "greeter" in name
        ]
    assert any(b"Greetings to kubernetes" in log for log in logs)


def test_a_reset_removes_what_it_left_on_the_node(run):
    assert "w2: remove /var/lib/greeter" in run("reset", "--limit", "w2", confirm=True).succeeded().output
    on("w2", "test ! -e /var/lib/greeter")
