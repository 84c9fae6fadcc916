"""The variables file, which serves in group_vars and with -e alike."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import yaml

from ...module_utils._model.base import masking, scalars
from ...module_utils._model.base.errors import PREFIX
from ...module_utils._model.base.values import Json
from ..inventory.settings import SETTINGS
from . import references
from .node_settings import OF_ONE_NODE
from .references import Secret, Vault

# No host can have the name of this group.
_OTHERS = "all"
_TEMPLATE = re.compile(r"\{[{%#]")


class _Expression(str):
    """A template of ours, unlike any text that was read."""


def text(cluster: Json, hosts: Mapping[str, Json], vault: Vault) -> str:
    """The settings that differ from the defaults. A host's own stand in a mapping, as -e knows no hosts."""
    first = next(iter(hosts))
    parts = []
    for name, setting in SETTINGS.items():
        if name in cluster:
            value = _written(name, cluster[name], f"the cluster, as {first} has it")
            parts.append({} if value is None else {PREFIX + name: value})
        elif name in hosts[first] and setting.per_host:
            parts.append(_by_host(name, {host: _written(name, own[name], host) for host, own in hosts.items()}))
    return "".join(_dump(part, vault) for part in parts if part)


def _written(name: str, value: Any, place: str) -> Any:
    """The value with its secrets marked, or None if it is the default."""
    setting = SETTINGS[name]
    if value == setting.default or (not isinstance(value, (Secret, bool)) and setting.is_unset(value)):
        return None
    # A file with a secret is not among them.
    may_be_secret = setting.mask is masking.tree and name != "control_plane_files"
    return references.marked(value, name, f"{PREFIX}{name} of {place}") if may_be_secret else value


def _by_host(name: str, given: Json) -> Json:
    listed = list(given.values())
    distinct = [each for place, each in enumerate(listed) if name not in OF_ONE_NODE and each not in listed[:place]]
    usual = max(distinct, key=listed.count, default=None)
    own = {host: value for host, value in given.items() if value != usual}
    if not own:
        return {} if usual is None else {PREFIX + name: usual}
    mapping = f"adopted_{name}"
    others = "" if usual is None else f", {mapping}.{_OTHERS}"
    return {
        PREFIX + name: _Expression(f"{{{{ {mapping}.get(inventory_hostname{others}) }}}}"),
        mapping: {**({} if usual is None else {_OTHERS: usual}), **own},
    }


def _dump(variables: Json, vault: Vault) -> str:
    class Dumper(yaml.SafeDumper):
        def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
            super().increase_indent(flow, indentless=False)

        def ignore_aliases(self, data: object) -> bool:
            return True

    def quoted(dumper: Dumper, value: str) -> yaml.Node:
        return dumper.represent_scalar("tag:yaml.org,2002:str", value, '"')

    def plain(dumper: Dumper, value: str) -> yaml.Node:
        tag = "!unsafe" if _TEMPLATE.search(value) else "tag:yaml.org,2002:str"
        style = "|" if "\n" in value else None if scalars.as_kubectl(value) == value else '"'
        return dumper.represent_scalar(tag, value, style)

    Dumper.add_representer(str, plain)
    Dumper.add_representer(_Expression, quoted)
    Dumper.add_representer(Secret, lambda dumper, secret: quoted(dumper, f"{{{{ {vault.variable(secret)} }}}}"))
    return yaml.dump(variables, Dumper=Dumper, sort_keys=False, width=2**20, allow_unicode=True)
