"""What was edited by hand in a static pod or a kubelet's file, and so is missing from what kubeadm writes."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from ..base import masking, values
from ..base.errors import SITE
from ..base.values import Json, dig
from ..control_plane import pod_proxy
from ..control_plane.components import APISERVER, ETCD, Component
from ..control_plane.static_pod import container_of, flags_of
from ..node.pod_resolver import OF_RESOLVED
from ..proxy.proxy import ProxySettings
from . import drift, overrides

Path = tuple[str, ...]

_OUR_ANNOTATIONS = "portside.k8s/"
# Lists whose order means nothing, with the key that tells their entries apart.
_KEYED = {"volumes": "name", "volumeMounts": "mountPath", "env": "name", "containers": "name", "initContainers": "name"}
# kubeadm mounts each of these folders if the host has it on that day.
_CA_FOLDERS = re.compile(r"/etc/pki(/ca-trust|/tls/certs)?|(/etc|/usr/share|/usr/local/share)/ca-certificates")
# kubeadm makes a probe's host of the address to listen on. Whoever edits that flag by hand leaves the probe alone.
_ANY_OWN_ADDRESS = ("127.0.0.1", "::1", "0.0.0.0", "::")
_AND_RUN_SITE = f"and run {SITE} at the old version first"


def of_pod(
    component: Component, node: str, pod: Json, generated: Json, configuration: Json, patches: str | None
) -> list[str]:
    """One sentence for each edit, with the setting that keeps it. None has a value, as that may be a secret."""
    found = []
    for flag in drift.of_flags(component, node, flags_of(generated), flags_of(pod), None, complete=True):
        advice = f"To keep it, set portside_{component.args_option}.{flag['name']} {_AND_RUN_SITE}."
        if not flag["manifest"]:
            advice = f"If the inventory sets that flag, run {SITE} at the old version first. Otherwise put it back."
        found.append((f"the flag --{flag['name']}{'' if flag['manifest'] else ' is removed'}", advice))
    own, theirs = (_comparable(each, configuration) for each in (pod, generated))
    for path, is_removed in _differences(own, theirs):
        if not (is_removed and _is_declared(path, component, configuration)):
            edit = _name(path, own, component) + (" is removed" if is_removed else "")
            found.append((edit, _advice(path, own, component, is_removed, patches)))
    return [
        f"{component.program}.yaml on {node} has an edit by hand ({edit}), and the upgrade would drop it. {advice}"
        for edit, advice in found
    ]


def of_kubelet(node: str, own: Json, stored: Json, is_behind: bool) -> list[str]:
    """One sentence for each field. A node that `is_behind` lacks the fields that a newer kubeadm has stored."""
    found = []
    for path in values.differing_paths(own, stored):
        here, there = dig(own, *path), dig(stored, *path)
        if not is_same_field(path, here, there) and not (is_behind and here is None):
            found.append(
                f"The kubelet's {'.'.join(path)} is {shown(path, here)} on {node} and {shown(path, there)} in the "
                "cluster's ConfigMap, and the upgrade would drop the node's value. "
                f"To keep it, set it in portside_kubelet_config {_AND_RUN_SITE}."
            )
    return found


def of_kubelet_unit(node: str, flag: str) -> str:
    """The sentence for a flag that only somebody else's unit gives the kubelet."""
    return (
        f"The kubelet on {node} has --{flag} from its unit, and the upgrade would drop it. "
        "To keep it, move it to KUBELET_EXTRA_ARGS in /etc/default/kubelet, and restart the kubelet."
    )


def is_same_field(path: Path, own: object, stored: object) -> bool:
    """Whether a kubelet's field differs from the ConfigMap's only in its spelling, or by kubeadm's doing."""
    if path[0] in ("apiVersion", "kind", "containerRuntimeEndpoint"):
        return True
    if path == ("resolvConf",):  # kubeadm fills it in where systemd-resolved runs
        return own == stored or {own, stored} == {None, OF_RESOLVED}
    if stored is None:  # here, false and 0 may well differ from the kubelet's default
        return own in (None, "", "0s", []) or (path[0] == "logging" and overrides.same(own, None))
    if own is None:
        return stored is not False and overrides.same(stored, None)
    return overrides.same(own, stored) and overrides.same(stored, own)


def shown(path: Path, value: object) -> str:
    """A kubelet's field, for a message."""
    return "unset" if value is None else json.dumps(masking.tree(masking.tree(value, path[-1]), path[0]))


def is_ca_folder(volume: Json) -> bool:
    """Whether this is one of the host's folders of CAs, as kubeadm mounts them."""
    folder = dig(volume, "hostPath", "path", default="")
    return bool(_CA_FOLDERS.fullmatch(folder) and volume["name"] == folder.strip("/").replace("/", "-"))


def _comparable(pod: Json, configuration: Json) -> Json:
    """The pod without its flags, and without what we carry over or kubeadm decides anew."""
    pod = pod_proxy.applied(pod, ProxySettings())
    container, metadata, spec = container_of(pod), pod.get("metadata") or {}, pod["spec"]
    container["command"] = container["command"][:1]
    for probe in (each for name, each in container.items() if name.endswith("Probe")):
        if dig(probe, "httpGet", "host") in _ANY_OWN_ADDRESS:
            del probe["httpGet"]["host"]
    annotations = metadata.get("annotations") or {}
    metadata["annotations"] = {key: annotations[key] for key in annotations if not key.startswith(_OUR_ANNOTATIONS)}
    optional = {each["name"] for each in spec.get("volumes") or [] if is_ca_folder(each)}
    spec["volumes"] = [each for each in spec.get("volumes") or [] if each["name"] not in optional]
    container["volumeMounts"] = [
        {**each, "readOnly": bool(each.get("readOnly"))}
        for each in container.get("volumeMounts") or []
        if each["name"] not in optional
    ]
    if dig(configuration, "featureGates", "RootlessControlPlane"):  # kubeadm's dry run makes no users
        spec.pop("securityContext", None)
        container.pop("securityContext", None)
    keyed: Json = _by_key({"metadata": metadata, "spec": spec})
    return keyed


def _by_key(value: Any, field: str = "") -> Any:
    """The value with each list in _KEYED turned into a mapping, so that its order does not count."""
    if isinstance(value, dict):
        return {key: _by_key(inner, key) for key, inner in value.items()}
    if isinstance(value, list) and field in _KEYED:
        return {str(dig(entry, _KEYED[field])): _by_key(entry) for entry in value}
    return value


def _differences(own: Any, generated: Any, path: Path = ()) -> Iterator[tuple[Path, bool]]:
    """Each path that differs, and whether `own` lacks it. A volume, a mount or a variable counts as a whole."""
    is_entry = len(path) > 1 and path[-2] in _KEYED
    own, generated = (None if each in ({}, [], "") else each for each in (own, generated))
    if isinstance(own or {}, dict) and isinstance(generated or {}, dict) and (own or generated):
        inner = [
            found
            for key in sorted({*(own or {}), *(generated or {})}, key=str)
            for found in _differences(dig(own, key), dig(generated, key), (*path, str(key)))
        ]
        is_whole = (is_entry and path[-2] != "containers") or (
            not (own and generated) and (is_entry or path[-1].endswith("Probe"))
        )
        yield from [(path, own is None)] if inner and is_whole else inner
    elif own != generated and not ("resources" in path and own and generated and overrides.same(own, generated)):
        yield path, own is None


def _is_declared(path: Path, component: Component, configuration: Json) -> bool:
    """Whether the ConfigMap asks for this entry. A control plane that missed a run lacks it, and loses nothing."""
    option = {"volumes": "extraVolumes", "volumeMounts": "extraVolumes", "env": "extraEnvs"}.get(path[-2])
    entries = dig(configuration, *component.section, option, default=[]) if option else []
    return any(each.get(_KEYED[path[-2]]) == path[-1] for each in entries)


def _name(path: Path, own: Json, component: Component) -> str:
    """The edited part of a pod, in words."""
    if path[-2] == "volumeMounts":
        volume = dig(own, *path, "name")
        return f"the mount {f'{volume} ' if volume else ''}at {path[-1]}"
    kinds = {"volumes": "volume", "env": "variable", "containers": "container", "initContainers": "init container"}
    if path[-2] in kinds:
        return f"the {kinds[path[-2]]} {path[-1]}"
    return ".".join(path).removeprefix(f"spec.containers.{component.program}.")


def _advice(path: Path, own: Json, component: Component, is_removed: bool, patches: str | None) -> str:
    """How to keep that edit through the upgrade."""
    section = ".".join(("portside_cluster_config", *component.section))
    setting = None
    if path[-2] in ("volumes", "volumeMounts") and component != ETCD:
        if dig(own, "spec", "volumes", dig(own, *path, "name", default=""), "hostPath"):
            setting = "portside_apiserver_volumes" if component == APISERVER else f"{section}.extraVolumes"
    elif path[-2] == "env":
        setting = f"{section}.extraEnvs"
    if setting and not is_removed:
        return f"To keep it, add it to {setting} {_AND_RUN_SITE}."
    if path[-1] == "image":
        return "To keep the image, name it in portside_images."
    if patches:
        return f"To keep it, add it to kubeadm's patches in {patches}."
    return "No setting keeps it. Undo it, and make it again after the upgrade."
