"""The collection as a stranger has it: installed, in a folder outside the checkout, without our ansible.cfg.

The tests run in order, on the same two hosts.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile

import pytest
import yaml

from tests.lab import layout
from tests.lab.host import Host
from tests.support import playbooks
from tests.support.cluster import command, on
from tests.support.playbooks import eventually

HOSTS = ("cp1", "w1")
CI_SCRIPT = "collections/ansible_collections/portside/k8s/docs/examples/ci/with_cluster.py"


class Stranger:
    def __init__(self, folder):
        self.folder, self.temporary = folder, folder / "tmp"
        self.temporary.mkdir()
        self.inventory = json.loads(layout.INVENTORY.read_text())
        self.set()
        self.own = {
            "ANSIBLE_COLLECTIONS_PATH": str(folder / "collections"),
            "ANSIBLE_COLLECTIONS_SCAN_SYS_PATH": "false",
            "ANSIBLE_NOCOLOR": "1",
        }

    def set(self, **settings):
        self.inventory["all"]["vars"].update({f"portside_{name}": value for name, value in settings.items()})
        (self.folder / "hosts.yml").write_text(json.dumps(self.inventory))

    def call(self, *words, status=0, **environment):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("ANSIBLE_")}
        done = subprocess.run(
            words,
            cwd=self.folder,
            env={**inherited, **self.own, **environment},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=playbooks.DEADLINE,
        )
        assert done.returncode == status, done.stdout[-6000:]
        return done.stdout

    def playbook(self, name, *arguments):
        return playbooks.playbook(name, "-i", "hosts.yml", *arguments, environment=self.own, cwd=self.folder)

    def roles(self, *names):
        """A play for each, with no variable, strategy or error handling of ours."""
        plays = [
            {"name": name, "hosts": "control_plane:workers", "become": True, "roles": [f"portside.k8s.{name}"]}
            for name in names
        ]
        (self.folder / "mine.yml").write_text(json.dumps(plays, indent=1))
        return self.playbook("mine.yml")

    def pipeline(self, script, status, **environment):
        words = (sys.executable, CI_SCRIPT, "-i", "hosts.yml", "--", "sh", "-ec", script)
        return self.call(*words, status=status, TMPDIR=str(self.temporary), **environment)

    def kubectl(self, *words):
        return self.call("kubectl", "--kubeconfig=.portside/admin.conf", *words)


@pytest.fixture(scope="module")
def from_tarball(tmp_path_factory):
    stranger = Stranger(tmp_path_factory.mktemp("tarball"))
    stranger.call("ansible-galaxy", "collection", "build", layout.PROJECT)
    stranger.call("ansible-galaxy", "collection", "install", *stranger.folder.glob("portside-k8s-*.tar.gz"))
    return stranger


@pytest.fixture(scope="module")
def from_git(tmp_path_factory):
    """From a new repository of the working tree, so that uncommitted changes are tested too."""
    stranger, repository = Stranger(tmp_path_factory.mktemp("git")), tmp_path_factory.mktemp("repository")
    stranger.call("git", "init", "--bare", "--initial-branch=main", repository)
    git = ("git", f"--git-dir={repository}", f"--work-tree={layout.PROJECT}")
    stranger.call(*git, "add", "--all")
    stranger.call(*git, "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message=Test")
    stranger.call("ansible-galaxy", "collection", "install", f"git+file://{repository},main")
    return stranger


def assert_hosts_are_bare():
    for host in HOSTS:
        assert not re.search("kube|containerd|etcd|traefik", on(host, "ps -eo comm")), host
        assert on(host, "find /etc /opt /usr/local/bin /var/lib -iname '*portside*' -o -iname '*kube*'") == "", host


def assert_port_80_says(words):
    def says(host):
        assert command("curl", "-fsS", "--max-time", "5", f"http://{layout.address(host)}/").startswith(words)

    for host in HOSTS:
        eventually(lambda host=host: says(host))


def test_the_ci_script_builds_runs_a_failing_command_and_resets(from_tarball):
    from_tarball.set(proxy_password="{{ lookup('ansible.builtin.env', 'PROXY_PASSWORD') }}")
    script = """
        cd /
        kubectl wait --for=condition=Ready nodes --all --timeout=5s
        stat -c "The kubeconfig is %n with mode %a" "$KUBECONFIG"
        exit 7
    """
    output = from_tarball.pipeline(script, 7, PROXY_PASSWORD=layout.PROXY_PASSWORD)
    assert re.findall(r"(?m)^node/(\S+) condition met$", output) == ["cp1", "w1"]
    assert re.search(rf"The kubeconfig is {from_tarball.temporary}/\S+/admin.conf with mode 600", output)
    assert layout.PROXY_PASSWORD not in output
    assert "NOT RESET" not in output
    with tarfile.open(from_tarball.folder / "support-bundle.tar.gz") as bundle:
        assert any("nodes/cp1/cluster/" in name for name in bundle.getnames())
    assert_hosts_are_bare()
    assert not [*from_tarball.temporary.glob("with-cluster-*"), *from_tarball.folder.rglob("admin.conf")]


def test_the_ci_script_builds_on_the_runner_itself(from_tarball):
    """cp1 is the runner. Its Python is that of the newest ansible-core, which is copied in."""
    settings = {name: value for name, value in from_tarball.inventory["all"]["vars"].items() if "portside_" in name}
    inventory = yaml.safe_load((layout.PROJECT / "docs/examples/ci-runner.yml").read_text())
    inventory["all"]["vars"].update(settings, portside_proxy_password=layout.PROXY_PASSWORD)
    job = Host("cp1").root / "home/ops/job"
    shutil.copytree(from_tarball.folder / "collections", job / "collections")
    shutil.copytree(layout.PROJECT / ".venv/newest/lib/python3.13/site-packages", job / "python")
    (job / "hosts.yml").write_text(json.dumps(inventory))
    script = f"""
        cd job; mkdir bin; export PYTHONPATH=$PWD/python PATH=$PWD/bin:$PATH LC_ALL=C.UTF-8
        export ANSIBLE_COLLECTIONS_PATH=$PWD/collections
        export https_proxy=http://runners-own.example.com:8080 no_proxy=10.99.0.11
        printf '#!/bin/sh\\nexec python3 -m ansible playbook "$@"\\n' >bin/ansible-playbook; chmod +x bin/*
        python3 {CI_SCRIPT} -i hosts.yml -- sh -ec 'kubectl get nodes -oname; curl -s http://10.99.0.11/'
    """
    on("cp1", "chown -R ops /home/ops/job")
    output = from_tarball.call(layout.PROJECT / "tests/lab/labctl", "on", "cp1", "su", "-", "ops", "-c", script)
    assert "\nnode/ci\n404 page not found\n" in output
    assert_hosts_are_bare()


def test_from_git_site_builds_a_cluster_that_serves_the_manuals_first_app(from_git):
    from_git.playbook("portside.k8s.site").succeeded()
    page = (layout.PROJECT / "docs/getting-started.md").read_text()
    steps = re.search(r"(?s)## Publish an app\n\n```sh\n(.*?)```", page)[1]
    assert "192.0.2.21" in steps
    assert from_git.call("sh", "-ec", steps.replace("192.0.2.21", layout.address("w1"))).count("Hello\n") == 1
    assert_port_80_says("Hello\n")


def test_the_ci_script_leaves_a_cluster_that_was_there_before(from_git):
    output = from_git.pipeline("touch ran", 125)
    assert "This host is in use: it has /etc/kubernetes/kubelet.conf" in output
    assert not (from_git.folder / "ran").exists()
    assert from_git.kubectl("get", "deployments", "-oname") == "deployment.apps/hello\n"
    assert_port_80_says("Hello\n")


def test_from_git_reset_removes_the_cluster(from_git):
    from_git.playbook("portside.k8s.reset", "-e", "portside_confirm=true").succeeded()
    assert_hosts_are_bare()
    assert not (from_git.folder / ".portside").exists()


def test_the_roles_build_a_cluster_in_a_play_each(from_tarball):
    (from_tarball.folder / "app.yml").write_text((layout.PROJECT / "tests/lab/demo-app.yml").read_text())
    from_tarball.set(proxy_password=layout.PROXY_PASSWORD, manifests=["app.yml"])
    from_tarball.roles("proxy", "node", "control_plane", "workers", "cni", "manifests", "ingress", "verify").succeeded()
    assert from_tarball.kubectl("get", "nodes", "-oname") == "node/cp1\nnode/w1\n"
    assert_port_80_says("Hello from hello-")


def test_site_finds_nothing_to_change_after_the_roles(from_tarball):
    run = from_tarball.playbook("portside.k8s.site", "--diff").succeeded()
    assert run.changed == {"cp1": 0, "w1": 0}, run.output


def test_the_backup_role_works_alone(from_tarball):
    from_tarball.roles("backup").succeeded()
    (path,) = (from_tarball.folder / ".portside/backups").glob("*.tar.gz")
    with tarfile.open(path) as archive:
        assert b"/registry/deployments/default/hello" in archive.extractfile("etcd.db").read()


def test_the_certificates_role_works_alone(from_tarball):
    def served():
        return on(
            "cp1", "openssl s_client -connect 127.0.0.1:6443 </dev/null 2>/dev/null | openssl x509 -noout -serial"
        )

    before = served()
    from_tarball.roles("certificates").succeeded()
    assert served() != before
    assert from_tarball.kubectl("get", "--raw=/readyz") == "ok"
