import pytest

from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from tests.support.inventories import plan

V1 = {"cgroup_version": 1, "cgroup_controllers": ["cpu", "cpuacct", "cpuset", "devices", "freezer", "memory", "pids"]}
NEARLY_FULL = {"disks": {"/var/lib/containerd": {"free": 2**33, "total": 2**37}}}
MEMBER = {"role": "worker"}
BLOCKED = {"name": "cp1", "address": "192.0.2.1", "port": 6443, "reason": "no answer", "is_needed": True}
UFW = {"machine": {"firewalls": ["ufw"], "is_firewall_opened": False}}
OPENED = {"machine": {"firewalls": ["ufw"], "is_firewall_opened": True}}
RPM = {"has_apt": False, "has_dnf": True}
RUNNING = {"name": "w9", "machine_id": "w1", "addresses": ["192.0.2.9"]}


def machine(host, **facts):
    return {host: {"machine": facts}}


@pytest.mark.parametrize(
    ("facts", "settings", "words"),
    [
        (machine("w1", system="Alpine", families=["alpine"]), {}, "w1: it runs Alpine"),
        (machine("w1", has_systemd=False), {}, "systemd is not running"),
        (machine("w1", architecture="armv7l"), {}, "it is armv7l"),
        (machine("cp1", cores=1), {}, "cp1: it has 1 CPU core"),
        (machine("cp1", memory=2**30), {}, "1024 MiB of memory, and a control plane needs 1700"),
        (machine("w1", memory=2**28), {}, "a worker needs 400"),
        (machine("w1", disks={"/var/lib/containerd": {"free": 2**30}}), {}, "1024 MiB free"),
        (machine("w1", **NEARLY_FULL), {}, "6% free"),
        (machine("w1", kernel_modules=["overlay", "vxlan"]), {}, "no module br_netfilter"),
        (machine("w1", kernel_modules=["overlay", "br_netfilter"]), {}, "vxlan, which portside_cni flannel needs"),
        ({}, {"kube_proxy_config": {"mode": "ipvs"}}, "cp1, w1: its kernel 6.12.0 has no module ip_vs"),
        (machine("w1", kernel="5.10.0-28"), {"kube_proxy_config": {"mode": "nftables"}}, "needs 5.13"),
        (machine("w1", cgroup_controllers=["cpu", "cpuset", "pids"]), {}, "cgroup_enable=memory"),
        (machine("w1", **V1), {"kubernetes_version": "1.35.0"}, "needs cgroup v2"),
        ({"w1": {"clock": [-400, -399]}}, {}, "its clock is 398 s behind that of cp1"),
        ({"cp1": {"listeners": {"2379": "etcd"}}}, {}, "port 2379 is in use by etcd"),
        ({"w1": {"listeners": {"10250": ""}}}, {}, "port 10250 is in use by another program"),
        ({"w1": {"unreachable": [BLOCKED]}}, {}, "w1: it cannot reach cp1 (192.0.2.1) on port 6443: no answer"),
        ({"w1": {"unreachable": [BLOCKED]}, "cp1": UFW}, {"firewall": "ignore"}, "ufw is active there"),
        ({"w1": {"unreachable": [BLOCKED]}, "cp1": OPENED}, {}, "w1: it cannot reach cp1"),
        ({"w1": {"unreachable": [BLOCKED], **UFW}}, {}, "w1: it cannot reach cp1"),
        (machine("w1", system="SLES", families=["sles", "suse"], **RPM), {}, "w1: it runs SLES"),
        ({}, {"containerd": "existing"}, 'portside_containerd is "existing", but the host has none'),
        (machine("w1", machine_id="cp1"), {}, "w1: its /etc/machine-id cp1 is also that of cp1"),
        (machine("w1", product_uuid="u") | machine("cp1", product_uuid="u"), {}, "product UUID u"),
        ({"cp1": {"ready_nodes": [RUNNING]}}, {}, "also that of the running node w9"),
    ],
)
def test_a_host_that_cannot_be_a_node_is_refused(facts, settings, words):
    with pytest.raises(PortsideError) as caught:
        plan(facts, **settings)
    problem, outcome = caught.value.args
    assert words in problem
    assert outcome == "No host was changed."


@pytest.mark.parametrize(
    ("facts", "settings", "warning"),
    [
        (machine("w1", cores=1, memory=2**30, **V1), {}, None),
        (machine("w1", **NEARLY_FULL), {"kubelet_config": {"evictionHard": {"nodefs.available": "1Gi"}}}, None),
        ({"w1": {"listeners": {"6443": "haproxy"}}}, {}, None),
        ({"w1": {"listeners": {"10250": "kubelet"}, "is_joining": True}}, {}, None),
        ({"w1": {**MEMBER, "listeners": {"10250": "kubelet"}, "machine": NEARLY_FULL}}, {}, None),
        ({"cp1": {"ready_nodes": [{**RUNNING, "addresses": ["198.51.100.1"]}]}}, {}, None),
        (machine("w1", families=["rocky", "rhel", "centos", "fedora"], **RPM), {}, None),
        (machine("w1", families=["ubuntu", "debian"]), {}, None),
        ({"w1": {"unreachable": [BLOCKED]}, "cp1": UFW}, {}, None),
        ({"w1": {"clock": [-600, 600]}}, {}, None),
        ({"w1": {"clock": [61, 62]}}, {}, "w1: its clock is 60 s ahead of that of cp1"),
        ({"w1": {"clock": [900, 901]}, "cp1": {"clock": [900, 901]}}, {}, "ahead of that of the controller"),
        ({"w1": {"unreachable": [{**BLOCKED, "is_needed": False}]}}, {}, "cannot reach"),
        ({"w1": {"other_networks": [["eth1", "10.96.4.0/24"]]}}, {}, "overlaps 10.96.4.0/24 on its eth1"),
        ({"w1": {**MEMBER, "machine": {"machine_id": "cp1"}}, "cp1": {"role": "initialising"}}, {}, "a clone"),
    ],
)
def test_a_host_that_can_work_passes(facts, settings, warning):
    assert [warning in each for each in plan(facts, **settings)["warnings"]] == ([True] if warning else [])


def test_a_wrong_address_does_not_hide_the_other_problems():
    lost = {"problems": ["portside_node_address: it matches nothing."], "address": "", "addresses": [], "networks": []}
    with pytest.raises(PortsideError, match=r"(?s)cp1: portside_node_address: it matches.*w1: it is s390x"):
        plan({"cp1": lost} | machine("w1", architecture="s390x"))
