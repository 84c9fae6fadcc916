"""What an upgrade may change in the ClusterConfiguration. `wanted` has those values by dotted path."""

from __future__ import annotations

from ..._host.kube.kubectl import Kubectl
from ..._host.kubeadm import kubeadm
from ..._host.system import state
from ..._model.base import values
from ..._model.base.values import Edits, Json, dig
from ..._model.kubeadm import kubeadm_config
from ..._model.kubeadm.kubeadm_config import CLUSTER
from ..._model.releases import upgrades


def upgradable(given: Json) -> Json:
    return _only_upgradable(kubeadm_config.Configuration({CLUSTER: given}, kubeadm_config.INIT_FIELDS).fixed())


def recorded() -> Json:
    return _only_upgradable(dig(state.load(state.INIT), "fixed", default={}))


def edits(wanted: Json) -> Edits:
    """What changes in kubeadm's ConfigMap beside the version. An image that we no longer name is kubeadm's again."""
    paths = sorted({*wanted, *recorded()} - {f"{CLUSTER}.kubernetesVersion"})
    return [(tuple(path.split(".")[1:]), wanted.get(path)) for path in paths]


def configuration(kubectl: Kubectl, wanted: Json) -> Json:
    version = wanted[f"{CLUSTER}.kubernetesVersion"]
    return {**values.patched(kubeadm.cluster_configuration(kubectl), edits(wanted)), "kubernetesVersion": version}


def _only_upgradable(fixed: Json) -> Json:
    return {path: value for path, value in fixed.items() if upgrades.is_upgradable(path)}
