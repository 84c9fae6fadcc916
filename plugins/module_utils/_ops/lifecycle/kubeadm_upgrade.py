"""`kubeadm upgrade` on one node, with the pods' proxy carried over, and again after an interruption.

`wanted` has the values that an upgrade may change in the ClusterConfiguration, by dotted path.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager

from ..._host.control_plane import etcd, keepalived, static_pods
from ..._host.kube import node_objects
from ..._host.kube.kubectl import Kubectl
from ..._host.kubeadm import config_maps, kubeadm
from ..._host.system import commands, files, state
from ..._model.base import values
from ..._model.base.errors import PortsideError
from ..._model.base.values import Edits, Json, dig
from ..._model.control_plane import components, pod_proxy
from ..._model.control_plane.static_pod import container_of
from ..._model.kubeadm.kubeadm_config import CLUSTER, INIT
from ..._model.releases import upgrades
from ..control_plane import pod_change

_BACKUPS = kubeadm.FOLDER / "tmp"
# A kubelet whose API server was down retries ever more slowly, so its node can be NotReady for a minute longer.
_READY_SECONDS = 120


def is_control_plane() -> bool:
    """Whether this is a control plane, also while an interrupted upgrade has moved its manifests away."""
    return kubeadm.has_apiserver() or bool(dig(state.load(state.UPGRADE), "manifests"))


def pod_versions() -> set[str | None]:
    return {kubeadm.manifest_value(each.program, r"image: \S+:v([0-9][^@\s]*)") for each in components.PROXIED}


def patches_folder() -> str | None:
    """The folder with kubeadm's patches that this node was built with."""
    folder: str | None = dig(state.load(state.INIT), "fixed", f"{INIT}.patches.directory")
    return folder


def put_manifests_back() -> None:
    """Write the manifests that an interrupted upgrade has left missing.

    kubeadm moves one away before it moves the new one in.
    """
    for name, text in dig(state.load(state.UPGRADE), "manifests", default={}).items():
        if not files.exists(kubeadm.MANIFESTS / name):
            files.write(kubeadm.MANIFESTS / name, text, 0o600)


def run(version: str, wanted: Json, program: str) -> None:
    if is_control_plane():
        _upgrade_control_plane(version, wanted, program)
    else:
        kubeadm.upgrade(program, "node", {})
    state.save(state.UPGRADE, {"version": version, "is_applied": True})


def _upgrade_control_plane(version: str, wanted: Json, program: str) -> None:
    kubectl, earlier, versions = Kubectl(), set(files.matching(_BACKUPS, "kubeadm-*")), pod_versions()
    pod_change.require_server(kubectl)
    etcd.require_health()
    configuration, record = kubeadm.cluster_configuration(kubectl), state.load(state.UPGRADE) or {}
    is_first = record.get("is_first") or configuration["kubernetesVersion"] != f"v{version}"
    if is_first:
        _await_control_planes(kubectl)
    paths = map(static_pods.manifest_path, static_pods.read_all())
    manifests = {path.name: files.read(path) for path in paths}
    state.save(state.UPGRADE, {"version": version, "is_first": is_first, "manifests": manifests})
    config_maps.edit(kubectl, config_maps.CLUSTER, config_edits(wanted))
    keepalived.pass_address_on()
    target = {"kubernetesVersion": f"v{version}", "allowExperimentalUpgrades": "-" in version} if is_first else {}
    try:
        with _patches() as folder:
            kubeadm.upgrade(program, "apply" if is_first else "node", {**target, "patches": {"directory": folder}})
    except PortsideError:
        if not record and pod_versions() == versions:  # kubeadm has gone back, so site.yml may run at the old version
            undo = [(path, dig(configuration, *path)) for path, _ in config_edits(wanted)]
            config_maps.edit(kubectl, config_maps.CLUSTER, undo)
            state.forget(state.UPGRADE)
        raise
    for component in components.PROXIED:
        static_pods.end_back_off(component)
    if own := state.load(state.INIT):
        fixed = {path: value for path, value in own["fixed"].items() if path not in recorded_values()}
        state.save(state.INIT, {**own, "fixed": {**fixed, **wanted}})
    for path in set(files.matching(_BACKUPS, "kubeadm-*")) - earlier:  # a whole copy of etcd, at each upgrade
        files.remove(path)


def _await_control_planes(kubectl: Kubectl) -> None:
    """Wait until every control plane is Ready. If the time runs out, kubeadm's preflight check reports it."""

    def obstacle() -> str:
        nodes = node_objects.listed(kubectl, check=False)
        return ", ".join(node["name"] for node in nodes if node["is_control_plane"] and not node["is_ready"])

    commands.wait(obstacle, _READY_SECONDS, interval=1)


@contextmanager
def _patches() -> Iterator[str]:
    """A folder of kubeadm patches: those of the first build, and then each pod's proxy.

    The proxy is not in kubeadm's ConfigMap, so the upgrade would drop it.
    """
    with files.scratch() as folder:
        if theirs := patches_folder():
            files.copy_contents(theirs, folder)
        for component, pod in static_pods.read_all().items():
            if patch := pod_proxy.as_patch(pod):
                name = container_of(pod)["name"]
                files.write(f"{folder}/{name}zz-{component.name}+strategic.json", json.dumps(patch))
        yield folder


def recorded_values() -> Json:
    """The upgradable values that this node has on record."""
    return upgradable_values(dig(state.load(state.INIT), "fixed", default={}))


def config_edits(wanted: Json) -> Edits:
    """What changes in kubeadm's ConfigMap beside the version. An image that we no longer name is kubeadm's again."""
    paths = sorted({*wanted, *recorded_values()} - {f"{CLUSTER}.kubernetesVersion"})
    return [(tuple(path.split(".")[1:]), wanted.get(path)) for path in paths]


def target_configuration(kubectl: Kubectl, wanted: Json) -> Json:
    """The ClusterConfiguration as it will be after the upgrade."""
    version = wanted[f"{CLUSTER}.kubernetesVersion"]
    return {
        **values.patched(kubeadm.cluster_configuration(kubectl), config_edits(wanted)),
        "kubernetesVersion": version,
    }


def upgradable_values(fixed: Json) -> Json:
    """Of a cluster's fixed values, those that an upgrade may change."""
    return {path: value for path, value in fixed.items() if upgrades.is_upgradable(path)}
