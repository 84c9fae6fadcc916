"""The cluster-wide settings that describe a running cluster."""

from __future__ import annotations

import ipaddress
from collections.abc import Iterable
from typing import Any

from ...module_utils._model.base import addresses, values
from ...module_utils._model.base.errors import DOCUMENTS, PREFIX, PortsideError
from ...module_utils._model.base.values import Json, dig
from ...module_utils._model.control_plane import components
from ...module_utils._model.kubeadm import hand_edits, kubeadm_config
from ...module_utils._model.kubeadm.kubeadm_config import CLUSTER, CONTROL_PLANE_TAINT, INIT_FIELDS, KUBE_PROXY, KUBELET
from ...module_utils._model.node import labels_and_taints
from ..inventory.problems import Findings, first_few
from . import control_plane_settings
from .members import Members

Leaf = tuple[tuple[str, ...], Any]
# The fields of the ClusterConfiguration that a setting of its own stands for, each with that setting.
_OWN_SETTING = {path[1:]: name for name, (path, _) in INIT_FIELDS.items() if path[0] == CLUSTER}


def derive(members: Members, unmanaged: Findings) -> Json:
    """The settings, with those that have their default."""
    first, configuration = members.control_planes[members.first], members.cluster["configuration"]
    found = {name: dig(configuration, *path) for path, name in _OWN_SETTING.items()}
    of_pods = control_plane_settings.derive(members.control_planes, configuration, unmanaged)
    others = [
        (path, value)
        for path, value in differences(configuration, first["defaults"][CLUSTER])
        if path not in _OWN_SETTING and not path[-1].startswith("extra")
    ]
    of_kube_proxy = differences(first["stored"].get(KUBE_PROXY, {}), first["defaults"].get(KUBE_PROXY, {}))
    of_kubelet = differences(shared_kubelet(members), first["defaults"][KUBELET])
    pause_image = members.readings[members.first]["pause_image"]
    return {
        **found,
        "kubernetes_version": found["kubernetes_version"].removeprefix("v"),
        "pod_cidr": addresses.without_host_bits(found["pod_cidr"] or _pod_cidr_without_subnet(members, unmanaged)),
        "service_cidr": addresses.without_host_bits(found["service_cidr"]),
        "control_plane_endpoint": _endpoint(members, found["control_plane_endpoint"]),
        "cert_sans": _certificate_names(members, found),
        **_of_what_stays_theirs(members, unmanaged),
        "swap": "allow" if any(own["swap"] for own in members.facts.values()) else None,
        "schedule_on_control_planes": _schedules_on_control_planes(members),
        "images": {"pause": pause_image} if pause_image else {},
        **of_pods,
        "cluster_config": values.merged(document(CLUSTER, others, unmanaged), of_pods["cluster_config"]),
        "kubelet_config": document(KUBELET, of_kubelet, unmanaged),
        "kube_proxy_config": document(KUBE_PROXY, (each for each in of_kube_proxy if each[1] != ""), unmanaged),
        "corefile": first["corefile"],
    }


def differences(given: Json, usual: Json) -> list[Leaf]:
    """The fields that a document has with another value than the usual one, in any spelling."""
    return [
        (path, value)
        for path, value in values.leaves(given)
        if value is not None and not hand_edits.is_same_field(path, value, dig(usual, *path))
    ]


def shared_kubelet(members: Members) -> Json:
    """The kubelets' ConfigMap, with the edits that every node has made to its copy."""
    stored = members.control_planes[members.first]["stored"][KUBELET]
    first, *others = (differences(own["kubelet"], stored) for own in members.readings.values())
    everywhere = [leaf for leaf in first if all(leaf in each for each in others)]
    return values.patched(stored, [] if members.unread else everywhere)


def document(kind: str, fields: Iterable[Leaf], unmanaged: Findings) -> Json:
    """A document of those of these fields that its setting takes."""
    found = []
    for path, value in fields:
        try:
            kubeadm_config.document(kind, values.nest(path, value))
            found.append((path, value))
        except PortsideError as error:
            unmanaged.add(f"{'.'.join(path)} stays as it is, and is left out of {PREFIX}{DOCUMENTS[kind]}: {error}")
    return values.patched({}, found)


def _pod_cidr_without_subnet(members: Members, unmanaged: Findings) -> str:
    """The pods' network where kubeadm was given none, as far as the controller manager or kube-proxy knows it."""
    first = members.control_planes[members.first]
    given = first["pods"][components.CONTROLLER_MANAGER.name]["flags"]
    if found := given.get("cluster-cidr", [dig(first["stored"], KUBE_PROXY, "clusterCIDR")])[-1]:
        return str(found)
    unmanaged.add(
        f"kubeadm was given no network for the pods. Set {PREFIX}pod_cidr to that of your CNI: "
        "it goes into no_proxy, and a restore gives it to kubeadm."
    )
    return kubeadm_config.DEFAULTS["pod_cidr"]


def _endpoint(members: Members, stored: str | None) -> str | None:
    """The endpoint, unless it is the address of the one control plane."""
    endpoint = addresses.endpoint(stored or members.facts[members.first]["endpoint"])
    own = addresses.join_host_port(members.control_planes[members.first]["address"], addresses.API_PORT)
    return None if endpoint == own and len(_control_plane_nodes(members)) == 1 else endpoint


def _certificate_names(members: Members, found: Json) -> list[str]:
    """The stored names, and those of any control plane's certificate that kubeadm does not put there by itself."""
    service = "kubernetes.default.svc"
    usual = {"kubernetes", "kubernetes.default", service, f"{service}.{found['cluster_domain']}"}
    usual |= {str(ipaddress.ip_network(cidr, strict=False)[1]) for cidr in values.words(found["service_cidr"])}
    names = set(found["cert_sans"] or [])
    for host, own in members.control_planes.items():
        endpoint = addresses.endpoint(found["control_plane_endpoint"] or members.facts[host]["endpoint"])
        of_host = {members.facts[host]["name"], own["address"], addresses.split_host_port(endpoint)[0]}
        names |= set(own["certificate_names"]) - usual - of_host
    return sorted(names)


def _of_what_stays_theirs(members: Members, unmanaged: Findings) -> Json:
    """The settings that keep us away from the pod network, the ingress and the firewall."""
    facts = members.facts
    network = next(filter(None, (own["cni_file"] for own in facts.values())), "")
    unmanaged.add(
        f"The pod network{network and f' ({network})'}, any ingress and any load balancer stay yours: "
        "we neither change nor upgrade them, nor install them on a new node."
    )
    behind_firewall = [host for host, own in facts.items() if own["machine"]["firewalls"]]
    if behind_firewall:
        unmanaged.add(
            f"The firewall on {first_few(behind_firewall)} stays yours, as our rules do not know your pod network. "
            "Open it for new nodes yourself."
        )
    if dig(members.cluster["configuration"], "etcd", "external"):
        unmanaged.add("etcd runs elsewhere, so it stays yours, and no backup of ours can be taken. Take one there.")
    return {"cni": "none", "ingress": "none", "firewall": "ignore" if behind_firewall else None}


def _schedules_on_control_planes(members: Members) -> bool | None:
    """Whether workloads run on all control planes, unless that follows from whether there are workers."""
    planes = _control_plane_nodes(members)
    is_open = all(CONTROL_PLANE_TAINT not in node["taints"] for node in planes)
    return None if is_open == (len(planes) == len(members.cluster["nodes"])) else is_open


def _control_plane_nodes(members: Members) -> list[Json]:
    read = [members.facts[host]["name"] for host in members.control_planes]
    nodes = members.cluster["nodes"]
    return [node for name, node in nodes.items() if name in read or labels_and_taints.CONTROL_PLANE in node["labels"]]
