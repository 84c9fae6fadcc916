"""Check the inventory's files, groups and variable names for mistakes that make Ansible leave something out."""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

import yaml
from ansible.module_utils.common.yaml import SafeLoader  # type: ignore[attr-defined]

from ...module_utils._host.system.files import head
from ...module_utils._model.base import documents, limits
from ...module_utils._model.base.errors import PREFIX, PortsideError, suggestion
from .problems import Problems, first_few
from .settings import SETTINGS

CONTROL_PLANE, WORKERS = "control_plane", "workers"
Groups = Mapping[str, list[str]]
# What kubespray, k3s and tutorials call them.
_OTHER_NAMES = {
    CONTROL_PLANE: r"(kube|k8s)?(master|controlplane|controller|server|cp)s?",
    WORKERS: r"(kube|k8s)?(worker|node|agent|minion)s?(nodes?)?",
}
# Other installers read these, so they tend to be pasted along.
_UNPREFIXED = ("http_proxy", "https_proxy", "no_proxy", "kubernetes_version", "pod_cidr", "service_cidr")
# A dynamic inventory's configuration sets variables under this key.
_COMPOSED = "compose"
_YAML = (".yml", ".yaml", ".json")


def nodes(groups: Groups) -> list[str]:
    """The control planes, then the workers."""
    return list(dict.fromkeys([*groups.get(CONTROL_PLANE, []), *groups.get(WORKERS, [])]))


def unparsed(given: list[str], parsed: list[str], with_hosts: set[str | None], groups: Groups) -> list[str]:
    """The inventory sources that Ansible could not read to their end.

    Ansible only warns, and keeps the part of a file that came before the mistake. A folder may hold other files, so
    those count only if they are in `with_hosts`.
    """
    files = [path for path in given if os.path.isfile(path) and os.path.getsize(path)]
    if not groups.get(CONTROL_PLANE):
        files += [path for path in given if not os.path.exists(path) and path != "/etc/ansible/hosts"]
    return sorted({*files, *filter(None, with_hosts)} - set(parsed))


def check_sources(paths: Iterable[str], problems: Problems) -> None:
    """Add a problem for each source that Ansible could not read, with the likely cause."""
    for path in map(Path, paths):
        cause = "Correct the line that its warning above names."
        try:
            content = head(path, limits.MAX_BYTES)
            if (text := documents.decode(content)).encode() != content and path.suffix not in _YAML:
                cause = "It starts with a byte order mark. Save it as UTF-8 without BOM."
            elif path.suffix.lower() in _YAML and path.suffix not in _YAML:
                cause = f"Give it the extension {path.suffix.lower()}, in lower case."
            else:
                cause += documents.unseen_causes(text)
        except PortsideError as error:
            cause = f"It cannot be decoded: {error}"
        except OSError as error:
            cause = f"{error.strerror}. Correct the path after -i."
        problems.add(f"Ansible could not read the inventory {path}. {cause}")


def check_indentation(paths: Iterable[str], problems: Problems) -> None:
    """Refuse a host or a variable that stands directly under its group in YAML, where Ansible skips it."""

    seen: set[yaml.Node] = set()

    def entries(node: yaml.Node | None) -> list[tuple[str, yaml.Node]]:
        # An alias may lead back to a node, any number of times.
        if not isinstance(node, yaml.MappingNode) or node in seen:
            return []
        seen.add(node)
        return [(str(key.value), inner) for key, inner in node.value]

    for path in paths:
        with suppress(OSError, yaml.YAMLError), open(path, "rb") as file:
            waiting = entries(yaml.compose(file, SafeLoader)) if path.endswith(_YAML) else []
            while waiting:
                group, body = waiting.pop()
                for key, inner in entries(body):
                    if key == "children":
                        waiting += entries(inner)
                    elif key not in ("hosts", "vars", "<<") and (
                        group in (CONTROL_PLANE, WORKERS) or (key.startswith(PREFIX) and group != _COMPOSED)
                    ):
                        problems.add(
                            f"{path}: {key} stands directly under {group}, where Ansible skips it. "
                            "Put a host under hosts: and a variable under vars:."
                        )


def check_extra_variables(names: list[str], problems: Problems) -> None:
    """Refuse an -e NAME=VALUE that Ansible has cut at a space. It keeps the rest under names of its own."""
    has_rest = any(name == "_raw_params" or name.startswith("-") for name in names)
    if has_rest and (given := [name for name in names if name.startswith(PREFIX)]):
        problems.add(
            f"-e: Ansible has cut a value at a space, perhaps that of {first_few(given)}. "
            "Quote it twice, as in -e \"NAME='a, b'\"."
        )


def check_groups(groups: Groups, problems: Problems) -> None:
    """Check the groups control_plane and workers, and look for hosts that were meant to be in them."""
    planes, members = groups.get(CONTROL_PLANE, []), set(nodes(groups))
    if not planes:
        has = ", ".join(sorted(set(groups) - {"all", "ungrouped"})) or "none; is -i missing?"
        problems.add(f"The group {CONTROL_PLANE} is missing or empty. Put a host in it. The inventory's groups: {has}")
    elif len(planes) % 2 == 0:
        problems.warn(
            f"The group {CONTROL_PLANE} has an even number of hosts, {len(planes)}. etcd needs a majority for its "
            f"quorum, so they survive no more failures than {len(planes) - 1} would. Use an odd number."
        )
    for host in sorted(set(planes) & set(groups.get(WORKERS, []))):
        problems.add(
            f"it is in both {CONTROL_PLANE} and {WORKERS}. Keep it in one; "
            "a cluster with no workers runs workloads on its control planes.",
            host,
        )
    for group, hosts in groups.items():
        outside = [host for host in hosts if host not in members]
        if outside and (meant := _meant_group(group)):
            is_sure = not planes or (meant not in groups and suggestion(group, [meant]))
            report = problems.add if is_sure else problems.warn
            report(f"The group {group} is not used, so {first_few(outside)} will not join. Did you mean {meant}?")
    for host in groups.get("all", []):
        if host.startswith(PREFIX) and ("=" in host or host.removeprefix(PREFIX) in SETTINGS):
            name = host.partition("=")[0]
            problems.add(f"{name} is read as a host. Put it under [all:vars], or under vars: in YAML.")
        elif host.startswith("\ufeff"):
            problems.add(
                "The inventory has a byte order mark, which Ansible reads as part of a host's name. "
                "Save it as UTF-8 without BOM."
            )
    if unlisted := [host for host in groups.get("ungrouped", []) if not host.startswith((PREFIX, "localhost", "127."))]:
        problems.warn(
            f"{first_few(unlisted)}: in neither {CONTROL_PLANE} nor {WORKERS}, and so no part of the cluster."
        )


def check_names(variables: Collection[str], host: str, problems: Problems) -> None:
    """Report variables that were meant as settings, but lack the exact prefix."""
    for variable in filter(_meant_setting, map(str, variables)):
        if (meant := f"{PREFIX}{_meant_setting(variable)}") not in variables:
            report = problems.warn if variable.lower() in _UNPREFIXED else problems.add
            report(f"{ascii(variable)[1:-1]} is no setting, and would be ignored. Did you mean {meant}?", host)


def _meant_group(group: str) -> str | None:
    bare = re.sub("[^a-z]", "", group.lower())
    for name, others in _OTHER_NAMES.items():
        if re.fullmatch(others, bare) or suggestion(group, [name]):
            return name
    return None


@cache
def _meant_setting(variable: str) -> str | None:
    if variable.lower() in _UNPREFIXED:
        return variable.lower()
    head, _, rest = re.sub(r"[-.]", "_", variable.lower()).partition("_")
    rest = rest.removeprefix("k8s_").lstrip("_")
    is_near = rest in SETTINGS and difflib.get_close_matches(head, [PREFIX[:-1]], cutoff=0.85)
    return rest if is_near and not variable.startswith(PREFIX) else None
