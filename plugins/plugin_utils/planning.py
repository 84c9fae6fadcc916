"""The settings together with the hosts' facts: what to refuse, and what each role needs."""

from __future__ import annotations

import re
from collections.abc import Mapping

from ..module_utils._model import addresses, containerd_config, kubeadm_config, no_proxy, ports, versions
from ..module_utils._model.values import Json
from . import effective, fetching, host_checks, networking, settings
from .inventory import Inventory
from .problems import Problems
from .settings import PREFIX


def beyond_this_release(inventory: Inventory) -> str | None:
    if len(inventory.control_planes) > 1 or inventory.cluster["control_plane_vip"]:
        return f"site.yml of this release builds one control plane, with no {PREFIX}control_plane_vip."
    return None


def plan(inventory: Inventory, facts: Mapping[str, Json], in_play: list[str]) -> Json:
    """`facts` has every host of the play and the control plane; before the cluster is built, every host."""
    first = facts[inventory.control_plane]
    problems = Problems()
    host_checks.check(inventory, facts, in_play, problems)
    _check_membership(inventory, facts, in_play, problems)
    _check_nodes(inventory, facts, problems)
    networking.check_hosts(inventory, facts, problems)
    if first["problems"]:
        problems.raise_any()
    endpoint = inventory.cluster["control_plane_endpoint"] or addresses.join_host_port(
        first["address"], addresses.API_PORT
    )
    cluster = {**inventory.cluster, "control_plane_endpoint": endpoint}
    reserved = networking.reserved_ports(inventory)
    own_options = {"node_name": first["name"], "node_address": first["address"], "node_port_reserved": reserved}
    asked = effective.request(cluster, own_options)
    _check_fixed(asked.configuration.fixed(), first, problems)
    problems.raise_any()

    networks = cluster["node_cidrs"] or sorted({network for own in facts.values() for network in own["networks"]})
    hosts = {}
    for host, own in facts.items():
        given = {**inventory.hosts[host], "node_name": own["name"], "node_address": ",".join(own["addresses"])}
        needed = effective.cluster_no_proxy(cluster, given, networks, [first["address"], *own["endpoint_addresses"]])
        if len(facts) < len(inventory.hosts):  # under --limit, what is stored stands for the nodes that we do not see
            needed = no_proxy.combine(own["cluster_no_proxy"], needed)
        with problems.catching(f"{PREFIX}no_proxy: ", host):
            no_proxy.fitting([*given["no_proxy"], *needed])
        hosts[host] = {**settings.shown(given), "cluster_no_proxy": needed, "joins": own["role"] is None}
    problems.raise_any()
    joining = any(hosts[host]["joins"] for host in in_play if host != inventory.control_plane)
    built = first["role"] == "control_plane"
    is_changed = first["settings_revision"] != asked.revision() or bool(cluster["control_plane_files"])
    own_taints = inventory.hosts[inventory.control_plane]["node_taints"]
    return {
        "warnings": problems.warnings.lines(),
        "cluster": settings.shown(cluster),
        "hosts": hosts,
        "control_plane": inventory.control_plane,
        "inventory_hosts": list(inventory.hosts),
        "node_names": [facts[host]["name"] for host in in_play],
        "built": built,
        "joining": joining,
        # A new node's subnet needs a route on every other node, also on those that --limit leaves out.
        "also_route": sorted(set(inventory.hosts) - set(in_play)) if joining else [],
        # What only the control plane can refuse is tried there first. A play without it learns the kubelet's fields so.
        "rehearse": built and first["serving"] and (is_changed or inventory.control_plane not in in_play),
        "schedulable": len(inventory.hosts) == 1 and kubeadm_config.CONTROL_PLANE_TAINT not in own_taints,
        "marks": {
            facts[host]["name"]: {"labels": hosts[host]["node_labels"], "taints": hosts[host]["node_taints"]}
            for host in in_play
        },
        "node_networks": networks,
        "reserved_ports": ports.text(reserved),
        # Reset needs nft to remove what kube-proxy leaves.
        "packages": ["nftables"] if cluster["kube_proxy_config"].get("mode") == "nftables" else [],
        "ingress_stages": _ingress_stages(cluster, built),
        "tolerations": _tolerations(inventory),
        "kubelet_config": asked.configuration.tree.get(kubeadm_config.KUBELET, {}),
        "kubeadm_documents": effective.kubeadm_documents(cluster),
        "image_repository": fetching.cluster_config(cluster).get("imageRepository", versions.DEFAULT_IMAGE_REPOSITORY),
    }


def _ingress_stages(cluster: Json, built: bool) -> list[str]:
    """A removal comes early, as the manifests may bring another controller for the same ports."""
    if cluster["ingress"] == "none":
        return ["early"]
    return ["late"] if built or isinstance(cluster["ingress_default_certificate"], str) else ["early", "late"]


def _tolerations(inventory: Inventory) -> list[Json]:
    """The pod network and the ingress belong on every node, and a NoExecute taint would evict them."""
    keys = {
        taint["key"]
        for own in inventory.hosts.values()
        for taint in own["node_taints"]
        if taint["effect"] == "NoExecute"
    }
    return [{"key": key, "operator": "Exists", "effect": "NoExecute"} for key in sorted(keys)]


def _check_membership(inventory: Inventory, facts: Mapping[str, Json], in_play: list[str], problems: Problems) -> None:
    name = inventory.control_plane
    first = facts[name]
    if first["role"] == "worker":
        problems.add("it is a worker of a cluster, and cannot become a control plane. Reset it first.", name)
    elif first["role"] != "control_plane" and name not in in_play:
        problems.add("the cluster is not built yet, and --limit leaves its control plane out. Include it.", name)
    elif first["role"] == "control_plane" and first["fixed"] is None:
        problems.add("it runs a cluster that this collection did not build. Use the modules on it, not site.yml.", name)
    for host, own in facts.items():
        if host == name or own["role"] is None:
            continue
        if own["role"] != "worker":
            problems.add("it is a control plane, but listed among the workers. Move it, or reset it.", host)
        elif own["ca_cert_hash"] != first["ca_cert_hash"]:
            problems.add(f"it belongs to a cluster that {name} does not run. Correct the inventory, or reset it.", host)


def _check_nodes(inventory: Inventory, facts: Mapping[str, Json], problems: Problems) -> None:
    cluster = inventory.cluster
    owners: dict[tuple[str, str], str] = {}
    for host, own in facts.items():
        for key in ("name", "address"):
            if own[key] and (owner := owners.setdefault((key, own[key]), host)) != host:
                problems.add(f"its {key} {own[key]} is also that of {owner}. Set {PREFIX}node_{key}.", host)
        if cluster["swap"] == "fail" and own["swap"]:
            problems.add(
                f'{PREFIX}swap is "fail", and the host swaps. Turn swap off, or choose disable or allow.', host
            )
        if conflict := containerd_config.conflict(own["containerd"], inventory.hosts[host]["containerd"]):
            problems.add(PREFIX + conflict, host)


def _check_fixed(wanted: Json, first: Json, problems: Problems) -> None:
    """kubeadm_init would refuse these too, but only after the nodes had new proxy settings and programs."""
    if first["fixed"] is None:
        return
    names = {kind: name for name, kind in effective.DOCUMENTS.items()}
    removable = [path for path in first["fixed"] if path.partition(".")[0] in names]
    for problem in kubeadm_config.refused_changes(wanted, first["fixed"], removable, PREFIX):
        kind, _, rest = problem.partition(".")
        if re.match(r"\S*\bimage(Repository|Tag) ", rest):
            problems.add(f"{PREFIX}images or {PREFIX}cluster_config: {rest} {PREFIX}registry_mirrors can change.")
        else:
            problems.add(f"{PREFIX}{names[kind]}: {rest}" if kind in names else problem)
