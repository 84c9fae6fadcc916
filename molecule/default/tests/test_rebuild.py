"""Reset, then build again with another pod CIDR and a hostile environment: first one node, then three."""

import base64
import json
import re
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.lab import memory
from tests.lab.layout import INVENTORY
from tests.support.cluster import (
    ARTIFACTS,
    NODES,
    api,
    assert_ingress_answers,
    assert_pods_talk_across_nodes,
    hello_pods,
    holders_of,
    inventory_without_workers,
    kubectl,
    modules,
    on,
    power_cycle,
    run,
    site,
)
from tests.support.marks import slow
from tests.support.playbooks import eventually

POD_CIDR = "10.200.0.0/16"
DEAD_PROXY = "http://127.0.0.1:9"
PASSWORDS = ("p@ss%w0rd", "p%40ss%25w0rd", "p%%40ss%%25w0rd", base64.b64encode(b"svc:p@ss%w0rd").decode())
TOKEN = re.compile(r"\b[a-z0-9]{6}\.[a-z0-9]{16}\b")


@contextmanager
def sampled_command_lines():
    """The command lines of the controller's processes, which share our network, and of every lab host's."""
    seen, done = set(), threading.Event()
    controller = Path("/proc/self/ns/net").readlink()

    def sample():
        while not done.wait(0.1):
            for process in Path("/proc").glob("[0-9]*"):
                with suppress(OSError):
                    if "/lab-" in (process / "cgroup").read_text() or (process / "ns/net").readlink() == controller:
                        seen.add((process / "cmdline").read_bytes().decode(errors="replace"))

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        yield seen
    finally:
        done.set()
        thread.join()


@pytest.fixture(scope="module")
def exposed():
    """All that the two builds printed or had on a command line."""
    return {}


def build(exposed, name, *arguments, **settings):
    with sampled_command_lines() as lines, memory.watching_modules() as peak:
        result = site("--diff", "-vvv", *arguments, pod_cidr=POD_CIDR, **settings).succeeded()
    assert 20 < peak.mib <= 100
    exposed.update({f"{name} output": result.output, f"{name} processes": "\n".join(lines)})
    return result


def test_reset_needs_confirmation():
    run("playbooks/reset.yml").failed_with("portside_confirm=true")
    assert len(api().list_node().items) == 3


def test_reset_leaves_no_interface_route_rule_process_or_file():
    on("w1", "iptables -A INPUT -s 203.0.113.1 -j DROP")
    run("playbooks/reset.yml", confirm=True).succeeded()
    for host in NODES:
        assert [link["ifname"] for link in json.loads(on(host, "ip -j link"))] == ["lo", "eth0"]
        assert [route["dst"] for route in json.loads(on(host, "ip -j route"))] == ["default", "10.99.0.0/24"]
        assert not re.search("KUBE|CNI|portside|10.244", on(host, "iptables-save; ip6tables-save"))
        assert not re.search("kube|containerd|etcd|traefik|pause", on(host, "ps -eo comm"))
        assert (
            on(host, "find /etc /opt /usr/local/bin /var/lib -iname '*portside*' -o -iname '*kube*' -o -name 'cni*'")
            == ""
        )
        assert on(host, "ls -A /usr/local/bin; ls -A /var/lib/containerd; grep portside /etc/hosts || true") == ""
    assert "-A INPUT -s 203.0.113.1/32 -j DROP" in on("w1", "iptables-save")
    assert not ARTIFACTS.exists()


@slow
def test_a_second_reset_changes_nothing():
    assert run("playbooks/reset.yml", confirm=True).succeeded().changed == {"cp1": 0, "w1": 0, "w2": 0}


def test_one_control_plane_with_no_workers_serves_the_ingress_itself(exposed):
    for host in NODES:
        on(
            host,
            f"printf '%s={DEAD_PROXY}\\n' HTTPS_PROXY https_proxy http_proxy ALL_PROXY Ftp_Proxy >>/etc/environment",
        )
    inventory = inventory_without_workers(INVENTORY.with_name("alone.yml"))

    result = build(exposed, "init", inventory=inventory)
    assert f"{ARTIFACTS}/admin.conf" in result.output.rpartition("Say where the kubeconfig is")[2]
    assert len(re.findall(r"(?m)^TASK ", result.output)) <= 60
    assert {pod.spec.node_name for pod in hello_pods()} == {"cp1"}
    assert_ingress_answers("cp1")


def test_workers_join_under_a_limit_and_pods_talk_in_the_new_cidr(exposed):
    build(exposed, "join", "--limit", "workers")
    modules("cp1", ("kubeadm_init", {"schedulable": False}))
    assert [taint.key for taint in api().read_node("cp1").spec.taints] == ["node-role.kubernetes.io/control-plane"]
    assert all(pod.status.pod_ip.startswith("10.200.") for pod in hello_pods())
    assert_pods_talk_across_nodes()
    assert_ingress_answers(*NODES)


def test_the_login_environment_reaches_no_pod():
    assert DEAD_PROXY in on("cp1", "su ops -c 'sudo env'")  # the modules did start with it
    everything = kubectl("get", "pods,daemonsets,configmaps", "--all-namespaces", "-o", "yaml")
    everything += on("cp1", "cat /etc/kubernetes/manifests/*")
    assert DEAD_PROXY not in everything
    assert not re.search(r"(?i)name: \w+_proxy", everything)


def test_the_password_is_nowhere(exposed):
    places = dict(exposed)
    assert "NO_PROXY" in places["init output"]
    assert "kubeadm\0join" in places["join processes"]
    places["API objects"] = kubectl("get", "all,configmaps,secrets,events,nodes", "--all-namespaces", "-o", "json")
    for host in NODES:
        places[f"{host} journal"] = on(host, "journalctl --all --output=verbose")
        assert "ansible-portside.k8s.node_proxy" in places[f"{host} journal"]
        places[f"{host} units"] = on(host, "systemctl show containerd kubelet")
    for name, text in places.items():
        assert not [password for password in PASSWORDS if password in text], name

    private = ("/etc/apt/apt.conf.d/99portside-proxy", "/etc/kubernetes/proxy.env", "/var/lib/portside/proxy.json")
    for host in NODES:
        assert holders_of(host, *PASSWORDS) == dict.fromkeys(private, "600")


def test_no_token_key_or_secret_value_is_printed(exposed):
    key = re.search(r"client-key-data: (\S+)", (ARTIFACTS / "admin.conf").read_text())[1]
    journals = {host: on(host, "journalctl --all --output=cat") for host in NODES}
    for name, text in {**exposed, **journals}.items():
        assert not TOKEN.search(text), name
        assert key[100:160] not in text, name
        assert "inline-secret-value" not in text, name


@slow
def test_a_worker_serves_again_after_a_power_cycle():
    power_cycle("w1")
    assert "10.200.0.0/24 via 10.99.0.11" in eventually(lambda: on("w1", "ip route | grep 10.200.0.0"))
    assert_ingress_answers("w1")
    assert on("w1", "systemctl show --property=LoadState --value swap.target") == "masked\n"
