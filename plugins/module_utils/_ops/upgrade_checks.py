"""What the cluster runs with, judged by the version that it is to get."""

from __future__ import annotations

from .._host import config_maps, etcd, files, flag_check, kubeadm, static_pods
from .._host.kubectl import Kubectl
from .._model import drift, flags, lifecycle, overrides
from .._model.errors import PortsideError, collecting, refuse
from .._model.kubeadm_config import CLUSTER, JOIN, KUBE_PROXY, KUBELET
from .._model.static_pod import flags_of
from .._model.values import Json
from . import upgrade_target
from .plan import Plan

_ADVICE = "The running cluster has this. Change it with site.yml at the old version, and then upgrade."


def check_names(version: str, kubectl: Kubectl, wanted: Json) -> None:
    """Without the new programs, by what each minor is known to have dropped."""
    configuration = upgrade_target.configuration(kubectl, wanted)
    own = flags.from_environment_file(files.read("/etc/default/kubelet") or "")
    tree = {
        CLUSTER: {"featureGates": configuration.get("featureGates")},
        KUBELET: {"featureGates": config_maps.document(kubectl, config_maps.KUBELET).get("featureGates")},
        JOIN: {"nodeRegistration": {"kubeletExtraArgs": flags.to_extra_args(own)}},
    }
    try:
        lifecycle.check(version, {each: flags_of(pod) for each, pod in static_pods.read_all().items()}, tree)
    except PortsideError as error:
        raise PortsideError(*error.args, _ADVICE) from None


def check_hand_edits(result: Plan, kubectl: Kubectl, policy: str) -> None:
    """kubeadm writes each manifest anew from its ConfigMap."""
    tree, found = kubeadm.local_tree(kubeadm.cluster_configuration(kubectl)), []
    for component, pod in static_pods.read_all().items():
        generated = flags_of(kubeadm.render_pod(component, tree))
        reason = f"it is only in the manifest, and the upgrade would drop it. Put it into {component.args_option} first"
        for each in drift.of_flags(component, kubeadm.node_name(), generated, flags_of(pod), None, complete=True):
            found.append(
                overrides.entry(f"{component.args_option}.{each['name']}", each["manifest"], each["configmap"], reason)
            )
    result.report(found, policy)


def check_with_programs(result: Plan, wanted: Json, program: str) -> None:
    """By the new kubeadm, and by each component's binary in its new image."""
    kubectl, problems = Kubectl(), list[str]()
    tree = kubeadm.local_tree(upgrade_target.configuration(kubectl, wanted))
    with collecting(problems):
        stored = {KUBELET: config_maps.KUBELET, KUBE_PROXY: config_maps.KUBE_PROXY}
        present = {kind: place for kind, place in stored.items() if config_maps.text(kubectl, place)}
        kubeadm.validate(
            {**tree, **{kind: config_maps.document(kubectl, place) for kind, place in present.items()}}, program
        )
    references = kubeadm.images({CLUSTER: tree[CLUSTER]}, program)
    for component in static_pods.read_all():
        with collecting(problems):
            given, image = drift.extra_args(tree[CLUSTER], component), references[component.program]
            result.warnings += flag_check.check(component, given, image, is_running=False)
    refuse([*problems, _ADVICE] if problems else [])
    etcd.require_health()
