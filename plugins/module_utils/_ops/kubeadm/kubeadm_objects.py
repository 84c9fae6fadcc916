"""Make kubeadm's ConfigMaps and add-ons again, where somebody has deleted them from a cluster that we built."""

from __future__ import annotations

from functools import partial

from ..._addons.description import CNI
from ..._addons.registry import POD_NETWORKS
from ..._host.kube.kubectl import Kubectl, parse
from ..._host.kubeadm import config_maps, kubeadm
from ..._host.node import cni_files
from ..._model.base import documents, values
from ..._model.base.values import Json
from ..._model.health import health
from ..._model.kube import objects
from ..._model.kubeadm.kubeadm_config import KUBE_PROXY, Configuration
from ..kube import add_on, kube_apply
from ..plan import Plan

_PHASES = {config_maps.CLUSTER: "kubeadm", config_maps.KUBELET: "kubelet"}


def missing_config_maps(kubectl: Kubectl) -> list[config_maps.Place]:
    return [place for place in config_maps.OF_KUBEADM if config_maps.text(kubectl, place) is None]


def plan_config_maps(result: Plan, missing: list[config_maps.Place], tree: Json) -> None:
    """Upload the missing ConfigMaps. `tree` has the documents that a first build would give kubeadm."""
    for place in missing:
        upload = partial(kubeadm.run, tree, "init", "phase", "upload-config", _PHASES[place])
        result.change(f"write ConfigMap kube-system/{place.name} again", upload)


def with_absent_add_ons_disabled(kubectl: Kubectl, configuration: Json) -> Json:
    """The ClusterConfiguration of somebody else's cluster, which has the add-ons that it is meant to have."""
    absent = [name for name, item in health.kubeadm_add_ons(configuration).items() if not parse(kubectl.lookup([item]))]
    return values.patched(configuration, [((health.ADD_ON_SECTIONS[name], "disabled"), True) for name in absent])


def plan_add_ons(result: Plan, kubectl: Kubectl, configuration: Json, asked: Configuration) -> bool:
    """Create the objects of CoreDNS and kube-proxy that are gone, and say whether there are any."""
    workloads = health.kubeadm_add_ons(configuration)
    # A pod network that we do not know may replace kube-proxy.
    if (add_on.recorded(kubectl, CNI)["name"] or cni_files.known()) not in POD_NETWORKS:
        workloads.pop("kube-proxy", None)
    missing = []
    for name, workload in workloads.items():
        signs = [workload, *health.required_objects(name)]
        if len(kube_apply.observe(kubectl, signs)[0]) < len(signs):
            tree = {**kubeadm.local_tree(configuration), KUBE_PROXY: asked.tree.get(KUBE_PROXY, {})}
            wanted = documents.read(kubeadm.printed(tree, "init", "phase", "addon", name, "--print-manifest"))
            live = objects.pair(wanted, kube_apply.observe(kubectl, wanted)[0])
            missing += [item for item, twin in zip(wanted, live) if twin is None]
    for item in missing:
        if config_maps.COREDNS.key in item.get("data", {}) and asked.get("corefile"):
            item["data"][config_maps.COREDNS.key] = asked.get("corefile")
        result.change(f"make {objects.label(item)} again", partial(kubectl.on, [item], "create"))
    return bool(missing)
