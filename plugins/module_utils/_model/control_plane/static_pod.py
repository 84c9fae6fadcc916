"""A requested change of a component, applied to kubeadm's configuration and to its static pod."""

from __future__ import annotations

import copy
from dataclasses import dataclass, field

from ..base.values import Json, dig, patched
from . import flags
from .components import APISERVER, Component
from .flags import NODE_PORT_RANGE, Flags

# Annotations that count restarts: those within a change of the pod, and those outside one.
_FILES_REVISION, STARTS = "portside.k8s/files-revision", "portside.k8s/starts"
# What kubeadm derives from flags such as bind-address.
_DERIVED = ("livenessProbe", "readinessProbe", "startupProbe", "ports")


@dataclass(frozen=True)
class Request:
    """A change of one component: the flags, volumes and variables to set and to remove."""

    flags: Flags
    remove: set[str] = field(default_factory=set)
    exclusive: bool = False
    # The flags that belong to another setting, and so outlast `exclusive`.
    keep: frozenset[str] = frozenset({NODE_PORT_RANGE})
    volumes: list[Json] = field(default_factory=list)
    remove_volumes: set[str] = field(default_factory=set)
    envs: list[Json] = field(default_factory=list)
    remove_envs: set[str] = field(default_factory=set)


def flags_of(pod: Json) -> Flags:
    return flags.from_command(map(flags.unescape, container_of(pod)["command"]))


def differing(one: Flags, other: Flags) -> list[str]:
    """The names of the flags that differ. The order of values is ignored, as kubeadm's releases disagree on it."""
    return sorted(name for name in {*one, *other} if sorted(one.get(name, [])) != sorted(other.get(name, [])))


def extra_flags(configuration: Json, component: Component) -> Flags:
    """The component's extraArgs in a ClusterConfiguration."""
    return flags.from_extra_args(dig(configuration, *component.section, "extraArgs"))


def configured(configuration: Json, component: Component, request: Request) -> Json:
    """The ClusterConfiguration after the change."""
    section = dig(configuration, *component.section, default={})
    old, defaults = extra_flags(configuration, component), flags.DEFAULTS if component == APISERVER else {}
    dropped = request.remove | (set(old) - request.keep if request.exclusive else set())
    new = {
        name: defaults[name] if name in dropped else given
        for name, given in old.items()
        if name not in dropped or name in defaults
    }
    new.update(request.flags)
    lists = {
        "extraArgs": section.get("extraArgs") if new == old else flags.to_extra_args(new),
        "extraVolumes": _by_name(section.get("extraVolumes"), request.volumes, request.remove_volumes),
        "extraEnvs": _by_name(section.get("extraEnvs"), request.envs, request.remove_envs),
    }
    differs = {key: entries for key, entries in lists.items() if (entries or []) != (section.get(key) or [])}
    return patched(configuration, [((*component.section, key), entries or None) for key, entries in differs.items()])


def changed(pod: Json, generated: Json, request: Request, previous: Json | None = None) -> Json:
    """The live pod with what the request touches taken from kubeadm's own. Other edits by hand stay.

    `previous` is kubeadm's own before the change, and shows what else follows from the request.
    """
    previous = previous or generated
    old, made = flags_of(pod), flags_of(generated)
    touched = {*request.flags, *request.remove, *differing(flags_of(previous), made)}
    if request.exclusive:
        touched |= {*old, *made} - request.keep
    new = {name: given for name, given in old.items() if name not in touched}
    new.update({name: given for name, given in {**made, **request.flags}.items() if name in touched})

    result = copy.deepcopy(pod)
    container, source = container_of(result), container_of(generated)
    if new != old:
        container["command"] = flags.in_command(container["command"], new)
    container.update({key: source[key] for key in _DERIVED if source.get(key) != container_of(previous).get(key)})
    volumes = {volume["name"] for volume in request.volumes} | request.remove_volumes
    for target, origin, key, names in (
        (result["spec"], generated["spec"], "volumes", volumes),
        (container, source, "volumeMounts", volumes),
        (container, source, "env", {entry["name"] for entry in request.envs} | request.remove_envs),
    ):
        theirs = [entry for entry in dig(origin, key, default=[]) if entry["name"] in names]
        replace_named(target, key, theirs, names)
    return result


def with_next_revision(pod: Json, annotation: str = _FILES_REVISION) -> Json:
    """The pod with a counter in that annotation raised, so that the kubelet starts it again.

    A digest of its files in place of the counter would let others guess a secret in them.
    """
    path = ("metadata", "annotations", annotation)
    current = str(dig(pod, *path))
    return patched(pod, [(path, str(int(current) + 1 if current.isdigit() else 1))])


def replace_named(target: Json, key: str, put: list[Json], removable: set[str]) -> None:
    """Edit the list `target[key]` in place: set the entries of `put`, and remove the other `removable` ones.

    A list that needs no change stays as it is, as any difference restarts the pod.
    """
    had = target.get(key) or []
    new = _by_name(had, put, removable - {entry["name"] for entry in put})
    if new != _by_name(had, [], set()):
        target[key] = new
        if not new:
            del target[key]


def _by_name(entries: list[Json] | None, put: list[Json], remove: set[str]) -> list[Json]:
    named = {entry["name"]: entry for entry in (*(entries or []), *put)}
    return [entry for name, entry in named.items() if name not in remove]


def container_of(pod: Json) -> Json:
    """A static pod's first container, which is the component."""
    container: Json = pod["spec"]["containers"][0]
    return container
