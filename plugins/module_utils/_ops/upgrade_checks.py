"""What the cluster runs with, judged by the version that it is to get."""

from __future__ import annotations

from .._host import config_maps, etcd, files, flag_check, kubeadm, kubelet, state, static_pods
from .._host.kubectl import Kubectl
from .._model import components, drift, flags, kubeadm_config, lifecycle, overrides, upgrades, values
from .._model.components import Component
from .._model.errors import PortsideError, collecting, refuse
from .._model.kubeadm_config import CLUSTER, JOIN, KUBE_PROXY, KUBELET
from .._model.static_pod import flags_of
from .._model.values import Edits, Json, dig
from .plan import Plan

_ADVICE = "The running cluster has this. Change it with site.yml at the old version, and then upgrade."


def pods() -> dict[Component, Json]:
    return {each: static_pods.read(each)[1] for each in components.ALL if static_pods.manifest_path(each).exists()}


def upgradable(configuration: Json) -> Json:
    fixed = kubeadm_config.Configuration({CLUSTER: configuration}, kubeadm_config.INIT_FIELDS).fixed()
    return {path: value for path, value in fixed.items() if upgrades.is_upgradable(path)}


def recorded() -> Json:
    return {
        path: value
        for path, value in dig(state.load(state.INIT), "fixed", default={}).items()
        if upgrades.is_upgradable(path)
    }


def edits(wanted: Json) -> Edits:
    """What changes in kubeadm's ConfigMap beside the version. An image that we no longer name is kubeadm's again."""
    paths = sorted({*wanted, *recorded()} - {f"{CLUSTER}.kubernetesVersion"})
    return [(tuple(path.split(".")[1:]), wanted.get(path)) for path in paths]


def target_configuration(kubectl: Kubectl, wanted: Json) -> Json:
    version = wanted[f"{CLUSTER}.kubernetesVersion"]
    return {**values.patched(kubeadm.cluster_configuration(kubectl), edits(wanted)), "kubernetesVersion": version}


def check_names(version: str, kubectl: Kubectl, wanted: Json) -> None:
    """Without the new programs, by what each minor is known to have dropped."""
    configuration = target_configuration(kubectl, wanted)
    own = flags.from_environment_file(files.read("/etc/default/kubelet") or "")
    tree = {
        CLUSTER: {"featureGates": configuration.get("featureGates")},
        KUBELET: {"featureGates": config_maps.document(kubectl, config_maps.KUBELET).get("featureGates")},
        JOIN: {"nodeRegistration": {"kubeletExtraArgs": flags.to_extra_args(own)}},
    }
    try:
        lifecycle.check(version, {each: flags_of(pod) for each, pod in pods().items()}, tree)
    except PortsideError as error:
        raise PortsideError(*error.args, _ADVICE) from None


def check_hand_edits(result: Plan, kubectl: Kubectl, policy: str) -> None:
    """kubeadm writes each manifest anew from its ConfigMap."""
    tree, found = kubeadm.local_tree(kubeadm.cluster_configuration(kubectl)), []
    for component, pod in pods().items():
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
    tree = kubeadm.local_tree(target_configuration(kubectl, wanted))
    with collecting(problems):
        stored = {KUBELET: config_maps.KUBELET, KUBE_PROXY: config_maps.KUBE_PROXY}
        present = {kind: place for kind, place in stored.items() if config_maps.text(kubectl, place)}
        kubeadm.validate(
            {**tree, **{kind: config_maps.document(kubectl, place) for kind, place in present.items()}}, program
        )
    references = kubeadm.images({CLUSTER: tree[CLUSTER]}, program)
    for component in pods():
        with collecting(problems):
            if not flag_check.check(
                component, drift.extra_args(tree[CLUSTER], component), references[component.program], is_running=False
            ):
                result.warnings.append(
                    f"The flags of the {component.title} were not checked: its image cannot be read."
                )
    refuse([*problems, _ADVICE] if problems else [])
    etcd.require_health()


def cluster_client() -> Kubectl:
    return Kubectl() if kubeadm.APISERVER_MANIFEST.exists() else kubelet.own_kubectl()
