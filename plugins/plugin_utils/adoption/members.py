"""The hosts of a cluster that is to be adopted, and every reason why it cannot be."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from ...module_utils._host.kubeadm import kubeadm
from ...module_utils._model.adoption.readings import SOCKET_ANNOTATION, Cluster, ControlPlane, Reading
from ...module_utils._model.base.errors import SITE, PortsideError
from ...module_utils._model.base.values import Json
from ...module_utils._model.control_plane.components import APISERVER
from ...module_utils._model.health.facts import Facts
from ...module_utils._model.node import containerd_config, host_rules
from ...module_utils._model.releases import versions
from ..cluster import membership
from ..inventory.problems import Problems, first_few

_SUFFIXES = {"+k3s": "k3s", "+rke2": "RKE2", "+k0s": "k0s"}


@dataclass(frozen=True)
class Members:
    """The hosts that have answered and are nodes: the control planes first, and each kind by name."""

    facts: Facts
    readings: Mapping[str, Reading]

    @property
    def control_planes(self) -> dict[str, ControlPlane]:
        return {host: own["control_plane"] for host, own in self.readings.items() if "control_plane" in own}

    @property
    def first(self) -> str:
        return next(iter(self.readings))

    @property
    def cluster(self) -> Cluster:
        return self.readings[self.first]["cluster"]

    def node(self, host: str) -> Json:
        """What the API server knows of this host's node."""
        return self.cluster["nodes"][self.facts[host]["name"]]

    @property
    def unread(self) -> list[str]:
        """The names of the cluster's other nodes."""
        return sorted(set(self.cluster["nodes"]) - {own["name"] for own in self.facts.values()})


def is_managed(facts: Facts) -> bool:
    """Whether site.yml runs this cluster already."""
    planes = [own for own in facts.values() if own["role"] == "control_plane"]
    return all(own["fixed"] is not None for own in planes) and any(own["settings_revision"] for own in planes)


def checked(facts: Facts, readings: Mapping[str, Reading], listed_planes: list[str]) -> Members:
    """The members among these hosts. Raises with every reason why their cluster cannot be adopted."""
    problems = Problems()
    hosts = sorted(filter(lambda host: facts[host]["role"], facts), key=lambda host: (host not in listed_planes, host))
    cluster = next((readings[host]["cluster"] for host in hosts if "cluster" in readings[host]), None)
    for host, own in readings.items():
        problems.extend(own["refusals"], host=host)
    for host in hosts:
        problems.extend(host_rules.system(facts[host]["machine"], keeps_programs=True), host=host)
        _check_membership(facts, host, hosts[0], listed_planes, cluster, problems)
    if cluster:
        _check_cluster(cluster, problems)
    _check_versions(readings, cluster, problems)
    # With another version or layout, much cannot be read, and that would only bury the cause.
    if not problems.lines():
        for host in hosts:
            problems.extend(readings[host]["failures"], host=host)
    if not problems.lines() and not cluster:
        problems.add(f"No host of the group control_plane that answers runs a kubeadm cluster. {SITE} builds one.")
    problems.raise_any()
    return Members({host: facts[host] for host in hosts}, {host: readings[host] for host in hosts})


def _check_membership(
    facts: Facts, host: str, first: str, listed_planes: list[str], cluster: Cluster | None, problems: Problems
) -> None:
    own = facts[host]
    if own["role"] == "initialising":
        problems.add(f"a build of this collection was interrupted on it. {SITE} finishes it.", host)
    elif (own["role"] == "control_plane") != (host in listed_planes):
        kind, group = ("worker", "workers") if own["role"] == "worker" else ("control plane", "control_plane")
        problems.add(f"it is a {kind}. Move it to the group {group}.", host)
    if not membership.is_same_cluster(own, facts[first]):
        problems.add(
            f"it belongs to a cluster that {first} does not run: {membership.cluster_of(own)}. Correct the inventory.",
            host,
        )
    elif cluster and own["name"] not in cluster["nodes"]:
        problems.add(f"the cluster has no Node {own['registered_name']}. Restart its kubelet, or leave it out.", host)


def _check_cluster(cluster: Cluster, problems: Problems) -> None:
    folder = cluster["configuration"].get("certificatesDir", "").rstrip("/")
    if folder != str(kubeadm.CA.parent):
        whose = ", as kubespray has them" if folder == f"{kubeadm.FOLDER}/ssl" else ""
        problems.add(
            f"The cluster's certificates are in {folder}{whose}, and we work only with {kubeadm.CA.parent}. "
            "docs/migrating.md says how to move."
        )
    for name, node in cluster["nodes"].items():
        if node["runtime"] and not node["runtime"].startswith("containerd://"):
            runtime = node["runtime"].partition("://")[0]
            problems.add(f"its container runtime is {runtime}. Move the node to containerd first.", name)
        elif node["socket"] and not node["socket"].endswith(containerd_config.SOCKET):
            problems.add(
                f"its annotation {SOCKET_ANNOTATION} names another container runtime, {node['socket']}, which "
                f"kubeadm's upgrade would use. Set it to unix://{containerd_config.SOCKET}.",
                name,
            )
        for installer in (each for suffix, each in _SUFFIXES.items() if suffix in (node["version"] or "")):
            problems.add(f"it runs {installer}, which cannot be adopted. docs/migrating.md says how to move.", name)


def _check_versions(readings: Mapping[str, Reading], cluster: Cluster | None, problems: Problems) -> None:
    found = {f"{name} on {host}": each for host, own in readings.items() for name, each in own["versions"].items()}
    if cluster:
        running = {f"the kubelet of {name}": node["version"] for name, node in cluster["nodes"].items()}
        found = {"kubeadm-config": cluster["configuration"].get("kubernetesVersion", ""), **running, **found}
    by_minor = defaultdict(list)
    for place, version in found.items():
        if minor := re.match(r"v?([0-9]+\.[0-9]+)", version or ""):
            by_minor[minor[1]].append(place)
    for series in sorted(by_minor.keys() - versions.PAUSE.keys()):
        problems.add(
            f"Kubernetes {series} is a version that this release does not know ({first_few(by_minor[series])}). "
            f"It knows {', '.join(versions.PAUSE)}. Bring the cluster to one of them with kubeadm first."
        )
    if len(by_minor) > 1:
        listed = "; ".join(f"{series} in {first_few(places)}" for series, places in sorted(by_minor.items()))
        problems.add(f"The cluster has mixed minor versions: {listed}. Finish that upgrade with kubeadm first.")
    elif stored := found.get("kubeadm-config"):
        for host, own in readings.items():
            if (served := own["versions"].get(f"the {APISERVER.title}", stored)) != stored:
                problems.add(
                    f"its API server is {served}, and kubeadm-config has {stored}. "
                    "Finish that upgrade with kubeadm first.",
                    host,
                )


def require_all(members: Members) -> None:
    """Refuse to take over a cluster with a node that was not read."""
    if members.unread:
        raise PortsideError(
            f"A take-over needs every node, and this run has not read {first_few(members.unread)}. "
            "Put it in the inventory and leave out --limit, or bring it back. If it is gone for good, "
            "`kubectl delete node` removes it. No host was changed."
        )
