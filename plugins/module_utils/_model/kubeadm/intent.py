"""Parse and check the options of kubeadm_init. Each flag, volume and variable keeps the option that it came from."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..base import values
from ..base.errors import PortsideError, about, collecting, refuse, setting
from ..base.values import Json, dig, option
from ..control_plane import components, encryption, flag_rules, flags, pod_files
from ..control_plane.components import APISERVER, ETCD, Component
from ..control_plane.flags import Flags
from ..node import kubelet_rules
from ..ports import placeholders, ports
from ..releases import version_checks, versions
from . import contradictions, kubeadm_config
from .kubeadm_config import CLUSTER, INIT_FIELDS, Configuration

# Option to entry name to value. An option that was omitted is missing, and so takes back nothing.
BySource = dict[str, Json]
# Entry name to the option that set it.
Claims = dict[str, str]

_SWITCHES = ("encrypt_secrets", "apiserver_args_exclusive", "on_override", "allow_irreversible")


@dataclass(frozen=True)
class NodePortRequest:
    """The node ports that the options ask for. None keeps what the cluster has stored."""

    allowed: str | None = None
    reserved: list[int] | None = None
    exempt: Sequence[str] = ()


@dataclass(frozen=True)
class Intent:
    """The options of kubeadm_init, parsed and checked."""

    configuration: Configuration
    # For each component: "flags", "volumes" and "envs".
    pods: dict[Component, dict[str, BySource]]
    cert_sans: BySource
    files: list[Json] | None
    has_config: bool
    switches: list[object]
    node_ports: NodePortRequest

    def flags(self, component: Component) -> Flags:
        return wanted(self.pods[component]["flags"])

    def warnings(self) -> list[str]:
        return warnings({each: self.flags(each) for each in components.ALL}, self.configuration.tree)

    def revision(self) -> str:
        """A digest of all that a node checks before a change. The files' content is left out, as it may be secret."""
        entries = {each.name: self.pods[each] for each in components.ALL}
        parts = [self.configuration.tree, entries, self.switches, [file["dest"] for file in self.files or []]]
        parts.append([self.node_ports.allowed, self.node_ports.reserved])
        return values.digest(json.dumps(parts, sort_keys=True, default=str))


def read(options: Mapping[str, Any]) -> Intent:
    """Parse and check the options of kubeadm_init, and report all their problems at once."""
    problems: list[str] = []
    given: dict[Component, Flags | None] = dict.fromkeys(components.ALL)
    for each in components.ALL:
        with collecting(problems):
            given[each] = option(options, each.args_option, flags.normalise)
            with about(setting(each.args_option)):
                flag_rules.check(each, given[each] or {})
    with collecting(problems):
        options = {**options, **implied({each: found or {} for each, found in given.items()}, options)}
    configuration, node_ports = Configuration({}, INIT_FIELDS), NodePortRequest()
    with collecting(problems):
        configuration = kubeadm_config.declare(options, INIT_FIELDS)
        kubelet_rules.check(configuration.tree)
    has_config = options.get("config") is not None
    pods = {each: _from_config({}, each, False) for each in components.ALL}
    for each, found in given.items():
        with collecting(problems):
            pods[each] = _from_config(configuration.tree, each, has_config)
            if found is not None:
                # kubeadm makes those flags from the setting that they stand for.
                own = set(flag_rules.aliases(each)) - {flags.NODE_PORT_RANGE}
                _add(pods[each]["flags"], each.args_option, {key: found[key] for key in found if key not in own}, each)
    with collecting(problems):
        node_ports = node_port_request(options)
        if node_ports.allowed and not problems:
            _add(pods[APISERVER]["flags"], "node_port_range", flags.with_range({}, node_ports.allowed), APISERVER)
    with collecting(problems):
        if (volumes := option(options, "apiserver_volumes", pod_files.volumes)) is not None:
            _add(pods[APISERVER]["volumes"], "apiserver_volumes", _named(volumes), APISERVER)
    if wanted(pods[ETCD]["flags"]) and dig(configuration.tree, CLUSTER, "etcd", "external"):
        problems.append(f"{setting('etcd_args')} cannot reach an external etcd. Set its flags where it runs.")
    if options.get("encrypt_secrets") and encryption.FLAG in wanted(pods[APISERVER]["flags"]):
        switch, arguments = setting("encrypt_secrets"), setting("apiserver_args")
        problems.append(f"{switch} and the flag {encryption.FLAG} in {arguments} do the same job. Keep one.")
    listed = {each: wanted(pods[each]["flags"]) for each in components.ALL}
    problems += contradictions.problems(listed, configuration.tree)
    with collecting(problems):
        version = option(options, "kubernetes_version", versions.kubernetes) or configuration.get("kubernetes_version")
        if version:
            version_checks.check(version, listed, configuration.tree)
    refuse(problems)
    names = dict.fromkeys(configuration.get("cert_sans") or [], True)
    source = "cert_sans" if options.get("cert_sans") is not None else "config" if has_config else None
    files = option(options, "control_plane_files", pod_files.supplied)
    switches = list(map(options.get, _SWITCHES))
    return Intent(configuration, pods, {source: names} if source else {}, files, has_config, switches, node_ports)


def warnings(listed: Mapping[Component, Flags], tree: Json) -> list[str]:
    """All warnings about these flags and documents."""
    of_flags = [text for each, given in listed.items() for text in flag_rules.warnings(each, given)]
    version = dig(tree, CLUSTER, "kubernetesVersion")
    of_version = version_checks.warnings(version, tree) if version else []
    return [*of_flags, *kubelet_rules.warnings(tree), *contradictions.warnings(listed, tree), *of_version]


def node_port_request(options: Mapping[str, Any]) -> NodePortRequest:
    """Parse the options about node ports."""
    asked = NodePortRequest(
        option(options, "node_port_range", ports.node_ports),
        option(options, "node_port_reserved", ports.port_list),
        options.get("node_port_exempt") or (),
    )
    with about(setting("node_port_range")):
        placeholders.check_size(asked.allowed or ports.DEFAULT_RANGE, asked.reserved or [])
    return asked


def flags_for(component: Component) -> Callable[[object], Flags]:
    """A parser for that component's flags, which also refuses the harmful ones."""
    return lambda value: flag_rules.check(component, flags.normalise(value))


def implied(given: Mapping[Component, Flags], options: Mapping[str, Any]) -> Json:
    """The settings that flags stand for. One that `options` has too must agree."""
    found: Json = {}
    for component, listed in given.items():
        for name, alias in flag_rules.aliases(component).items():
            if name in listed:
                parse = INIT_FIELDS[alias][1] if alias in INIT_FIELDS else ports.node_ports
                with about(f"{setting(component.args_option)}: {name}"):
                    value = parse(listed[name][-1])
                if (other := found.get(alias) or option(options, alias, parse) or value) != value:
                    raise PortsideError(
                        f"{setting(alias)} is {other}, but the flag {name} is {value} in "
                        f"{setting(component.args_option)}. Keep one of them."
                    )
                found[alias] = value
    return found


def wanted(by_source: BySource) -> Json:
    """The entries of all options together."""
    return {name: value for entries in by_source.values() for name, value in entries.items()}


def update_claims(claims: Claims, by_source: BySource) -> tuple[set[str], Claims]:
    """The entries to remove, as the option that set them no longer has them, and the claims after that."""
    dropped = {name for name, source in claims.items() if source in by_source} - set(wanted(by_source))
    kept = {name: source for name, source in claims.items() if name not in dropped}
    return dropped, {**kept, **{name: source for source, entries in by_source.items() for name in entries}}


def _from_config(tree: Json, component: Component, has_config: bool) -> dict[str, BySource]:
    """What the ClusterConfiguration in `config` has for a component."""
    parsers: dict[str, tuple[str, Callable[[Any], Json]]] = {
        "flags": ("extraArgs", lambda entries: flags_for(component)(flags.from_extra_args(entries))),
        "volumes": ("extraVolumes", lambda entries: _named(pod_files.volumes(entries))),
        "envs": ("extraEnvs", _variables),
    }
    found: dict[str, BySource] = {}
    for kind, (key, parse) in parsers.items():
        with about(setting(".".join((CLUSTER, *component.section, key)))):
            found[kind] = {"config": parse(dig(tree, CLUSTER, *component.section, key) or [])} if has_config else {}
    return found


def _named(entries: object) -> Json:
    if not isinstance(entries, list):
        raise PortsideError("expected a list of entries, each with a name.")
    return {values.required(entry, "name", values.text): entry for entry in map(values.mapping, entries)}


def _variables(entries: object) -> Json:
    found = _named(entries)
    for name in (name for name in found if not isinstance(found[name].get("value", ""), (str, type(None)))):
        raise PortsideError(f"{name}: its value is not text. Put it in quotes.")
    return found


def _add(by_source: BySource, source: str, entries: Json, component: Component) -> None:
    """Record an option's entries, and refuse one to which another option gives another value."""
    for name, value in wanted(by_source).items():
        if entries.get(name, value) != value:
            place = ".".join((CLUSTER, *component.section))
            raise PortsideError(f"{setting(source)} and {setting(place)} give {name} different values. Keep one.")
    by_source[source] = entries
