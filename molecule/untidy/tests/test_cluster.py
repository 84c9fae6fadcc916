"""A cluster on hosts with disks, links, no name server and another Python. The tests run in order."""

import json
import re

import pytest

from tests.support.cluster import (
    NODES,
    assert_ingress_answers,
    assert_pods_talk_across_nodes,
    in_pod,
    kubectl,
    on,
    run,
    site,
)
from tests.support.playbooks import eventually

BALANCER = "systemd-socket-activate -l 10.99.0.1:6443 /usr/lib/systemd/systemd-socket-proxyd 10.99.0.11:6443"
# The lab's kubeadm still waits for the endpoint. Later ones do not, so this makes the load balancer 15 s late.
LATE = """\
#!/bin/sh
/root/kubeadm "$@" || exit
case "$1 $2" in "init --config="*)
  cp "${2#*=}" /root/init.json
  iptables -I OUTPUT -d 10.99.0.1 -p tcp --dport 6443 -j REJECT
  systemd-run sh -c 'sleep 15; iptables -D OUTPUT -d 10.99.0.1 -p tcp --dport 6443 -j REJECT'
esac
"""
# As the daily job holds it, until well after the run has asked for it.
APT_JOB = """
import fcntl, subprocess, time
with open("/var/lib/apt/lists/lock", "w") as lock:
    fcntl.lockf(lock, fcntl.LOCK_EX)
    while b"-qq" not in subprocess.run(["pgrep", "-a", "apt-get"], capture_output=True).stdout:
        time.sleep(0.01)
    time.sleep(10)
"""
# Discovery takes the first python3.13 on the PATH. This one does not see the distribution's packages.
OTHER_PYTHON = """
python3 -m venv --without-pip /opt/python
printf '#!/bin/sh\\nexec /opt/python/bin/python3 "$@"\\n' >/usr/local/bin/python3.13
chmod +x /usr/local/bin/python3.13
"""
# What flannel's host-gw and Calico leave, as neither can run here, beside a route of the host's own.
OTHER_ROUTES = """
mkdir -p /run/flannel /run/calico
printf 'FLANNEL_NETWORK=10.50.0.0/16\\nFLANNEL_IPV6_NETWORK=fd00:50::/56\\n' >/run/flannel/subnet.env
ip route add 10.50.1.0/24 via 10.99.0.21
ip route add fd00:50:0:1::/64 via fd00:99::21
ip route add blackhole 10.51.0.0/26 proto bird
ip route add 10.52.0.0/24 via 10.99.0.21
"""


def test_the_cluster_is_built_all_the_same():
    on("cp1", "mkdir -p /var/lib/etcd; mount -t tmpfs none /var/lib/etcd; mkdir /var/lib/etcd/lost+found")
    on("w1", "mkdir -p /srv/kubelet; ln -s /srv/kubelet /var/lib/kubelet; : >/etc/resolv.conf")
    on("w2", "echo nameserver 127.0.0.1 >/etc/resolv.conf")
    on("cp1", f"echo 'search example.com' >/etc/resolv.conf{OTHER_PYTHON}")
    on("w1", "cat >/root/job.py; systemd-run python3 /root/job.py", stdin=APT_JOB)
    on("gateway", f"systemd-run {BALANCER}")
    site("--tags", "proxy,node").succeeded()
    on("cp1", "cp /usr/local/bin/kubeadm /root/; cat >/usr/local/bin/kubeadm", stdin=LATE)
    site("--skip-tags", "node").succeeded()
    assert '"kubernetesAPICall": "240s"' in on("cp1", "cat /root/init.json")
    site().succeeded()
    assert_ingress_answers(*NODES)
    assert (
        kubectl("get", "secrets", "-nkube-system", "--field-selector=type=bootstrap.kubernetes.io/token", "-oname")
        == ""
    )
    assert on("cp1", "python3.13 -c 'import yaml' 2>&1 || true").endswith("No module named 'yaml'\n")
    assert site().succeeded().changed == dict.fromkeys(NODES, 0)


@pytest.mark.parametrize("host", NODES)
def test_coredns_runs_on_each_node_and_knows_the_clusters_names(host):
    placed = {"spec": {"replicas": 1, "template": {"spec": {"nodeSelector": {"kubernetes.io/hostname": host}}}}}
    kubectl("patch", "deployment/coredns", "-nkube-system", f"--patch={json.dumps(placed)}")
    kubectl("rollout", "status", "deployment/coredns", "-nkube-system", "--timeout=90s")
    assert in_pod("w1", "until wget -qO- -T2 http://hello.default 2>/dev/null; do sleep 1; done").startswith(
        "Hello from"
    )
    assert set(
        kubectl("get", "pods", "-nkube-system", "-lk8s-app=kube-dns", "-ojsonpath={..restartCount}").split()
    ) == {"0"}


def test_a_pod_may_open_many_files():
    soft, hard = map(int, in_pod("w1", "ulimit -Sn; ulimit -Hn").split())
    assert soft >= min(65535, hard) > 1024


@pytest.mark.parametrize("mode", ["iptables", "nftables"])
def test_ports_and_services_come_back_by_themselves_after_a_restart_of_nftables(mode):
    site(packages=["nftables"], kube_proxy_config={"mode": mode, "conntrack": {"maxPerCore": 0}}).succeeded()
    address = kubectl("get", "service/hello", "-ojsonpath={.spec.clusterIP}")
    for host in NODES:
        assert "CNI-HOSTPORT" not in on(host, "systemctl restart nftables; nft list ruleset")
    assert_ingress_answers(*NODES)
    for host in NODES:
        eventually(lambda host=host: on(host, f"curl -fsS -m 2 http://{address}/"), 90)
    assert_pods_talk_across_nodes()


def test_a_restore_in_place_warns_of_no_overlap_and_keeps_the_disk(tmp_path):
    site().succeeded()
    run("playbooks/backup.yml", snapshot=str(tmp_path / "backup.tar.gz")).succeeded()
    restored = run("playbooks/restore.yml", snapshot=str(tmp_path / "backup.tar.gz"), confirm=True).succeeded()
    assert "overlaps" not in restored.text
    assert on("cp1", "mountpoint -q /var/lib/etcd; ls /var/lib/etcd").split() == ["lost+found", "member"]
    assert_ingress_answers(*NODES)


def test_a_reset_leaves_the_disk_and_the_link_empty_and_only_the_hosts_own_routes():
    on("w2", OTHER_ROUTES)
    run("playbooks/reset.yml", confirm=True).succeeded()
    assert re.findall(r"(?:10\.5|fd00:50)\S+", on("w2", "ip route; ip -6 route")) == ["10.52.0.0/24"]
    assert on("cp1", "mountpoint -q /var/lib/etcd; ls /var/lib/etcd") == "lost+found\n"
    assert on("w1", "readlink /var/lib/kubelet; ls -A /srv/kubelet") == "/srv/kubelet\n"
    for host in NODES:
        assert (
            on(host, "find /etc /opt/cni /root /usr/local/bin /var/lib -iname '*portside*' 2>/dev/null || true") == ""
        )
