"""A component's flags: the user's form, kubeadm's form and the command line."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Iterator
from typing import Any

from ..base import documents, masking, scalars, secret_rule, values
from ..base.errors import PortsideError, about, each, setting
from ..base.values import Json
from ..ports import ports
from ..releases.flag_table import FLAGS

Flags = dict[str, list[str]]

NODE_PORT_RANGE = "service-node-port-range"
# With a watch open, the server otherwise ignores SIGTERM until the kubelet kills it 30 s later.
DEFAULTS: Flags = {"shutdown-watch-termination-grace-period": ["2s"]}
# Lists of key=value, and lists of any kind, in which the components take a space for part of an item.
_KEYED = ("feature-gates", "runtime-config")
_LISTED = ("authorization-mode", "controllers", "tls-cipher-suites", "cipher-suites", "etcd-servers")


def normalise(value: object) -> Flags:
    """Parse a user's flags: a mapping, a command line, or a list as a manifest or kubeadm's extraArgs has it."""
    found: Flags = {}

    def add(pair: tuple[object, object, bool]) -> None:
        key, given, may_repeat = pair
        name = flag_name(key)
        if name in found and not may_repeat:
            raise PortsideError(f'"{name}" is given twice. Give one list of values for a repeated flag.')
        with about(name):
            listed = given if isinstance(given, list) and given else [given]
            parsed = [ports.port_range(given)] if name == NODE_PORT_RANGE else [_tidy(name, item) for item in listed]
            found.setdefault(name, []).extend(parsed)

    each(add, _pairs(value))
    return found


def flag_name(key: object) -> str:
    """Parse a flag's name, into lower case with hyphens and no leading dashes."""
    name = values.word(str(key)).lstrip("-").replace("_", "-")  # Kubernetes reads "_" as "-" too
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]*", name):
        raise PortsideError(
            f'"{masking.entry(key)}" is not a flag name. Write it in lower case, like audit-log-maxage: 14.'
        )
    return name


def command_words(written: str) -> list[Any] | None:
    """The flags of a text that is a command line or a list of flags, each as one word. None for any other text."""
    if written.startswith("["):
        return values.items(documents.parse(written, scalars.as_typed))
    line = values.without_bullets(written)
    if not values.word(line).lstrip("'\"").startswith("-"):
        return None
    if not re.search("['\"]", line):
        line = re.sub(r",\s*(?=--\w)", " ", line)
    try:
        words = shlex.split(re.sub(r"\\\r?\n", " ", line))
    except ValueError:
        raise PortsideError("a quote in it is not closed. Give a mapping, like audit-log-maxage: 14.") from None
    found: list[str] = []
    for word in words:
        if values.word(word).startswith("-"):
            found.append(word)
        elif not found or "=" in found[-1]:
            is_secret = found and masking.is_masked(masking.tree(found[-1]))
            raise PortsideError(
                f'"{masking.MASK if is_secret else word}" belongs to no flag. Put a value that has spaces in quotes.'
            )
        else:
            found[-1] += f"={word}"
    return found


def _pairs(value: object) -> Iterator[tuple[object, object, bool]]:
    """Each name and value, and whether that form repeats a flag by repeating its name."""
    listed = command_words(values.text(value)) if isinstance(value, str) else None
    if listed is None and not isinstance(value, list):
        listed = [values.mapping(value)]
    items = values.items(value if listed is None else listed)
    for item, following in zip(items, [*items[1:], "-"]):
        if isinstance(item, str):
            name, separator, given = re.findall(r"(?s)^([^=:\s]*)(=|: | |)(.*)", values.text(item))[0]
            is_split = not separator and isinstance(following, (str, int)) and not str(following).startswith("-")
            if is_split and not given and name.startswith("-") and secret_rule.is_secret_name(name):
                raise PortsideError(f"{name} has no value. Write {name}=VALUE, as one entry.")
            yield name if separator else name + given, values.text(given) if separator else True, True
        elif isinstance(value, list) and isinstance(item, dict) and set(item) == {"name", "value"}:
            yield item["name"], item["value"], True
        else:
            yield from ((key, given, isinstance(value, list)) for key, given in values.mapping(item).items())


def _tidy(name: str, item: object) -> str:
    """One value of that flag, as the component must get it."""
    if isinstance(item, dict) and name in _KEYED:
        item = ",".join(f"{key}={_tidy('', inner)}" for key, inner in item.items())
    if isinstance(item, bool) and {known[name] for known in FLAGS.values() if name in known} == {"text"}:
        raise PortsideError("it takes text, and YAML reads yes, no, on and off as true or false. Put it in quotes.")
    written = _value(item)
    if "\0" in written:
        raise PortsideError("it has a NUL character, which no command line can hold. Remove it.")
    if name in _LISTED or name.endswith("-admission-plugins"):
        return ",".join(values.words(written))
    # Only text of these kinds is sure to mean nothing by a space at its end.
    bare = written.strip()
    if bare in ("True", "False"):
        return bare.lower()
    return bare if re.fullmatch(r"true|false|[0-9][0-9a-z.]*|(/|https?://)\S*", bare) else written


def with_range(flags: Flags, node_port_range: str | None) -> Flags:
    """The flags with service-node-port-range set to enclose node_port_range. A flag that differs is refused."""
    if node_port_range is None:
        return flags
    if flags.get(NODE_PORT_RANGE, [node_port_range]) != [node_port_range]:
        raise PortsideError(
            f"{setting('node_port_range')} is {node_port_range}, but the flag {NODE_PORT_RANGE} is "
            f"{flags[NODE_PORT_RANGE][0]}. Keep one of them."
        )
    return {**flags, NODE_PORT_RANGE: [ports.enclosing(node_port_range)]}


def to_extra_args(flags: Flags) -> list[Json]:
    """The flags as kubeadm's list of {name, value}."""
    return [{"name": name, "value": escape(value)} for name, given in flags.items() for value in given]


def from_extra_args(extra_args: object) -> Flags:
    """The flags in kubeadm's list of {name, value}."""
    entries = extra_args or []
    if not isinstance(entries, list) or not all(isinstance(e, dict) and set(e) == {"name", "value"} for e in entries):
        raise PortsideError("extraArgs must be a list, written like [{name: audit-log-maxage, value: '14'}].")
    return _collect((entry["name"], unescape(_value(entry["value"]))) for entry in entries)


def from_command(command: Iterable[str]) -> Flags:
    """The flags of a command line. A word that is not a flag is the value of the flag before it."""
    return _collect((name, value) for name, value, _ in _split(command))


def from_environment_file(text: str) -> Flags:
    """The flags in a variable such as KUBELET_EXTRA_ARGS."""
    return from_command(re.findall(r'--[^\s"]+', text))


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
    """A value as it must stand in a pod's command, where the kubelet collapses "$$" and expands "$(NAME)"."""
    return value.replace("$", "$$") if re.search(r"\$[$(]", value) else value


def _split(command: Iterable[str]) -> list[tuple[str, str, list[str]]]:
    """Each flag's name, its value and the words that it was written in."""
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
