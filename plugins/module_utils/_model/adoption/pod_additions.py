"""What somebody has added to a static pod, through kubeadm's ConfigMap or by hand."""

from __future__ import annotations

from ..base.values import Json, dig, patched
from ..control_plane import pod_files, pod_proxy, static_pod
from ..control_plane.components import ETCD, Component
from ..control_plane.flags import Flags
from ..control_plane.static_pod import container_of, flags_of
from ..kubeadm import hand_edits
from ..proxy.proxy import ProxySettings
from .readings import Pod


def without_additions(configuration: Json, component: Component) -> Json:
    """The ClusterConfiguration without the component's own flags, volumes and variables."""
    keys = ("extraArgs", "extraVolumes", "extraEnvs")
    return patched(configuration, [((*component.section, key), None) for key in keys])


def of(component: Component, pod: Json, stock: Json, configuration: Json) -> Pod:
    """What the ConfigMap and the manifest have beside kubeadm's `stock` pod. The manifest wins, as it is what runs."""
    pod = pod_proxy.applied(pod, ProxySettings(), keep=pod_proxy.declared(configuration, component))
    usual_envs, usual_volumes = container_of(stock).get("env") or [], _volumes(stock)

    def with_declared(key: str, added: list[Json]) -> list[Json]:
        listed = (*dig(configuration, *component.section, key, default=[]), *added)
        return list(
            {each["name"]: each for each in listed if not each["name"].startswith(pod_files.AUTOMATIC)}.values()
        )

    volumes = [each for each in _volumes(pod) if each not in usual_volumes and component != ETCD]
    return {
        "flags": _flags(component, flags_of(pod), flags_of(stock), static_pod.extra_flags(configuration, component)),
        "volumes": with_declared("extraVolumes", volumes),
        "envs": with_declared("extraEnvs", [e for e in container_of(pod).get("env") or [] if e not in usual_envs]),
    }


def _flags(component: Component, running: Flags, stock: Flags, declared: Flags) -> Flags:
    edited = static_pod.differing(running, stock)
    # A member that joined was given the members of that day.
    edited = [name for name in edited if not (component == ETCD and name.startswith("initial-cluster"))]
    return {**declared, **{name: running[name] for name in (*declared, *edited) if name in running}}


def _volumes(pod: Json) -> list[Json]:
    """The pod's mounts of the host's paths, as far as kubeadm's extraVolumes can express them."""
    sources = {each["name"]: each for each in pod["spec"].get("volumes") or [] if not hand_edits.is_ca_folder(each)}
    mounts = container_of(pod).get("volumeMounts") or []
    names = [each["name"] for each in mounts]
    found = []
    for mount in mounts:
        source = dig(sources, mount["name"], "hostPath")
        if source and names.count(mount["name"]) == 1 and set(mount) <= {"name", "mountPath", "readOnly"}:
            volume = {**mount, "hostPath": source["path"], "pathType": source.get("type")}
            found.append({key: value for key, value in volume.items() if value})
    return found
