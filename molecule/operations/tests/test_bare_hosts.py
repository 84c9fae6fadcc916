"""Hosts that cannot be nodes. The build that follows is on the same hosts, repaired."""

from pathlib import Path

from tests.support.cluster import NODES, fingerprints, modules, on, run, site
from tests.support.playbooks import eventually

SLOW_CLOCK = "import time; time.time = lambda real=time.time: real() - 600\n"


def test_everything_that_is_wrong_with_the_hosts_is_reported_at_once():
    # A host may set neither its clock nor its cores, so its Python is told.
    start_up, own_id = "/usr/lib/python3/dist-packages/test.pth", on("w1", "cat /etc/machine-id")
    on("cp1", f"mkdir -p $(dirname {start_up}); cat >{start_up}", stdin="import os; os.sched_setaffinity(0, {0})\n")
    on("w2", f"mkdir -p $(dirname {start_up}); cat >{start_up}", stdin=SLOW_CLOCK)
    on("cp1", "systemd-run --unit=squatter python3 -m http.server 6443; ip route add unreachable 10.99.0.21")
    on("w1", "cat >/etc/machine-id", stdin=on("cp1", "cat /etc/machine-id"))
    on("w1", "mkdir /var/lib/kubelet; mount -t tmpfs -o size=10m small /var/lib/kubelet")
    eventually(lambda: on("cp1", "ss -Hltn | grep :6443"))
    before = fingerprints(NODES)
    refused = site(kubernetes_version="1.35.0", node_address="10.99.0.0/24")
    lost = site("--limit", "cp1,w1", node_address="10.99.0.16/28")
    assert fingerprints(NODES) == before
    on("cp1", f"rm {start_up}; systemctl stop squatter; ip route del 10.99.0.21")
    on("w1", "cat >/etc/machine-id; umount /var/lib/kubelet; rmdir /var/lib/kubelet", stdin=own_id)
    on("w2", f"rm {start_up}")
    refused.failed_with(
        "cp1: it has 1 CPU core",
        "cp1: port 6443 is in use by python3",
        "cp1: it cannot reach w1 (10.99.0.21) on port 10250: No route to host",
        "w1: it cannot reach cp1 (10.99.0.11) on port 6443: no answer",
        "w1: its /etc/machine-id",
        "w1: the disk of /var/lib/kubelet has 10 MiB free",
        "s behind that of cp1",
    )
    assert ("cp1, w1, w2: it has cgroup v1" in refused.text) != Path("/sys/fs/cgroup/cgroup.controllers").exists()
    lost.failed_with("cp1: portside_node_address: 10.99.0.16/28 matches no address", "w1: the disk of")


def test_another_system_is_refused_by_the_playbook_and_by_the_module():
    release = on("w1", "cat /etc/os-release")
    on("w1", "cat >/etc/os-release", stdin='ID=alpine\nPRETTY_NAME="Alpine Linux"\n')
    refused, [alone] = site(), modules("w1", ("node_prepare", {"kubernetes_version": "1.34.3"}))
    on("w1", "cat >/etc/os-release", stdin=release)
    refused.failed_with("w1: it runs Alpine Linux")
    assert "it runs Alpine Linux" in alone["msg"]


def test_a_module_alone_takes_a_number_as_it_was_typed(tmp_path):
    task = "portside.k8s.node_prepare: {kubernetes_version: 1.30}"
    (tmp_path / "play.yml").write_text(f"- {{hosts: w1, become: true, tasks: [{task}]}}")
    run(tmp_path / "play.yml").failed_with("1.30", "is not a full version")
