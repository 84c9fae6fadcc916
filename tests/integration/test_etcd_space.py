"""A real etcd with a small quota, with etcdctl as the witness."""

import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._host.control_plane import etcd
from ansible_collections.portside.k8s.plugins.module_utils._host.kubeadm import kubeadm
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from tests.lab.programs import TOOLS
from tests.support import servers

QUOTA = 2 * 2**20
# make setup gives it no wrapper, so it is started as that of etcd would.
LIBRARIES = next(TOOLS.glob("usr/lib/*-linux-gnu"), TOOLS)
ETCDUTL = (*LIBRARIES.glob("ld-linux*"), "--library-path", LIBRARIES, TOOLS / "usr/bin/etcdutl")


@pytest.fixture
def running(tmp_path, monkeypatch):
    """Starts the etcd of a host whose manifests are in the test's folder."""
    monkeypatch.setattr(kubeadm, "MANIFESTS", tmp_path)

    @contextmanager
    def start(folder="data", quota=QUOTA):
        url, peer = (f"http://127.0.0.1:{servers.free_port()}" for _ in "12")
        flags = [f"--data-dir={tmp_path / folder}", f"--quota-backend-bytes={quota}", "--name=cp1"]
        flags += [f"--listen-client-urls={url}", f"--advertise-client-urls={url}", f"--listen-peer-urls={peer}"]
        flags += [f"--initial-advertise-peer-urls={peer}", f"--initial-cluster=cp1={peer}"]
        flags += ["--heartbeat-interval=20", "--election-timeout=200"]
        (tmp_path / "etcd.yaml").write_text("".join(f"    - {flag}\n" for flag in flags))

        def ctl(*words, stdin=""):
            command = ("etcdctl", f"--endpoints={url}", *words)
            done = subprocess.run(command, input=stdin, capture_output=True, text=True)
            return (done.stdout + done.stderr).strip()

        def is_ready():
            assert "Error" not in ctl("get", "any")

        with servers.process(tmp_path / "etcd.log", "etcd", *flags, ready=is_ready):
            yield SimpleNamespace(url=url, ctl=ctl)

    return start


def fill(member):
    assert member.ctl("put", "kept", "value") == "OK"
    assert any("database space exceeded" in member.ctl("put", "big", stdin="x" * 300_000) for _ in range(50))


def test_a_full_member_is_seen_and_takes_writes_again_after_defragmenting(running):
    with running() as member:
        assert (etcd.quota(member.url), etcd.members()[0]["alarms"]) == (QUOTA, [])
        fill(member)
        (full,) = etcd.members()
        assert (full["name"], full["is_healthy"], full["alarms"]) == ("cp1", True, ["NOSPACE"])
        assert full["size"] > 0.8 * QUOTA
        assert etcd.defragment(member.url) < 500_000
        assert etcd.defragment(member.url) < 500_000  # with nothing left to compact
        assert "NOSPACE" in member.ctl("alarm", "list")
        etcd.end_space_alarms()
        assert (member.ctl("alarm", "list"), member.ctl("put", "new", "value")) == ("", "OK")
        assert (etcd.members()[0]["alarms"], etcd.values_below("kept")) == ([], [b"value"])


@pytest.mark.parametrize(("flag", "quota"), [(0, 2147483648), (-1, float("inf"))])
def test_the_default_quota_and_none(running, flag, quota):
    with running(quota=flag) as member:
        assert etcd.quota(member.url) == quota


def test_the_file_of_a_full_and_stopped_member_restores_to_one_that_takes_writes(running, tmp_path):
    with running() as member:
        fill(member)
    assert "does not answer" in etcd.why_silent()
    with pytest.raises(PortsideError, match="does not answer"):
        etcd.save_snapshot(tmp_path / "snapshot")
    etcd.copy_database(tmp_path / "snapshot")
    restore = ("snapshot", "restore", tmp_path / "snapshot", f"--data-dir={tmp_path}/restored")
    subprocess.run([*ETCDUTL, *restore], check=True, capture_output=True)
    with running("restored", quota=-1) as member:
        assert member.ctl("get", "kept", "--print-value-only") == "value"
        # The alarm is that of a member which the restored cluster does not have.
        assert etcd.members()[0]["alarms"] == ["NOSPACE"]
        etcd.defragment(member.url)
        etcd.end_space_alarms(member.url)
        assert (member.ctl("alarm", "list"), member.ctl("put", "new", "value")) == ("", "OK")
