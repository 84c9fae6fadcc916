"""The plans for a cluster of three control planes and two workers."""

from itertools import pairwise

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.control_plane import quorum
from ansible_collections.portside.k8s.plugins.module_utils._model.releases import upgrades, versions
from ansible_collections.portside.k8s.plugins.plugin_utils.cluster import operating, planning, restoring, upgrading
from ansible_collections.portside.k8s.plugins.plugin_utils.cluster.desired_state import DesiredState
from tests.support.inventories import effective_settings, host_facts, read

RESTORE = "`ansible-playbook -i INVENTORY portside.k8s.restore -e portside_snapshot=FILE -e portside_confirm=true`"
ADDRESSES = {"cp1": "192.0.2.1", "cp2": "192.0.2.2", "cp3": "192.0.2.3", "w1": "192.0.2.4", "w2": "192.0.2.5"}
VIP = "192.0.2.100"
BLANK, DEAD = "blank", "dead"
BACKUP = {"kubernetes_version": "1.34.3", "pod_cidr": "10.244.0.0/16", "service_cidr": "10.96.0.0/12", "created": 3.5}
BACKUP |= {"cluster_domain": "cluster.local", "ca_cert_hash": "ours", "nodes": list(ADDRESSES), "encryption_file": None}


def planned(
    planner=planning.plan, hosts=None, order=tuple(ADDRESSES), limit=None, endpoint=VIP, running="1.34.3", **settings
):
    """`hosts` has BLANK, DEAD or what differs. The cluster holds all five, whatever the inventory's `order` lists."""
    hosts = hosts or {}
    is_up = {host: hosts.get(host) not in (BLANK, DEAD) for host in ADDRESSES}
    nodes = [
        {"name": host, "addresses": [address], "is_control_plane": "cp" in host, "version": running, "machine_id": host}
        for host, address in ADDRESSES.items()
    ]
    members = [
        {"name": host, "id": host, "address": ADDRESSES[host], "is_learner": False, "is_healthy": is_up[host]}
        for host in ("cp1", "cp2", "cp3")
    ]

    def facts(host, address):
        if not is_up.get(host):
            return host_facts(host, address, {})
        own = {"role": "worker", "ca_cert_hash": "ours", "endpoint": f"{endpoint}:6443", "kubelet_version": running}
        own |= {"member_since": list(ADDRESSES).index(host)}
        if "cp" in host:
            cluster = {
                "kubernetesVersion": f"v{running}",
                "controlPlaneEndpoint": own["endpoint"],
                "clusterName": "kubernetes",
            }
            cluster |= {
                "networking.podSubnet": "10.244.0.0/16",
                "networking.serviceSubnet": "10.96.0.0/12",
                "networking.dnsDomain": "cluster.local",
            }
            fixed = {f"ClusterConfiguration.{path}": value for path, value in cluster.items()}
            fixed |= {
                "InitConfiguration.nodeRegistration.name": host,
                "InitConfiguration.localAPIEndpoint.advertiseAddress": address,
            }
            own |= {"role": "control_plane", "answers": True, "fixed": fixed, "nodes": nodes, "etcd_members": members}
        return host_facts(host, address, own | hosts.get(host, {}))

    found = {host: facts(host, ADDRESSES.get(host, "192.0.2.9")) for host in order if hosts.get(host) != DEAD}
    inventory = read({host: {} for host in order}, **{"control_plane_vip": VIP, **settings})
    inventory.control_planes[:] = [host for host in order if "cp" in host]
    for host in set(inventory.hosts) - set(order):
        del inventory.hosts[host]
    inventory.problems.raise_any()
    plan = planner(inventory, found, limit or list(found))
    return plan if isinstance(plan, dict) else vars(plan)


def remove(inventory, facts, in_play):
    return operating.plan_removal(inventory, facts, in_play, DesiredState(inventory.cluster))


def restore(inventory, facts, in_play):
    return restoring.plan(inventory, facts, in_play, BACKUP)


def test_the_oldest_control_plane_that_answers_acts_whatever_the_order():
    assert planned(order=list(reversed(ADDRESSES)))["control_planes"] == ["cp1", "cp2", "cp3"]
    assert planned(hosts={"cp1": DEAD}, limit=["w2"])["control_plane"] == "cp2"
    assert planned(hosts={"cp1": {"answers": False}})["control_plane"] == "cp2"
    assert planned(hosts={"cp3": {"is_interrupted": True}})["control_planes"] == ["cp3", "cp1", "cp2"]


def test_a_blank_machine_takes_a_dead_members_place():
    same = planned(hosts={"cp1": BLANK})
    assert (same["is_built"], same["joining_control_planes"], same["stale_nodes"]) == (True, ["cp1"], ["cp1"])
    other = planned(hosts={"cp1": DEAD}, order=["cp4", "cp2", "cp3", "w1"])
    assert (other["control_plane"], other["stale_nodes"], other["dead_members"]) == ("cp2", [], ["cp1"])
    assert planned(hosts={"cp1": DEAD}, order=["cp2", "cp3", "w1"])["dead_members"] == []


def test_no_proxy_stays_when_a_control_plane_goes():
    stored = planned()["hosts"]["w1"]["cluster_no_proxy"]
    later = planned(hosts={"cp1": BLANK, "w1": {"cluster_no_proxy": stored}})
    assert later["hosts"]["w1"]["cluster_no_proxy"] == stored


def test_only_an_endpoint_that_is_a_control_planes_own_address_moves():
    assert planned(endpoint="192.0.2.1")["moving"] == list(ADDRESSES)
    assert planned()["moving"] == []


@pytest.mark.parametrize(
    ("stages", "wanted", "steps"),
    [
        ((None, None, None), True, "read:1 read:2 read:3 write:1 write:2 write:3 rewrite:1"),
        ((None, "read", None), True, "read:1 read:3 write:1 write:2 write:3 rewrite:2"),
        (("write", "write", "write"), True, "rewrite:1"),
        (("rewrite", "write", "write"), True, ""),
        (("rewrite", "write", "read"), False, "read:1 read:2 rewrite:1 drop:1 drop:2 drop:3"),
        ((None, None, None), False, ""),
    ],
)
def test_encryption_goes_on_from_wherever_it_was_interrupted(stages, wanted, steps):
    hosts = {f"cp{number}": {"encryption": stage} for number, stage in enumerate(stages, 1)}
    found = planned(hosts=hosts, encrypt_secrets=wanted, allow_irreversible=True)["encryption"] or {"stages": {}}
    assert " ".join(f"{stage}:{host[-1]}" for stage, hosts in found["stages"].items() for host in hosts) == steps


def test_an_upgrade_takes_control_planes_singly_and_workers_in_batches():
    found = planned(upgrading.plan, running="1.33.4", serial=2)
    assert (found["control_planes"], found["workers"]) == (["cp1", "cp2", "cp3"], ["w1", "w2"])
    assert planned(serial=2)["workers_at_once"] == 2
    assert [upgrades.batch_size(workers, "20%") for workers in (0, 4, 11)] == [1, 1, 2]


def test_a_restore_keeps_only_the_workers_that_the_backup_knows():
    found = planned(restore, hosts={"cp1": BLANK})
    assert (found["control_plane"], found["kept_nodes"], found["cleared"]) == (
        "cp2",
        ["w1"],
        ["cp1", "cp2", "cp3", "w2"],
    )


def test_a_dead_host_is_removed_under_the_name_that_the_cluster_has_for_it():
    found = planned(remove, hosts={"cp1": DEAD}, remove_nodes="cp1, W2")
    assert (found["control_plane"], found["removed_nodes"], found["leaving"]) == ("cp2", ["cp1", "w2"], ["cp1", "w2"])


EXPIRED = {"name": "apiserver", "expires": "2026-01-01T00:00:00Z", "days_left": -1}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"hosts": {"cp1": BLANK, "cp2": DEAD, "cp3": DEAD}}, "cp2, cp3: it does not answer, so it may belong"),
        ({"hosts": dict.fromkeys(("cp1", "cp2", "cp3"), BLANK)}, f"run {RESTORE}"),
        ({"hosts": dict.fromkeys(("cp1", "cp2", "cp3"), DEAD)}, "No control plane answers"),
        ({"hosts": {"cp3": {"ca_cert_hash": "theirs"}}}, "cp3: it belongs to a cluster that cp1 does not run"),
        ({"hosts": {"cp1": DEAD}, "order": [*ADDRESSES, "cp4"]}, "portside_remove_nodes=cp1"),
        ({"hosts": {"cp1": BLANK, "cp2": BLANK}}, "etcd has lost its quorum"),
        ({"endpoint": "192.0.2.101"}, f"portside.k8s.backup`, change it, and run {RESTORE}"),
        ({"endpoint": "192.0.2.1", "limit": ["cp1"]}, "moves to the endpoint 192.0.2.100:6443, which needs"),
        ({"control_plane_vip": "198.51.100.1"}, "outside its subnet 192.0.2.0/24"),
        ({"hosts": {"cp1": {"vip_answers": True}}}, "is taken"),
        ({"hosts": {"cp1": {"expiring": [EXPIRED], "answers": False}}}, "portside.k8s.certificates`"),
        ({"running": "1.33.4"}, "Run `ansible-playbook -i INVENTORY portside.k8s.upgrade`"),
        ({"hosts": {"w2": {"kubelet_version": "1.33.4"}}}, "w2: it runs 1.33.4"),
        ({"planner": upgrading.plan, "running": "1.32.3"}, "Go to 1.33 first"),
        ({"planner": upgrading.plan, "running": "1.34.10"}, "cannot go back"),
        ({"planner": upgrading.plan, "hosts": {"cp2": DEAD}}, "Bring cp2 back"),
        ({"planner": remove}, "Name the nodes"),
        ({"planner": remove, "remove_nodes": "cp1,cp2,cp3"}, "quorum"),
        ({"planner": remove, "remove_nodes": "cp2", "hosts": {"cp3": DEAD}}, "as cp3 is down"),
        ({"planner": restore, "hosts": {"w1": {"ca_cert_hash": "theirs"}}}, "another cluster than the backup"),
        ({"planner": restore, "kubernetes_version": "1.35.0"}, "a cluster with 1.34.3"),
    ],
)
def test_it_is_refused_with_the_step_to_take(arguments, words):
    with pytest.raises(PortsideError) as refusal:
        planned(**arguments)
    assert words in str(refusal.value)


def test_a_learner_counts_for_no_quorum():
    voter, learner = (
        {"name": "a", "is_healthy": True, "is_learner": False},
        {"name": "b", "is_healthy": False, "is_learner": True},
    )
    quorum.check_removal([voter, learner], ["b"])
    with pytest.raises(PortsideError, match="no member"):
        quorum.check_removal([voter, learner], ["a"])


def test_versions_are_ordered_as_kubernetes_orders_them():
    ordered = ["1.33.9", "1.33.10", "1.34.0-alpha.2", "1.34.0-rc.2", "1.34.0-rc.10", "v1.34.0", "1.34.1+build"]
    assert all(versions.order(old) < versions.order(new) for old, new in pairwise(ordered))


@pytest.mark.parametrize(
    ("name", "typed", "meant"),
    [
        ("serial", " 25 %", "25%"),
        ("serial", "3", 3),
        ("drain_timeout", "10m", 600),
        ("drain_timeout", 90, 90),
        ("remove_nodes", "[w1, w2]", ["w1", "w2"]),
    ],
)
def test_one_run_settings_are_taken_as_typed(name, typed, meant):
    assert effective_settings(**{name: typed})[name] == meant


@pytest.mark.parametrize(
    ("name", "typed"), [("serial", 0), ("serial", "150%"), ("drain_timeout", -1), ("drain_timeout", "soon")]
)
def test_one_run_settings_that_cannot_work_are_refused(name, typed):
    with pytest.raises(PortsideError, match=f"portside_{name}"):
        effective_settings(**{name: typed})
