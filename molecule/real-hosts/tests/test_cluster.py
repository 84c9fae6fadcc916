"""The cluster on those hosts: through their firewalls, after a reload, and after a power cut."""

import json
import socket
import tomllib
import uuid

import pytest

from tests.support.cluster import (
    NODES,
    api,
    assert_ingress_answers,
    curl,
    flag,
    hello_pods,
    kubectl,
    labctl,
    on,
    power_cycle,
    site,
)
from tests.support.playbooks import eventually
from tests.support.ports import assert_answers

NAMES = {"cp1": "cp1", "w1": "w1", "w2": "second-worker"}
STRANGER = "198.51.100.2"
PODS = "10.244.0.0/16"
CRI = "io.containerd.grpc.v1.cri"


def connects(address, port, source=""):
    try:
        socket.create_connection((address, port), timeout=1.5, source_address=(source, 0)).close()
    except OSError:
        return False
    return True


def assert_traffic_flows():
    assert_ingress_answers(*NODES)
    assert_answers(30080, *NODES)
    targets = [f"{pod.status.pod_ip}:8080" for pod in hello_pods()]
    assert len(targets) == 2
    script = "; ".join(f"wget -T 5 -qO- http://{each}" for each in [*targets, "hello.default.svc.cluster.local."])
    run = uuid.uuid4().hex[:6]
    for node in NAMES.values():
        placed = f"--overrides={json.dumps({'spec': {'nodeName': node}})}"
        options = ("--image=busybox:latest", "--restart=OnFailure", f"--labels=run={run}", placed)
        kubectl("run", f"{node}-{run}", *options, "--", "sh", "-ec", script)
    kubectl("wait", "--for=jsonpath={.status.phase}=Succeeded", "--timeout=90s", "pod", f"--selector=run={run}")
    for host, node in NAMES.items():
        assert kubectl("logs", f"{node}-{run}").count("Hello from") == 3  # which also asks the node's kubelet
        for target in targets:
            assert on(host, f"curl -fsS --max-time 5 http://{target}").startswith("Hello from")


def test_debian_12_runs_beside_13():
    systems = {node.metadata.name: node.status.node_info.os_image for node in api().list_node().items}
    assert {name: system.split()[2] for name, system in systems.items()} == {
        "cp1": "13",
        "w1": "12",
        "second-worker": "13",
    }


def test_one_setting_moves_everything_off_the_default_route():
    assert "dev nat0" in on("cp1", "ip route show default")
    assert flag("kube-apiserver", "advertise-address")[0] == ["10.99.0.11"]
    assert flag("etcd", "listen-peer-urls")[0] == ["https://10.99.0.11:2380"]
    assert flag("etcd", "advertise-client-urls")[0] == ["https://10.99.0.11:2379"]
    assert [node.status.addresses[0].address for node in api().list_node().items] == [
        "10.99.0.11",
        "10.99.0.22",
        "10.99.0.21",
    ]


def test_the_hosts_containerd_runs_pods_under_systemd_and_keeps_its_settings():
    assert on("w1", "readlink /proc/$(pgrep -x containerd)/exe") == "/usr/bin/containerd\n"
    for host in ("w1", "w2"):
        assert ".scope" in on(host, "systemctl list-units 'cri-containerd-*'")
    dumped = tomllib.loads(on("w1", "containerd config dump"))["plugins"][CRI]
    assert dumped["max_concurrent_downloads"] == 7
    assert dumped["registry"]["configs"]["private.example.com"]["auth"]["username"] == "puller"
    assert on("w1", "ls /var/lib/containerd/elsewhere/io.containerd.content.v1.content/blobs/sha256")
    assert "containerd_" in on("w1", "curl -fsS http://127.0.0.1:1338/v1/metrics")


def test_each_name_of_a_host_resolves_without_dns():
    assert on("w2", "timeout 2 getent ahostsv4 w2 second-worker").split().count("10.99.0.22") == 6


def test_pods_services_and_ports_work_through_the_firewalls():
    assert_traffic_flows()


@pytest.fixture
def stranger():
    """A second address of the controller, outside the nodes' network."""
    labctl("run", "ip", "address", "add", f"{STRANGER}/32", "dev", "eth0")
    for host in NODES:
        on(host, f"ip route replace {STRANGER} dev eth0")
    yield STRANGER
    labctl("run", "ip", "address", "delete", f"{STRANGER}/32", "dev", "eth0")


def test_only_nodes_reach_etcd_and_the_kubelets(stranger):
    private = [(NODES["cp1"], 2379), (NODES["cp1"], 2380), *((address, 10250) for address in NODES.values())]
    public = [(NODES["cp1"], 6443), *((address, port) for address in NODES.values() for port in (80, 443, 30080))]
    assert [each for each in private if not connects(*each)] == []
    assert [each for each in private if connects(*each, stranger)] == []
    assert [each for each in public if not connects(*each, stranger)] == []


@pytest.fixture(scope="module")
def servers():
    """The address of a pod on each host, which listens on 8080."""
    for host, node in NAMES.items():
        placed = f"--overrides={json.dumps({'spec': {'nodeName': node, 'terminationGracePeriodSeconds': 0}})}"
        options = ("--image=busybox:latest", "--labels=role=server", placed)
        kubectl("run", f"server-{host}", *options, "--", "sh", "-c", "httpd -f -p 8080")
    kubectl("wait", "--for=condition=Ready", "--timeout=90s", "pod", "--selector=role=server")
    yield {host: api().read_namespaced_pod(f"server-{host}", "default").status.pod_ip for host in NAMES}
    kubectl("delete", "pod", "--selector=role=server")


def assert_reach_pods(servers, stranger, expected=()):
    """With a route to each pod, the nodes' network reaches all, and the stranger only those on the expected hosts."""
    for host, address in servers.items():
        labctl("run", "ip", "route", "replace", address, "via", NODES[host])
    try:
        for address in servers.values():
            eventually(lambda address=address: socket.create_connection((address, 8080), timeout=2).close())
        assert [host for host, address in servers.items() if connects(address, 8080, stranger)] == list(expected)
    finally:
        for address in servers.values():
            labctl("run", "ip", "route", "delete", address)


def test_an_outside_host_with_a_route_reaches_no_pod(servers, stranger):
    assert_reach_pods(servers, stranger)
    on("cp1", "ufw reload")
    assert_reach_pods(servers, stranger)
    assert [port for port in (80, 443, 30080) if not connects(NODES["cp1"], port, stranger)] == []


def test_a_users_rule_of_ufw_lets_an_outside_host_reach_pods(servers, stranger):
    on("cp1", f"ufw route allow from {stranger} to {PODS}")
    try:
        assert_reach_pods(servers, stranger, ["cp1"])
    finally:
        on("cp1", f"ufw route delete allow from {stranger} to {PODS}")


def test_forwarding_from_anywhere_is_closed_by_the_next_run(servers, stranger):
    on("cp1", "sed -i '/^# BEGIN portside.k8s/,/^# END portside.k8s/d' /etc/ufw/after.rules; ufw reload")
    on("cp1", f"ufw route allow from 0.0.0.0/0 to {PODS} comment portside.k8s")
    on("cp1", f"iptables -I FORWARD -d {PODS} -m comment --comment portside-bridge -j ACCEPT")
    wide = f'<rule family="ipv4"><destination address="{PODS}"/><accept/></rule>'
    on("w2", f"sed -i 's|</policy>|{wide}&|' /etc/firewalld/policies/portside-pods.xml; firewall-cmd --reload")
    on("w2", "firewall-cmd --add-port=7000/tcp")  # the user's, which that reload has dropped
    assert_reach_pods(servers, stranger, ["cp1", "w2"])
    site().succeeded()
    assert_reach_pods(servers, stranger)
    assert [(host, port) for host in NODES for port in (80, 443) if not connects(NODES[host], port, stranger)] == []
    assert set(site().succeeded().changed.values()) == {0}


def test_what_the_user_opened_stays_theirs():
    assert "ufw allow 443/tcp comment 'mine'" in on("cp1", "ufw show added")
    for host in ("w1", "w2"):
        listing = "firewall-cmd --zone=public --list-ports"
        assert on(host, f"{listing}; {listing} --permanent").split() == ["7000/tcp"]


def test_a_reload_of_the_firewalls_changes_nothing():
    on("cp1", "ufw reload")
    for host in ("w1", "w2"):
        on(host, "firewall-cmd --reload")
    assert_traffic_flows()
    assert "MASQUERADE" in on("w1", "iptables-save | grep portside-bridge")


def test_the_ingress_outlives_a_restart_of_a_firewalld_that_flushes_iptables():
    on("w1", "iptables -N WITNESS; systemctl restart firewalld")
    assert_ingress_answers("w1")
    assert "WITNESS" not in on("w1", "iptables-save")


def test_the_app_answers_after_a_power_cut_with_no_playbook_run():
    power_cycle(*NODES)
    for address in NODES.values():
        eventually(lambda url=f"http://{address}/": curl(url), 240)
    eventually(lambda: kubectl("wait", "--for=condition=Ready", "--timeout=5s", "pod", "--selector=app=hello"), 120)
    assert_traffic_flows()
    assert "Status: active" in on("cp1", "ufw status")
    assert [on(host, "firewall-cmd --state") for host in ("w1", "w2")] == ["running\n"] * 2


def test_no_kind_of_swap_starts_at_boot():
    """systemd starts no swap unit in a container, so for those the witness is the condition that it has loaded."""
    assert on("w2", "systemctl show --property=LoadState --value swap.target") == "masked\n"
    assert "ConditionPathExists=!/etc/systemd/portside-no-swap" in on("w2", "systemctl cat extra.swap")
    assert on(
        "w2", "systemctl is-enabled zramswap; ls /etc/systemd/portside-no-swap /run/zram-is-on || true"
    ).split() == [
        "enabled",
        "/etc/systemd/portside-no-swap",
    ]
    assert "/proc/swaps" in on("w2", "systemctl show --property=ExecStartPre kubelet")
    assert "/swapfile none swap sw 0 0" in on("w2", "cat /etc/fstab").splitlines()
