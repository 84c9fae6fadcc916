"""Check the settings of pools of nodes against the cluster's. Hosts that share them are checked once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from ....module_utils._model.base.errors import PREFIX
from ....module_utils._model.base.values import Json, dig, merged
from ....module_utils._model.kubeadm import contradictions
from ....module_utils._model.kubeadm.kubeadm_config import CLUSTER, CONTROL_PLANE_TAINT, KUBELET
from ....module_utils._model.node import kernel_settings, kubelet_rules
from ....module_utils._model.releases import version_checks
from ..inventory import Inventory
from ..problems import Problems

_OF_KUBERNETES = {"kubeadm", "kubelet"}
_WITH_CONTAINERD = {"containerd", "containerd.io", "docker-ce", "docker.io"}
_SCHEDULE = f"{PREFIX}schedule_on_control_planes"


def check(inventory: Inventory, tree: Json) -> None:
    """`tree` has kubeadm's documents for the cluster."""
    cluster, problems = inventory.cluster, inventory.problems
    alike = defaultdict(list)
    for host, own in inventory.hosts.items():
        problems.extend(_clashes({**cluster, **own}) if own["packages"] else (), host=host)
        if own["node_kubelet_config"] or own["sysctls"]:
            alike[id(own["node_kubelet_config"]), id(own["sysctls"])].append(host)
    for hosts in alike.values():
        own, found = inventory.hosts[hosts[0]], Problems()
        if own["node_kubelet_config"]:
            _check_kubelet(tree, own["node_kubelet_config"], found)
        if cluster["swap"] == "allow" and own["node_kubelet_config"].get("failSwapOn"):
            found.add(
                f"{PREFIX}swap is allow, and {PREFIX}node_kubelet_config has failSwapOn: true. Remove that field."
            )
        if not dig(cluster["cluster_config"], "proxy", "disabled"):
            overwritten = kernel_settings.overwritten(own["sysctls"], cluster["kube_proxy_config"])
            found.extend(f"{PREFIX}sysctls: {each}" for each in overwritten)
        problems.take(found, hosts)
    for host in inventory.control_planes:
        if cluster["schedule_on_control_planes"] and CONTROL_PLANE_TAINT in inventory.hosts[host]["node_taints"]:
            problems.add(f"{_SCHEDULE} is true, and {PREFIX}node_taints has the control plane's taint. Keep one.", host)
    if cluster["schedule_on_control_planes"] is False and len(inventory.hosts) == len(inventory.control_planes):
        problems.warn(f"{_SCHEDULE} is false, and there is no worker, so workloads have no node to run on.")


def _clashes(settings: Json) -> Iterator[str]:
    """A sentence for each of a host's packages that brings a program of ours a second time."""
    for name in settings["packages"]:
        if name in _OF_KUBERNETES:
            yield f"{PREFIX}packages has {name}, which clashes with the one that we install. Remove it."
        elif name in _WITH_CONTAINERD and settings["containerd"] == "upstream":
            yield (
                f"{PREFIX}packages has {name}, whose containerd clashes with the one that we install. "
                f"Remove it, or set {PREFIX}containerd: existing and install it first."
            )


def _check_kubelet(tree: Json, fields: Json, found: Problems) -> None:
    """Report what the node's fields add to the findings of the cluster's."""
    shared = tree.get(KUBELET) or {}
    together = merged(shared, fields)
    (old_problems, old_warnings), (problems, warnings) = (
        _findings({**tree, KUBELET: each}) for each in (shared, together)
    )

    def renamed(sentence: str) -> str:
        return sentence.replace(f"{PREFIX}kubelet_config", f"{PREFIX}node_kubelet_config", 1)

    found.extend(renamed(each) for each in problems if each not in old_problems)
    is_merged = "evictionHard" not in shared  # the kubelet lays a node's own limits over its defaults
    found.extend(
        warnings=(
            renamed(each)
            for each in warnings
            if each not in old_warnings and not (is_merged and "evictionHard" in each)
        )
    )


def _findings(tree: Json) -> tuple[list[str], list[str]]:
    found = Problems()
    with found.catching():
        kubelet_rules.check(tree)
    if version := tree[CLUSTER].get("kubernetesVersion"):
        with found.catching():
            version_checks.check(version, {}, tree)
    found.extend(contradictions.problems({}, tree))
    return found.lines(), [*contradictions.warnings({}, tree), *kubelet_rules.warnings(tree)]
