"""A requested change of the API server, applied to kubeadm's configuration and to the static pod."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from dataclasses import dataclass, field

from . import addresses, flags, values
from .errors import PortsideError, suggestion
from .flags import Flags
from .values import Json, dig

_VOLUME_KEYS = ("name", "hostPath", "mountPath", "readOnly", "pathType")


@dataclass(frozen=True)
class Request:
    flags: Flags
    remove: set[str] = field(default_factory=set)
    exclusive: bool = False
    volumes: list[Json] = field(default_factory=list)
    remove_volumes: set[str] = field(default_factory=set)


def volumes(value: Iterable[object]) -> list[Json]:
    """Volumes in the form that kubeadm stores."""
    found = []
    for given in map(values.mapping, value):
        for key in given:
            if key not in _VOLUME_KEYS:
                raise PortsideError(f'"{key}" is not one of {", ".join(_VOLUME_KEYS)}.{suggestion(key, _VOLUME_KEYS)}')
        volume = {
            "mountPath": given.get("hostPath"),
            **given,
            "name": values.required(given, "name", addresses.dns_name),
        }
        if not all(str(volume.get(key)).startswith("/") for key in ("hostPath", "mountPath")):
            raise PortsideError(f"{volume['name']} needs an absolute hostPath and mountPath.")
        volume["readOnly"] = values.option(given, "readOnly", values.boolean)
        found.append({key: value for key, value in volume.items() if value})
    return found


def flags_of(pod: Json) -> Flags:
    return flags.from_command(map(flags.unescape, container_of(pod)["command"]))


def differing(one: Flags, other: Flags) -> list[str]:
    """kubeadm's releases disagree on the order of a repeated flag's values."""
    return sorted(name for name in {*one, *other} if sorted(one.get(name, [])) != sorted(other.get(name, [])))


def configured(configuration: Json, request: Request) -> Json:
    """The ClusterConfiguration after the change."""
    section = dict(configuration.get("apiServer") or {})
    old = flags.from_extra_args(section.get("extraArgs"))
    dropped = request.remove | (set(old) - {flags.NODE_PORT_RANGE} if request.exclusive else set())
    new = {
        name: flags.DEFAULTS[name] if name in dropped else given
        for name, given in old.items()
        if name not in dropped or name in flags.DEFAULTS
    }
    new.update(request.flags)
    if new != old:
        section["extraArgs"] = flags.to_extra_args(new)
    if request.volumes or request.remove_volumes:
        section["extraVolumes"] = by_name(section.get("extraVolumes"), request.volumes, request.remove_volumes)
    return {**configuration, "apiServer": {key: value for key, value in section.items() if value != []}}


def changed(pod: Json, generated: Json, request: Request) -> Json:
    """The live pod with what the request touches taken from kubeadm's own. Other edits by hand stay."""
    old, made = flags_of(pod), flags_of(generated)
    touched = {*request.flags, *request.remove}
    if request.exclusive:
        touched |= {*old, *made} - {flags.NODE_PORT_RANGE}
    new = {name: given for name, given in old.items() if name not in touched}
    new.update({name: request.flags.get(name, given) for name, given in made.items() if name in touched})

    result = copy.deepcopy(pod)
    container = container_of(result)
    if new != old:
        container["command"] = flags.in_command(container["command"], new)
    names = {volume["name"] for volume in request.volumes} | request.remove_volumes
    for target, source, key in (
        (result["spec"], generated["spec"], "volumes"),
        (container, container_of(generated), "volumeMounts"),
    ):
        theirs = [entry for entry in dig(source, key, default=[]) if entry["name"] in names]
        target[key] = by_name(target.get(key), theirs, names - {entry["name"] for entry in theirs})
    return result


def by_name(entries: list[Json] | None, put: list[Json], remove: set[str]) -> list[Json]:
    named = {entry["name"]: entry for entry in (*(entries or []), *put)}
    return [entry for name, entry in named.items() if name not in remove]


def container_of(pod: Json) -> Json:
    container: Json = pod["spec"]["containers"][0]
    return container
