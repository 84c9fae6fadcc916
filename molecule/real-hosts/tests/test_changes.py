"""The firewalls follow the settings, and a reset gives the hosts back as they were."""

from pathlib import Path

from tests.support import application
from tests.support.cluster import ARTIFACTS, NODES, PROXY_URL, command, kubectl, modules, on, run, site
from tests.support.ports import assert_answers

DOCKERS = (Path(__file__).parents[1] / "files/docker.toml").read_text()
NODE = {"node_networks": "10.99.0.0/24", "pod_cidr": "10.244.0.0/16", "control_plane": True}
RELEASE = {"kubernetes_version": "{{ portside_kubernetes_version }}", "versions": "{{ portside_versions }}"}
LISTEN = """
import socket
s = socket.socket(socket.AF_INET, socket.SOCK_RAW, 112)
s.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, socket.inet_aton("224.0.0.18") + socket.inet_aton("{}"))
s.recv(100)
open("/run/heard-vrrp", "w")
"""
ADVERTISE = """
import socket
s = socket.socket(socket.AF_INET, socket.SOCK_RAW, 112)
s.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_IF, socket.inet_aton("10.99.0.2"))
s.sendto(bytes(20), ("224.0.0.18", 0))
"""


def rules(host):
    return on(host, "ufw show added" if host == "cp1" else "firewall-cmd --policy=portside-in --list-rich-rules")


def test_other_ports_replace_the_old_ones_and_a_lost_rule_comes_back():
    on("cp1", "ufw delete allow proto tcp from 10.99.0.0/24 to any port 10250")
    site(ingress_http_port=8000, node_port_range="10000-32767").succeeded()
    kubectl("patch", "service", "hello-outside", "--patch", '{"spec": {"ports": [{"port": 80, "nodePort": 12345}]}}')
    for host in NODES:
        for port in (8000, 12345):
            assert_answers(port, host)
        assert "8000" in rules(host)
        assert "10000" not in rules(host)
        assert not {"80/tcp", 'port="80"'} & set(rules(host).split())
    assert "10250" in rules("cp1")


def test_vrrp_passes_once_there_is_a_floating_address():
    def hears(host):
        command("python", "-c", ADVERTISE)
        return on(host, "sleep 0.3; ls /run").count("heard-vrrp")

    for host, containerd in (("cp1", "upstream"), ("w2", "existing")):
        on(host, "cat >/run/listen.py; systemd-run python3 /run/listen.py; sleep 1", stdin=LISTEN.format(NODES[host]))
        assert not hears(host)
        options = {
            **RELEASE,
            "containerd": containerd,
            "containerd_config": "{{ portside_containerd_config }}",
            "firewall": "open",
            "firewall_for": {**NODE, "control_plane_vip": "10.99.0.100"},
        }
        first, second = modules(host, ("node_prepare", options), ("node_prepare", options))
        assert (first["changed"], second["changes"]) == (True, [])
        assert hears(host)


def test_the_ingresss_address_and_further_ports_pass_both_firewalls():
    further = {
        "ingress_tcp_services": {5432: "default/hello:80"},
        "ingress_udp_services": {5353: "kube-system/kube-dns:53"},
    }
    site(ingress_http_port=8000, node_port_range="10000-32767", ingress_vip=application.VIP, **further).succeeded()
    for host in NODES:
        assert_answers(5432, host)
        assert [each in rules(host) for each in ("5432", "5353", "224.0.0.18")] == [True] * 3
    # A node that did not hear the others would hold the address too.
    assert len(application.holders(NODES)) == 1
    assert command("curl", "-fsS", f"http://{application.VIP}:5432/").startswith("Hello")


def test_a_reset_takes_back_ours_and_leaves_theirs():
    bundles = sorted((ARTIFACTS / "bundles").iterdir())
    run("playbooks/reset.yml", confirm=True).succeeded()
    assert rules("cp1").splitlines()[1:] == ["ufw allow 22/tcp", "ufw allow 443/tcp comment 'mine'"]
    assert "portside" not in on("cp1", "cat /etc/ufw/after.rules /etc/ufw/after6.rules; iptables -S")
    for host in ("w1", "w2"):
        assert "portside" not in on(host, "firewall-cmd --get-policies; firewall-cmd --get-zones")
        assert on(host, "systemctl is-active containerd") == "active\n"
    assert on("w1", "cat /etc/containerd/config.toml") == DOCKERS
    assert " cri " not in on("w1", "ctr plugins ls")
    for host in NODES:
        assert on(host, "find /etc -name '*portside*'; grep portside /etc/hosts || true") == ""
    assert on("w2", "systemctl start zramswap; ls /run/zram-is-on") == "/run/zram-is-on\n"
    assert sorted((ARTIFACTS / "bundles").iterdir()) == bundles


def test_a_configuration_that_the_daemon_cannot_run_leaves_the_users_own():
    on("gateway", "iptables -F INPUT")  # the reset has taken the name out of /etc/hosts, and sudo would stall again
    broken = {"plugins": {"io.containerd.grpc.v1.cri": {"containerd": {"snapshotter": "unheard-of"}}}}
    proxy = {"https_proxy": PROXY_URL, "http_proxy": PROXY_URL}
    [result] = modules(
        "w1", ("node_prepare", {**RELEASE, **proxy, "containerd": "existing", "containerd_config": broken})
    )
    assert "The change was rolled back" in result["msg"]
    assert on("w1", "cat /etc/containerd/config.toml; systemctl is-active containerd") == f"{DOCKERS}active\n"
