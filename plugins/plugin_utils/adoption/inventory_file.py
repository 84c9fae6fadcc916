"""The inventory of a cluster's nodes, for a user who has named only one control plane."""

from __future__ import annotations

import json
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...module_utils._model.base import addresses, masking
from ...module_utils._model.base.values import Json
from ...module_utils._model.health.facts import NodeFacts
from ..inventory.layout import CONTROL_PLANE, WORKERS
from ..inventory.reading.as_typed import plain

# The variables with which Ansible reaches the other nodes too, each with the other spellings, which win over it.
_LOGIN = {
    "ansible_user": ["ansible_ssh_user"],
    "ansible_port": ["ansible_ssh_port"],
    "ansible_password": ["ansible_ssh_pass", "ansible_ssh_password"],
    "ansible_private_key_file": ["ansible_ssh_private_key_file"],
    "ansible_ssh_common_args": [],
    "ansible_ssh_extra_args": [],
    "ansible_become_method": [],
    "ansible_become_exe": [],
    "ansible_become_password": ["ansible_become_pass"],
}


def login(variables: Mapping[str, Any]) -> Json:
    """How Ansible logs in to a host, by its variables."""
    return {name: plain(variables[each]) for name in _LOGIN for each in (name, *_LOGIN[name]) if each in variables}


def path_beside(output: Path) -> Path:
    """It is INI, which Ansible does not read as variables if the two lie in group_vars."""
    return output.with_name(f"{output.stem}-inventory.ini")


def other_hosts(host: str, own: NodeFacts) -> list[Json]:
    """The name, the group and the address of each other node of this control plane's cluster."""
    return [
        {
            "name": addresses.dns_name(node["name"]),
            "group": CONTROL_PLANE if node["is_control_plane"] else WORKERS,
            "address": addresses.host([*node["internal_addresses"], node["name"]][0]),
        }
        for node in own["nodes"]
        if node["name"] not in (own["name"], host)
    ]


def text(host: str, own: NodeFacts, variables: Mapping[str, Any]) -> str:
    """The two groups, and this host's way of logging in for all, but for its passwords."""
    address = plain(variables.get("ansible_ssh_host") or variables.get("ansible_host") or host)
    hosts = [{"name": host, "group": CONTROL_PLANE, "address": address}, *other_hosts(host, own)]
    lines = []
    for group in (CONTROL_PLANE, WORKERS):
        listed = (each for each in hosts if each["group"] == group)
        lines += [f"[{group}]", *(f"{each['name']} ansible_host={shlex.quote(each['address'])}" for each in listed), ""]
    shared = {
        name: value
        for name, value in login(variables).items()
        if not name.endswith("password") and not masking.is_masked(masking.tree(value))
    }
    return "\n".join([*lines, "[all:vars]", *(f"{name}={json.dumps(value)}" for name, value in shared.items()), ""])
