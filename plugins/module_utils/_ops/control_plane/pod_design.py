"""What a request makes of a static pod and of kubeadm's configuration, with mounts for the files that flags name."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Optional

from ..._host.kubeadm import kubeadm
from ..._host.system import files
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json, dig
from ..._model.control_plane import pod_files, static_pod
from ..._model.control_plane.components import ETCD, Component
from ..._model.control_plane.static_pod import Request, container_of, flags_of
from ..._model.kubeadm import overrides
from ..._model.kubeadm.kubeadm_config import CLUSTER

# The files that this run writes, or None where it removes one.
Supplied = Mapping[str, Optional[files.File]]


@dataclass(frozen=True)
class Design:
    configuration: Json
    # What kubeadm makes of that configuration, and so what an upgrade would write.
    generated: Json
    pod: Json
    overrides: list[Json]
    # The files on the host whose change must restart the pod.
    inputs: tuple[str, ...] = ()


def design(component: Component, tree: Json, pod: Json | None, request: Request, supplied: Supplied) -> Design:
    """Apply the request to the pod and to kubeadm's configuration. `pod` is None before the cluster is built."""
    stored_pod = kubeadm.render_pod(component, tree)
    previous = _as_it_runs(component, tree, pod, request, stored_pod) if pod else stored_pod

    def attempt(asked: Request) -> Design:
        configuration = static_pod.configured(tree[CLUSTER], component, asked)
        is_same = configuration == tree[CLUSTER]
        generated = stored_pod if is_same else kubeadm.render_pod(component, {**tree, CLUSTER: configuration})
        made = flags_of(generated)
        lost = [name for name in static_pod.differing(asked.flags, made) if name in asked.flags]
        honoured = {name: given for name, given in asked.flags.items() if name not in lost}
        effective = replace(asked, flags=honoured, remove={*asked.remove, *lost})
        found = [
            overrides.entry(f"{component.args_option}.{name}", asked.flags[name], made.get(name), "kubeadm rewrites it")
            for name in lost
        ]
        new_pod = static_pod.changed(pod or previous, generated, effective, previous)
        return Design(configuration, generated, new_pod, found)

    draft = attempt(request)
    needed, inputs = _files_of(component, draft, request, supplied)
    mounted = _automatic(dig(draft.pod, "spec", "volumes"))
    stored = _automatic(dig(draft.configuration, *component.section, "extraVolumes"))
    names = _automatic(needed)
    if not mounted == stored == names:
        unused = (mounted | stored) - names
        draft = attempt(
            replace(request, volumes=[*request.volumes, *needed], remove_volumes=request.remove_volumes | unused)
        )
    _check_volumes(component, draft.pod, request, supplied)
    mounted_files = [
        path
        for path in supplied
        if supplied[path] and any(Path(path).is_relative_to(volume["hostPath"]) for volume in request.volumes)
    ]
    return replace(draft, inputs=tuple(dict.fromkeys([*inputs, *mounted_files])))


def content(path: str, supplied: Supplied) -> str:
    """The file's text, as it will be once the supplied files are written."""
    file = supplied.get(path) or supplied.get(files.real_path(path))
    return file["text"] if file else files.read(path) or ""


def _as_it_runs(component: Component, tree: Json, pod: Json, request: Request, stored_pod: Json) -> Json:
    """kubeadm's pod before the change. Another control plane may have put the change into the ConfigMap already."""
    own, asked = flags_of(pod), {*request.flags, *request.remove}
    lagging = asked.intersection(static_pod.differing(own, flags_of(stored_pod)))
    if not lagging:
        return stored_pod
    back = Request({name: own[name] for name in lagging if name in own}, lagging - set(own))
    return kubeadm.render_pod(component, {**tree, CLUSTER: static_pod.configured(tree[CLUSTER], component, back)})


def _automatic(volumes: list[Json] | None) -> set[str]:
    return {volume["name"] for volume in volumes or [] if volume["name"].startswith(pod_files.AUTOMATIC)}


def _files_of(
    component: Component, draft: Design, request: Request, supplied: Supplied
) -> tuple[list[Json], tuple[str, ...]]:
    """The mounts that the pod needs, and its inputs. A flag that is not asked for gets no mount that it lacks."""
    given, mounted = flags_of(draft.pod), _automatic(dig(draft.pod, "spec", "volumes"))
    declared = static_pod.extra_flags(draft.configuration, component)
    needed, inputs = [], []

    def may_mount(flag: str, volume: Json) -> bool:
        return flag in request.flags or volume["name"] in mounted

    queue = [(flag, path, True) for flag, path in pod_files.named_by(given, strict=request.flags)]
    seen = set()
    for flag, path, is_direct in queue:
        through_mount, volume = pod_files.on_host(draft.pod, path), pod_files.automatic_volume(path)
        source = through_mount or path
        if path in seen or not (through_mount or may_mount(flag, volume)):
            continue
        seen.add(path)
        if source in supplied and supplied[source] is None:
            raise PortsideError(f"control_plane_files no longer has {source}, but the flag {flag} still needs it.")
        if not (source in supplied or files.is_file(source) or pod_files.is_kubeadms(source)):
            if is_direct and flag in request.flags:
                raise PortsideError(
                    f"the {component.title}'s {flag} names {source}, and this host has no such file. "
                    "Put it there, or supply it with control_plane_files."
                )
            continue
        if not through_mount:
            if component == ETCD:
                raise PortsideError(f"kubeadm cannot mount {path} for etcd. Put it in /etc/kubernetes/pki/etcd.")
            needed.append(volume)
        is_small = source in supplied or (files.is_file(source) and files.size(source) <= pod_files.MAX_BYTES)
        if flag in declared and is_small and not pod_files.is_kubeadms(source):
            inputs.append(source if source in supplied else files.real_path(source))
            queue += [(flag, inner, False) for inner in pod_files.referred_to_in(content(source, supplied))]

    if pod_files.LOG_FLAG in declared and (folder := pod_files.log_folder(given)):
        volume = pod_files.automatic_volume(folder, is_log_folder=True)
        if may_mount(pod_files.LOG_FLAG, volume) and not pod_files.is_writable(
            draft.pod, given[pod_files.LOG_FLAG][-1]
        ):
            needed.append(volume)
    return needed, tuple(inputs)


def _check_volumes(component: Component, pod: Json, request: Request, supplied: Supplied) -> None:
    """Refuse volumes that cannot be mounted. The kubelet would stop the old pod, and never start the new one."""
    places = [mount["mountPath"] for mount in container_of(pod).get("volumeMounts") or []]
    if twice := next((place for place in places if places.count(place) > 1), None):
        raise PortsideError(f"two volumes of the {component.title} are mounted at {twice}. Keep one.")
    for volume in request.volumes:
        path, kind = volume["hostPath"], volume.get("pathType", "")
        written = [name for name, file in supplied.items() if file]
        is_file = files.is_file(path) or path in written
        is_folder = files.is_folder(path) or any(name.startswith(f"{path.rstrip('/')}/") for name in written)
        if (kind == "File" and not is_file) or (kind == "Directory" and not is_folder):
            raise PortsideError(f"the volume {volume['name']} needs the {kind.lower()} {path}, which this host lacks.")
