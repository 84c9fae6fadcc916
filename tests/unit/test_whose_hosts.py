"""Which hosts a reset may clear, which Nodes are strays, and what a full etcd needs."""

import json

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.plugin_utils.cluster import resetting
from tests.unit.test_cluster_life import ADDRESSES, BLANK, DEAD, VIP, planned

FOREIGN = {"ca_cert_hash": "sha256:0badcafe99", "endpoint": "198.51.100.1:6443", "all_addresses": ["198.51.100.1"]}
PRODUCTION = {**FOREIGN, "role": "control_plane", "fixed": {"ClusterConfiguration.clusterName": "production"}}
PLANES = ("cp1", "cp2", "cp3")
STATES = {
    "running": {},
    "one dead": {"cp1": DEAD},
    "all dead": dict.fromkeys(PLANES, DEAD),
    "half reset": dict.fromkeys(PLANES, BLANK),
}
MIB = 2**20


def record(folder, endpoint=VIP, addresses=ADDRESSES):
    nodes = {host: {"addresses": [address]} for host, address in addresses.items()}
    described = {"format": 1, "cluster_name": "staging", "control_plane_endpoint": f"{endpoint}:6443", "nodes": nodes}
    (folder / "cluster.json").write_text(json.dumps(described))


@pytest.fixture(params=["with cluster.json", "without"])
def folder(request, tmp_path):
    if request.param != "without":
        record(tmp_path)
    return tmp_path


def reset(folder, hosts=None, **options):
    return planned(resetting.plan, hosts, artifacts_dir=str(folder), **options)


def refusal(planner, *arguments, **options):
    with pytest.raises(PortsideError) as caught:
        planner(*arguments, **options)
    *problems, ending = caught.value.args
    assert ending == "No host was changed."
    return "\n".join(problems)


@pytest.mark.parametrize("limit", [None, ["w2"]])
@pytest.mark.parametrize("state", STATES)
def test_a_reset_takes_its_own_hosts_in_any_state(folder, state, limit):
    assert reset(folder, STATES[state], limit=limit)["has_other_control_planes"] is False


@pytest.mark.parametrize("limit", [None, ["w2"]])
@pytest.mark.parametrize("state", STATES)
def test_a_reset_refuses_another_clusters_control_plane_among_the_workers(folder, state, limit):
    said = refusal(reset, folder, {**STATES[state], "w2": PRODUCTION}, limit=limit)
    assert said.startswith("w2: it belongs to the cluster production at 198.51.100.1:6443 (CA 0badcafe), and ")
    assert said.endswith("add -e portside_also_reset=w2.") and "\n" not in said


def test_the_refusal_names_the_inventorys_cluster_too(folder):
    assert "cp1 runs the cluster kubernetes at 192.0.2.100:6443" in refusal(reset, folder, {"w2": PRODUCTION})


@pytest.mark.parametrize("state", STATES)
def test_a_reset_refuses_a_former_worker_that_has_joined_another_cluster(folder, state):
    moved = {**FOREIGN, "all_addresses": [ADDRESSES["w2"]]}
    assert refusal(reset, folder, {**STATES[state], "w2": moved}).startswith("w2: it belongs to the cluster at 198.")


@pytest.mark.parametrize("stranger", [FOREIGN, PRODUCTION], ids=["worker", "control plane"])
def test_the_other_clusters_own_record_does_not_vouch_for_its_host(tmp_path, stranger):
    record(tmp_path, "198.51.100.1", {"cp1": "198.51.100.1"})
    said = refusal(reset, tmp_path, {**STATES["half reset"], "w1": BLANK, "w2": stranger})
    assert said.startswith("w2: it belongs to the cluster ")


def test_a_reset_refuses_another_cluster_among_the_control_planes(folder):
    assert "cp3: it belongs to the cluster production" in refusal(reset, folder, {"cp3": PRODUCTION})


def test_a_reset_refuses_a_node_that_others_made(folder):
    assert "this collection did not make it a node" in refusal(reset, folder, {"w1": {"is_prepared": False}})


def test_a_foreign_host_outside_the_limit_is_no_obstacle(folder):
    assert reset(folder, {"w2": PRODUCTION}, limit=["w1"])


@pytest.mark.parametrize("state", [BLANK, DEAD])
def test_workers_know_their_cluster_by_the_only_control_planes_address(tmp_path, state):
    options = {"endpoint": ADDRESSES["cp1"], "control_plane_vip": None, "order": ["cp1", "w1"]}
    if state == DEAD:
        record(tmp_path, endpoint=ADDRESSES["cp1"])
    assert reset(tmp_path, {"cp1": state}, **options)


@pytest.mark.parametrize("state", STATES)
def test_a_cluster_that_another_controller_rebuilt_or_moved_is_still_ours(tmp_path, state):
    record(tmp_path, endpoint=ADDRESSES["cp1"])
    assert reset(tmp_path, STATES[state])


def test_a_worker_left_from_before_a_rebuild_needs_its_name(folder):
    hosts = {"w2": {"ca_cert_hash": "earlier"}}
    assert "portside_also_reset=w2" in refusal(reset, folder, hosts)
    assert reset(folder, hosts, also_reset="w2")


def test_also_reset_allows_the_named_hosts_alone(folder):
    hosts = {"cp3": PRODUCTION, "w2": PRODUCTION}
    assert refusal(reset, folder, hosts, also_reset="cp3").startswith("w2: ")
    assert reset(folder, hosts, also_reset="cp3,w2")
    assert "also_reset names w22, which is no host" in refusal(reset, folder, also_reset="w22")


def test_a_reset_knows_of_control_planes_that_the_inventory_lacks(folder):
    assert reset(folder, order=["cp1", "cp2", "w1"])["has_other_control_planes"] is True


def test_a_node_that_the_inventory_lacks_is_named_with_the_command_that_removes_it():
    (warning,) = planned(order=[*PLANES, "w1"])["warnings"]
    assert warning.startswith("The cluster has the Node w2, which the inventory does not.")
    assert "portside.k8s.remove_node -e portside_remove_nodes=w2 -e portside_confirm=true" in warning


@pytest.mark.parametrize("hosts", [{}, {"w2": DEAD}, {"w2": BLANK}])
def test_a_host_that_is_dead_or_blank_is_no_stray(hosts):
    assert planned(hosts=hosts)["warnings"] == []


def test_a_node_that_may_be_a_silent_host_of_another_name_is_no_stray():
    assert planned(hosts={"web": DEAD}, order=[*PLANES, "w1", "web"])["warnings"] == []


def with_etcd(alarms, **options):
    members = [
        {"name": host, "id": host, "address": ADDRESSES[host], "is_learner": False, "is_healthy": True}
        | {"size": size * MIB, "size_in_use": 100 * MIB, "alarms": alarms if host == "cp2" else []}
        for host, size in zip(PLANES, (1000, 2048, 1000), strict=True)
    ]
    return planned(hosts={"cp1": {"etcd_members": members}}, **options)


def test_a_full_etcd_is_refused_with_a_quota_that_then_passes():
    said = refusal(with_etcd, ["NOSPACE"])
    assert "etcd is full" in said and "cp2 takes 2048 MiB of its quota of 2048 MiB, and 100 MiB" in said
    assert "portside.k8s.defragment`" in said and "set quota-backend-bytes: 4294967296 in portside_etcd_args" in said
    raised = with_etcd(["NOSPACE"], etcd_args={"quota-backend-bytes": 4294967296})
    assert (raised["etcd_quota"], raised["survey"]) == ("4294967296", None)
    assert with_etcd([])["etcd_quota"] is None


def test_a_quota_that_would_soon_be_full_again_is_refused():
    assert "etcd is full" in refusal(with_etcd, ["NOSPACE"], etcd_args={"quota-backend-bytes": 2100 * MIB})


def test_a_larger_quota_needs_every_member():
    said = refusal(with_etcd, ["NOSPACE"], limit=["cp1", "cp2"], etcd_args={"quota-backend-bytes": 2**32})
    assert said == "etcd is full until every member has room, so this run needs cp3."
