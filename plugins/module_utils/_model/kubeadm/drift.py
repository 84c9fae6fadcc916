"""Where kubeadm's ConfigMaps, the manifests and the running processes disagree."""

from __future__ import annotations

import json
import re

from ..base import masking, values
from ..base.errors import PortsideError
from ..base.values import Json, dig
from ..control_plane import flags, static_pod
from ..control_plane.components import ETCD, Component
from ..control_plane.flags import Flags
from . import overrides

_PLACES = {"configmap": "the ConfigMap", "manifest": "the manifest", "process": "the process"}
_ENDPOINT = "kubeadm.kubernetes.io/kube-apiserver.advertise-address.endpoint"
# kubeadm sets the first two for each node, and /configz masks the third.
NOT_COMPARED = ("containerRuntimeEndpoint", "resolvConf", "staticPodURLHeader", "apiVersion", "kind")


def extra_args(configuration: Json, component: Component) -> Flags:
    """The component's extraArgs in a stored ClusterConfiguration, of any version of kubeadm."""
    given = dig(configuration, *component.section, "extraArgs")
    if isinstance(given, dict):  # as kubeadm stored them before 1.31
        given = [{"name": name, "value": value} for name, value in given.items()]
    return flags.from_extra_args(given)


def local_endpoint(apiserver: Json) -> Json:
    """kubeadm's localAPIEndpoint, from its annotation on the API server, which an edit of flags leaves alone."""
    written = dig(apiserver, "metadata", "annotations", _ENDPOINT, default="")
    if not (match := re.fullmatch(r"\[?(.+?)\]?:([0-9]+)", str(written))):
        raise PortsideError(f"the API server's manifest lacks kubeadm's annotation {_ENDPOINT}.")
    return {"advertiseAddress": match[1], "bindPort": int(match[2])}


def of_flags(
    component: Component, node: str, configmap: Flags | None, manifest: Flags, process: Flags | None, complete: bool
) -> list[Json]:
    """An entry for each flag that differs between the ConfigMap, the manifest and the process.

    A side that is None is unknown. Unless `complete`, so is each flag that `configmap` does not name.
    """
    stored = {} if configmap is None else configmap
    names = {name for name in static_pod.differing(stored, manifest) if complete or name in stored}
    # A member that joined was given the members of that day.
    names -= {name for name in names if component == ETCD and name.startswith("initial-cluster")}
    if process is not None:
        names.update(static_pod.differing(manifest, process))
    found = []
    for name in sorted(names):
        sides = (configmap if complete or name in stored else None, manifest, process)
        given = [None if side is None else side.get(name, []) for side in sides]
        found.append(_entry(component.name, node, name, *given))
    return found


def of_kubelet(node: str, configmap: Json, running: Json) -> list[Json]:
    """An entry for each field of the ConfigMap that the running kubelet does not have.

    Zero is skipped: kubeadm writes it for a field that it leaves to the kubelet, but false only where it means it.
    """
    return [
        _entry("kubelet", node, ".".join(path), value, None, dig(running, *path))
        for path, value in values.leaves(configmap)
        if path[0] not in NOT_COMPARED
        and (value is False or not overrides.same(value, None))
        and not overrides.same(value, dig(running, *path))
    ]


def sentence(found: Json) -> str:
    """An entry of `of_flags` or `of_kubelet`, in words."""
    kubelet = found["component"] == "kubelet"
    sides = [
        f"{'unset' if found[side] in (None, []) else _text(found[side])} in {place}"
        for side, place in _PLACES.items()
        if found[side] is not None or (kubelet and side == "process")
    ]
    name = found["name"] if kubelet else f"--{found['name']}"
    return f"{found['component']} on {found['node']}: {name} is {', '.join(sides)}."


def _text(value: object) -> str:
    return " and ".join(map(json.dumps, value if isinstance(value, list) else [value]))


def _entry(component: str, node: str, name: str, *sides: object) -> Json:
    masked = {place: masking.tree(side, name) for place, side in zip(_PLACES, sides)}
    return {"component": component, "node": node, "name": name, **masked}
