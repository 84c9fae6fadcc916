"""A component's flags: the user's form, kubeadm's form and the command line."""

from __future__ import annotations

import re
from collections.abc import Iterable

from . import ports, values
from .errors import PortsideError, about
from .values import Json

Flags = dict[str, list[str]]

NODE_PORT_RANGE = "service-node-port-range"
# With a watch open, the server otherwise ignores SIGTERM until the kubelet kills it 30 s later.
DEFAULTS: Flags = {"shutdown-watch-termination-grace-period": ["2s"]}


def normalise(value: object) -> Flags:
    found: Flags = {}
    for key, given in values.mapping(value).items():
        name = flag_name(key)
        if name in found:
            raise PortsideError(f'"{name}" is given twice. Give one list of values for a repeated flag.')
        with about(name):
            found[name] = [_value(item) for item in (given if isinstance(given, list) and given else [given])]
            if name == NODE_PORT_RANGE:
                found[name] = [ports.port_range(given)]
    return found


def flag_name(key: object) -> str:
    name = str(key).strip().lstrip("-").replace("_", "-")  # Kubernetes reads "_" as "-" too
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]*", name):
        raise PortsideError(f'"{key}" is not a flag name. Write it like audit-log-maxage: 14.')
    return name


def with_range(flags: Flags, node_port_range: str | None) -> Flags:
    if node_port_range is None:
        return flags
    if flags.get(NODE_PORT_RANGE, [node_port_range]) != [node_port_range]:
        raise PortsideError(
            f"node_port_range is {node_port_range}, but the flag {NODE_PORT_RANGE} is {flags[NODE_PORT_RANGE][0]}. "
            "Keep one of them."
        )
    return {**flags, NODE_PORT_RANGE: [ports.enclosing(node_port_range)]}


def to_extra_args(flags: Flags) -> list[Json]:
    return [{"name": name, "value": escape(value)} for name, given in flags.items() for value in given]


def from_extra_args(extra_args: object) -> Flags:
    entries = extra_args or []
    if not isinstance(entries, list) or not all(isinstance(e, dict) and set(e) == {"name", "value"} for e in entries):
        raise PortsideError("extraArgs must be a list, written like [{name: audit-log-maxage, value: '14'}].")
    return _collect((entry["name"], unescape(_value(entry["value"]))) for entry in entries)


def from_command(command: Iterable[str]) -> Flags:
    """The flags of a command line. A word that is not a flag is the value of the flag before it."""
    return _collect((name, value) for name, value, _ in _split(command))


def in_command(command: list[str], wanted: Flags) -> list[str]:
    """A pod's command with exactly the wanted flags. Flags that stay keep their place and spelling."""
    current = from_command(map(unescape, command))
    kept = [word for name, _, words in _split(command) if wanted.get(name) == current[name] for word in words]
    added = {name: given for name, given in wanted.items() if current.get(name) != given}
    return [command[0], *kept, *("--{name}={value}".format(**entry) for entry in to_extra_args(added))]


def unescape(word: str) -> str:
    """What the process gets for a word of a pod's command."""
    return word.replace("$$", "$")


def escape(value: str) -> str:
    """The kubelet would collapse "$$" and expand "$(NAME)"."""
    return value.replace("$", "$$") if re.search(r"\$[$(]", value) else value


def _split(command: Iterable[str]) -> list[tuple[str, str, list[str]]]:
    found: list[tuple[str, str, list[str]]] = []
    for word in command:
        if word.startswith("-"):
            name, equals, value = word.lstrip("-").partition("=")
            found.append((name, value if equals else "true", [word]))
        elif found:
            found[-1] = (found[-1][0], word, [*found[-1][2], word])
    return found


def _collect(pairs: Iterable[tuple[str, str]]) -> Flags:
    found: Flags = {}
    for name, value in pairs:
        found.setdefault(name, []).append(value)
    return found


def _value(item: object) -> str:
    if isinstance(item, bool):
        return str(item).lower()
    if not isinstance(item, (str, int, float)):
        raise PortsideError('expected a value, or a list of values for a repeated flag. Write "" for an empty one.')
    return str(item).rstrip("\r\n")
