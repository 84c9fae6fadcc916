"""The first half of the health check: read the cluster's status. cluster_probes then tests that it works."""

from __future__ import annotations

from ..._addons.description import CNI
from ..._addons.registry import POD_NETWORKS
from ..._host.control_plane import etcd, static_pods
from ..._host.kube import records
from ..._host.kube.kubectl import SYSTEM
from ..._host.kubeadm import config_maps, kubeadm
from ..._host.lifecycle import expiry
from ..._host.node import cni_files
from ..._host.system import disks, files, state
from ..._model.base.errors import SITE, remove_node_command
from ..._model.base.values import dig
from ..._model.control_plane import etcd_space, quorum
from ..._model.health import health
from ..._model.kube import objects, readiness
from ..._model.ports import ports, service_ports
from ..kube import kube_apply
from ..kubeadm import kubeadm_objects
from ..node import kubelet_certificates
from ..ports import node_ports
from .cluster_reading import Reading

_REPAIR = f"Run {SITE} to make it again."


def read(cluster: Reading) -> None:
    """Fill in the reading, and change nothing. `cluster.nodes` stays empty where the API server cannot list them."""
    with cluster.reading("this host's files"):
        if expiry.is_own_ca(expiry.context(cluster.kubectl)["ca"]):
            cluster.own_node = kubeadm.node_name()
    causes = []
    with cluster.reading("etcd's disk"):
        causes = (disks.unmounted() or disks.lost_data()) if cluster.own_node else []
    if causes:
        cluster.problems += [f"On {cluster.own_node}, {cause}" for cause in causes]
        cluster.not_checked.append("everything else: the API server does not have the cluster's data")
        return
    answer = cluster.kubectl.raw("/readyz", seconds=5, check=False)
    cluster.is_served = answer.ok
    if answer.ok:
        _read_nodes(cluster)
    else:
        cluster.problems.append(health.server_problem(answer.stderr))
        cluster.not_checked.append("nodes, pods, node ports, ConfigMaps and kubelets: the API server is not ready")
    with cluster.reading("etcd's members, alarms and size", vital=True):
        _read_etcd(cluster)
    if not answer.ok:
        return
    with cluster.reading("the node ports"):
        _read_node_ports(cluster)
    with cluster.reading("kubeadm's ConfigMaps"):
        _read_config_maps(cluster)
    with cluster.reading("the add-ons", vital=True):
        _read_add_ons(cluster)
    with cluster.reading("the kubelets' certificate requests"):
        cluster.warnings += kubelet_certificates.waiting(cluster.kubectl)


def _read_nodes(cluster: Reading) -> None:
    with cluster.reading("the nodes", vital=True):
        cluster.nodes = cluster.get("nodes")
        cluster.control_planes = [name for name, node in cluster.nodes.items() if health.node(node)["control_plane"]]
    for name, node in cluster.nodes.items():
        if not readiness.is_ready(node):
            reason = readiness.condition(node, "Ready").get("message", "")
            cluster.problem_of(name, f"{objects.label(node)} is not Ready. {reason}".strip())
    with cluster.reading("the control plane's pods", vital=True):
        cluster.pods = cluster.get("pods", SYSTEM, "--selector=tier=control-plane")
        for name in cluster.control_planes:
            answers = static_pods.answers if name == cluster.own_node else lambda _: False
            for problem in health.pod_problems(name, cluster.pods, answers):
                cluster.problem_of(name, problem)


def _read_etcd(cluster: Reading) -> None:
    if not (cluster.own_node and etcd.is_local() and etcd.may_ask()):
        cluster.not_checked.append("etcd's members, alarms and size: only root on a host that runs etcd can ask")
        return
    for member in etcd.members():
        name = quorum.label(member)
        if not member["is_healthy"]:
            cluster.problem_of(
                name, f"The etcd member {name} is not healthy. Repair it, or run {remove_node_command(name)}."
            )
        quota = etcd.quota(member["url"]) if member["url"] else etcd_space.quota(0)
        space = f"{etcd_space.usage(member, quota)} {etcd_space.advice(member['size'])}"
        for alarm in member["alarms"]:
            if alarm == etcd_space.FULL:
                cluster.problems.append(f"etcd is full, and takes no writes (alarm {alarm}). {space}")
            else:
                cluster.problems.append(f"The etcd member {name} has the alarm {alarm}. Replace that control plane.")
        if not member["alarms"] and etcd_space.is_nearly_full(member["size"], quota):
            cluster.warnings.append(f"etcd is {member['size'] / quota:.0%} full. {space}")


def _read_node_ports(cluster: Reading) -> None:
    services = cluster.kubectl.services()
    cluster.node_ports = service_ports.listed(services)
    cluster.port_rules = records.load(cluster.kubectl, records.NODE_PORTS)
    if cluster.port_rules and (unheld := node_ports.unheld(cluster.kubectl, cluster.port_rules, services)):
        cluster.problems.append(
            f"No placeholder holds the node ports {ports.text(unheld)}, so a Service can get them. Run {SITE}."
        )


def _read_config_maps(cluster: Reading) -> None:
    missing = kubeadm_objects.missing_config_maps(cluster.kubectl)
    if config_maps.CLUSTER not in missing:
        cluster.configuration = kubeadm.cluster_configuration(cluster.kubectl)
    for place in missing:
        if cluster.control_planes:
            fix = _REPAIR if _is_ours(cluster) else "`kubeadm init phase upload-config` writes it."
            cluster.problems.append(
                f"ConfigMap kube-system/{place.name} is missing, and joins and upgrades need it. {fix}"
            )
        else:
            cluster.not_checked.append(f"{place.name}: the cluster has no such ConfigMap, and no control plane")


def _read_add_ons(cluster: Reading) -> None:
    """Check that each add-on exists and is ready.

    Ours are on record with all their objects. Another tool's cluster may do without kubeadm's.
    """
    recorded = records.load(cluster.kubectl, records.ADD_ONS)
    cluster.cni = dig(recorded, CNI, "name") or (cni_files.known() if cluster.own_node else None)
    # A pod network's definitions are megabytes to read, and its pods fail without them.
    listed = [item for record in recorded.values() for item in record["objects"] if item["kind"] != objects.DEFINITION]
    optional = []
    for name, item in health.kubeadm_add_ons(cluster.configuration or {}).items():
        if _is_ours(cluster) and (name != "kube-proxy" or cluster.cni in POD_NETWORKS):
            listed += [item, *health.required_objects(name)]
        else:
            listed.append(item)
            optional.append(item)

    live = kube_apply.observe(cluster.kubectl, listed)[0]
    outside = sum(not cluster.covers(name) for name in cluster.nodes)
    for item, twin in zip(listed, objects.pair(listed, live)):
        if twin is None and item in optional:
            cluster.not_checked.append(f"{objects.label(item)}: the cluster has none")
        elif twin is None and item["kind"] != "Job":  # a finished one may have been cleaned up
            cluster.problems.append(f"{objects.label(item)} is missing. {_REPAIR}")
        elif twin and twin["kind"] in ("DaemonSet", "Deployment"):
            cluster.add_ons.append(twin)
            if reason := readiness.pending(twin, outside):
                cluster.problems.append(f"{objects.label(twin)} is not ready: {reason}.")


def _is_ours(cluster: Reading) -> bool:
    return bool(cluster.port_rules or (cluster.own_node and files.is_file(state.path_of(state.INIT))))
