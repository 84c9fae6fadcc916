"""Check that the version to upgrade to accepts what the cluster runs with."""

from __future__ import annotations

from contextlib import suppress

from ..._host.control_plane import etcd, flag_check, static_pods
from ..._host.kube.kubectl import Kubectl
from ..._host.kubeadm import config_maps, kubeadm
from ..._host.node import kubelet, kubelet_unit
from ..._host.system import files
from ..._model.base import documents, values
from ..._model.base.errors import SITE, PortsideError, collecting, refuse
from ..._model.base.values import Json
from ..._model.control_plane import flags
from ..._model.control_plane.static_pod import flags_of
from ..._model.kubeadm import drift, hand_edits, kubeadm_config
from ..._model.kubeadm.kubeadm_config import CLUSTER, INIT, JOIN, KUBE_PROXY, KUBELET
from ..._model.node import node_fields
from ..._model.releases import images, upgrades, version_checks, versions
from ..plan import Plan
from . import kubeadm_upgrade

_ADVICE = f"The running cluster has this. Change it with {SITE} at the old version, and then upgrade."


def check_names(version: str, kubectl: Kubectl, wanted: Json) -> None:
    """Refuse the flags and feature gates that the new version is known to have dropped."""
    configuration = kubeadm_upgrade.target_configuration(kubectl, wanted)
    own = {**kubelet_unit.flags_in_files(), **(kubelet_unit.extra_flags() if kubelet_unit.is_theirs() else {})}
    tree = {
        CLUSTER: {"featureGates": configuration.get("featureGates")},
        KUBELET: {"featureGates": config_maps.document(kubectl, config_maps.KUBELET).get("featureGates")},
        JOIN: {"nodeRegistration": {"kubeletExtraArgs": flags.to_extra_args(own)}},
    }
    try:
        version_checks.check(version, {each: flags_of(pod) for each, pod in static_pods.read_all().items()}, tree)
    except PortsideError as error:
        raise PortsideError(*error.args, _ADVICE) from None


def check_hand_edits(result: Plan, kubectl: Kubectl, wanted: Json, policy: str) -> None:
    """Refuse the edits that are lost when kubeadm writes the manifests and the kubelet's file anew."""
    stored, version = kubeadm.cluster_configuration(kubectl), _version_to_compare_at()
    patches, is_behind = kubeadm_upgrade.patches_folder(), stored["kubernetesVersion"] != version
    if patches and not files.is_folder(patches):
        raise PortsideError(
            f"{kubeadm.node_name()} was built with kubeadm's patches in {patches}, and that folder is gone. "
            "Put it back, as the upgrade applies them again."
        )
    found, shared = [], config_maps.document(kubectl, config_maps.KUBELET)
    if kubeadm_upgrade.is_control_plane():
        trees = [_tree(each, version, patches) for each in _configurations(stored, wanted)]
        # Where somebody has upgraded the pods by hand, the installed kubeadm cannot tell how they should be.
        if not is_behind or kubeadm_upgrade.pod_versions() == {version.removeprefix("v")}:
            found += _pod_edits(trees, patches)
        if patches:
            shared = kubeadm.render_kubelet({**trees[0], KUBELET: kubeadm_config.body(shared)})
    for own in documents.read(files.read(kubelet.CONFIGURATION) or "")[:1]:
        kept = node_fields.names(kubelet.own_fields())  # these win over the file, whatever it has
        here, there = (node_fields.without(each, kept) for each in (own, shared))
        found += hand_edits.of_kubelet(kubeadm.node_name(), here, there, is_behind)
    if kubelet_unit.is_theirs():
        found += [
            hand_edits.of_kubelet_unit(kubeadm.node_name(), each) for each in kubelet_unit.flags_lost_with_their_unit()
        ]
    if found and policy == "error":
        raise PortsideError(*found, "To upgrade all the same and lose these, set portside_on_override: warn.")
    result.warnings += found


def _version_to_compare_at() -> str:
    """The version of the pods if the installed kubeadm is of their minor, or else its own."""
    installed, (running, *others) = kubeadm.version(), kubeadm_upgrade.pod_versions()
    return (
        f"v{running}" if running and not others and versions.minor(running) == versions.minor(installed) else installed
    )


def _configurations(stored: Json, wanted: Json) -> list[Json]:
    """The ClusterConfiguration with the images and feature gates that this node had, that it has, and that it gets.

    The first control plane's upgrade stores the new ones, while the others still run with the old.
    """
    recorded, edits = kubeadm_upgrade.recorded_values(), kubeadm_upgrade.config_edits(wanted)
    old = values.patched(stored, [(path, recorded.get(".".join((CLUSTER, *path)))) for path, _ in edits])
    found = [old, stored, values.patched(stored, edits)]
    return [each for place, each in enumerate(found) if each not in found[:place]]


def _tree(configuration: Json, version: str, patches: str | None) -> Json:
    tree = kubeadm.local_tree({**configuration, "kubernetesVersion": version})
    with suppress(PortsideError):  # the upgrade goes by this annotation, and not by flags that may be edited
        tree[INIT]["localAPIEndpoint"] = drift.local_endpoint(kubeadm.apiserver_pod())
    return values.merged(tree, {INIT: {"patches": {"directory": patches}}} if patches else {})


def _pod_edits(trees: list[Json], patches: str | None) -> list[str]:
    """Each pod's edits, against the documents that explain most of it."""
    found, node = [], kubeadm.node_name()
    for component, pod in static_pods.read_all().items():
        outcomes, problems = [], list[str]()
        for tree in trees:
            with collecting(problems):  # the installed kubeadm may not know a new feature gate
                generated = kubeadm.render_pod(component, tree)
                outcomes.append(hand_edits.of_pod(component, node, pod, generated, tree[CLUSTER], patches))
            if [] in outcomes:
                break
        if not outcomes:
            refuse(problems)
        fewest = min(outcomes, key=len)
        found += fewest
    return found


def check_with_programs(result: Plan, wanted: Json, program: str) -> None:
    """Have the new kubeadm check the configuration, and each component's new binary its flags."""
    kubectl, problems = Kubectl(), list[str]()
    tree = kubeadm.local_tree(kubeadm_upgrade.target_configuration(kubectl, wanted))
    with collecting(problems):
        for kind, place in ((KUBELET, config_maps.KUBELET), (KUBE_PROXY, config_maps.KUBE_PROXY)):
            if config_maps.text(kubectl, place):
                tree[kind] = config_maps.document(kubectl, place)
        kubeadm.validate(tree, program)
    references = kubeadm.images({CLUSTER: tree[CLUSTER]}, program)
    running = kubeadm.manifest_value("etcd", r"image: \S+:v?([0-9][^@\s]*)")
    if running and len(etcd.members_if_known()) > 1:
        result.warnings += filter(None, [upgrades.etcd_warning(running, images.parse(references["etcd"]).tag)])
    for component in static_pods.read_all():
        with collecting(problems):
            given, image = drift.extra_args(tree[CLUSTER], component), references[component.program]
            result.warnings += flag_check.check(component, given, image, is_running=False, are_all=False)
    refuse([*problems, _ADVICE] if problems else [])
    etcd.require_health()
