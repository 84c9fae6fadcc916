"""The settings that stand for the static pods' flags, volumes, variables and files."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...module_utils._model.adoption.readings import ControlPlane
from ...module_utils._model.base import values
from ...module_utils._model.base.errors import PREFIX, PortsideError, as_variables
from ...module_utils._model.base.values import Json
from ...module_utils._model.control_plane import components, flag_rules, flags, static_pod
from ...module_utils._model.control_plane.components import APISERVER, Component
from ...module_utils._model.control_plane.flags import Flags
from ...module_utils._model.proxy import proxy
from ..inventory.problems import Findings, first_few


def derive(planes: Mapping[str, ControlPlane], configuration: Json, unmanaged: Findings) -> Json:
    """The settings that all control planes can share. `configuration` is the stored ClusterConfiguration."""
    found: Json = {}
    edits: list[tuple[tuple[str, ...], Any]] = []
    for component in components.ALL:
        pods = {host: own["pods"][component.name] for host, own in planes.items() if component.name in own["pods"]}
        subject = f"The {component.title}'s"
        declared = static_pod.extra_flags(configuration, component)
        given = _usable(component, _shared_flags(planes, component, declared, unmanaged), unmanaged)
        if component == APISERVER and flags.NODE_PORT_RANGE in given:
            found["node_port_range"] = given.pop(flags.NODE_PORT_RANGE)[-1]
        # As a flag of ours, such a one would only stand for its setting, and never reach the ConfigMap.
        of_networks = {name: given.pop(name) for name in flag_rules.aliases(component) if name in given}
        found[component.args_option] = {name: each[0] if len(each) == 1 else each for name, each in given.items()}
        volumes = _shared_entries({host: own["volumes"] for host, own in pods.items()}, f"{subject} volume", unmanaged)
        envs = _shared_entries({host: own["envs"] for host, own in pods.items()}, f"{subject} variable", unmanaged)
        if any(proxy.is_variable(each["name"]) for each in envs):
            unmanaged.add(
                f"{subject} proxy is in kubeadm's extraEnvs, so it stays in its pod and in the ConfigMap, with any "
                f"password. To have it go, run site.yml once, and then take it out of {PREFIX}cluster_config."
            )
        if component == APISERVER:
            found["apiserver_volumes"], volumes = volumes, []
        lists = {"extraArgs": flags.to_extra_args(of_networks), "extraVolumes": volumes, "extraEnvs": envs}
        edits += [((*component.section, key), listed or None) for key, listed in lists.items()]
    supplied = {host: own["files"] for host, own in planes.items()}
    found["control_plane_files"] = _shared_entries(supplied, "The file", unmanaged, key="dest")
    return {**found, "cluster_config": values.patched({}, edits)}


def _shared_flags(
    planes: Mapping[str, ControlPlane], component: Component, declared: Flags, unmanaged: Findings
) -> Flags:
    """The flags of any control plane, but for those that need another value on each."""
    by_host = {host: values.dig(own["pods"], component.name, "flags", default={}) for host, own in planes.items()}
    found = {}
    for name in sorted({name for own in by_host.values() for name in own}):
        given = {host: own[name] for host, own in by_host.items() if name in own}
        is_of_one_host = len(planes) > 1 and any(planes[host]["address"] in ",".join(given[host]) for host in given)
        first = next(iter(given.values()))
        if all(sorted(each) == sorted(first) for each in given.values()) and (name in declared or not is_of_one_host):
            found[name] = first
        else:
            unmanaged.add(
                f"The {component.title}'s --{name} differs between the control planes, and a setting gives all the "
                "same. Each keeps its own, and an upgrade would drop that."
            )
    return found


@as_variables()
def _usable(component: Component, given: Flags, unmanaged: Findings) -> Flags:
    """Those of the flags that the settings take."""
    found = {}
    for name, listed in given.items():
        try:
            flag_rules.check(component, flags.normalise({name: listed}))
            found[name] = listed
        except PortsideError as error:
            unmanaged.add(f"The {component.title}'s --{name} stays as it is, and is no setting. {error}")
    return found


def _shared_entries(
    by_host: Mapping[str, list[Json]], subject: str, unmanaged: Findings, key: str = "name"
) -> list[Json]:
    """The entries of any control plane, but for those on which two disagree."""
    variants: dict[str, dict[str, Json]] = {}
    for host, entries in by_host.items():
        for entry in entries:
            variants.setdefault(entry[key], {})[host] = entry
    found = []
    for name, own in variants.items():
        first, *others = own.values()
        if all(each == first for each in others):
            found.append(first)
        else:
            unmanaged.add(
                f"{subject} {name} differs between {first_few(list(own))}, and a setting gives all the same. "
                "Each keeps its own."
            )
    return found
