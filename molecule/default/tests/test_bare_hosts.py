"""Before the build: a dry run, and mistakes that must fail quickly. The build that follows is the corrected run."""

from pathlib import Path

from tests.support.cluster import ARTIFACTS, NODES, fingerprint, on, proxy_log, site
from tests.support.playbooks import eventually

RUNC = "https://github.com/opencontainers/runc/releases/download/v1.4.1/runc.amd64"
SLOW_CLOCK = "import time; time.time = lambda real=time.time: real() - 600\n"


def fingerprints():
    return {host: fingerprint(host) for host in NODES}


def test_a_node_that_ignores_the_proxy_gets_nothing():
    assert on("w1", "curl -sm 5 https://dl.k8s.io/ || echo unreachable") == "unreachable\n"


def test_check_mode_completes_and_changes_nothing():
    before = fingerprints()
    run = site("--check", "--diff").succeeded()
    assert all(run.changed[host] for host in NODES)
    assert "not checked: the kubeadm configuration" in run.text
    assert '"podSubnet": "10.244.0.0/16"' in run.text
    assert fingerprints() == before
    assert not ARTIFACTS.exists()


def test_p18_a_wrong_password_is_tried_once_and_stored_nowhere():
    before, seen = fingerprints(), len(proxy_log())
    run = site(proxy_password="wr0ng-secret").failed_with("407", "proxy.example.com:3128", "proxy_password")
    assert "wr0ng-secret" not in run.output
    assert sorted((row.client, row.status) for row in proxy_log()[seen:]) == [(a, "407") for a in NODES.values()]
    assert fingerprints() == before


def test_p18_an_unreachable_proxy_is_named():
    site(https_proxy="http://proxy.example.com:9").failed_with("http://proxy.example.com:9", "the proxy is unreachable")


def test_the_default_service_cidr_is_refused_where_it_holds_the_nodes():
    site(service_cidr="10.96.0.0/12").failed_with("portside_service_cidr 10.96.0.0/12 contains the node address")


def test_everything_that_is_wrong_with_the_hosts_is_reported_at_once():
    # A host may set neither its clock nor its cores, so its Python is told.
    start_up, own_id = "/usr/lib/python3/dist-packages/test.pth", on("w1", "cat /etc/machine-id")
    on("cp1", f"mkdir -p $(dirname {start_up}); cat >{start_up}", stdin="import os; os.sched_setaffinity(0, {0})\n")
    on("w2", f"mkdir -p $(dirname {start_up}); cat >{start_up}", stdin=SLOW_CLOCK)
    on("cp1", "systemd-run --unit=squatter python3 -m http.server 6443; ip route add unreachable 10.99.0.21")
    on("w1", "cat >/etc/machine-id", stdin=on("cp1", "cat /etc/machine-id"))
    on("w1", "mkdir /var/lib/kubelet; mount -t tmpfs -o size=10m small /var/lib/kubelet")
    eventually(lambda: on("cp1", "ss -Hltn | grep :6443"))
    before = fingerprints()
    run = site(kubernetes_version="1.35.0", node_address="10.99.0.0/24")
    lost = site("--limit", "cp1,w1", node_address="10.99.0.16/28")
    assert fingerprints() == before
    on("cp1", f"rm {start_up}; systemctl stop squatter; ip route del 10.99.0.21")
    on("w1", "cat >/etc/machine-id; umount /var/lib/kubelet; rmdir /var/lib/kubelet", stdin=own_id)
    on("w2", f"rm {start_up}")
    run.failed_with(
        "cp1: it has 1 CPU core",
        "cp1: port 6443 is in use by python3",
        "cp1: it cannot reach w1 (10.99.0.21) on port 10250: No route to host",
        "w1: it cannot reach cp1 (10.99.0.11) on port 6443: no answer",
        "w1: its /etc/machine-id",
        "w1: the disk of /var/lib/kubelet has 10 MiB free",
        "s behind that of cp1",
    )
    assert ("cp1, w1, w2: it has cgroup v1" in run.text) != Path("/sys/fs/cgroup/cgroup.controllers").exists()
    lost.failed_with("cp1: portside_node_address: 10.99.0.16/28 matches no address", "w1: the disk of")


def test_a_missing_version_is_named_before_anything_is_installed():
    site(kubernetes_version="1.34.99").failed_with("kubernetes_version: kubeadm 1.34.99 is not published", "404")
    assert on("cp1", "ls /usr/local/bin; command -v iptables || true") == "kubectl-proxied\n"


def test_a_bad_checksum_installs_no_download():
    site(checksums={"runc": "0" * 64}).failed_with(f"checksum mismatch for {RUNC}", "checksums.runc")
    assert [on(host, "ls -A /usr/local/bin") for host in NODES] == ["kubectl-proxied\n"] * 3
