"""The inventory of a cluster's nodes, for a user who has named only one control plane."""

from __future__ import annotations

import json
import shlex
from pathlib import Path

from ...module_utils._model.base import addresses, masking
from ...module_utils._model.base.values import Json
from ...module_utils._model.health.facts import NodeFacts
from ..inventory.layout import CONTROL_PLANE, WORKERS

# How Ansible reaches the other nodes too. Only this run is told the passwords.
WRITTEN = (
    *("ansible_user", "ansible_ssh_user", "ansible_port", "ansible_ssh_port"),
    *("ansible_private_key_file", "ansible_ssh_private_key_file", "ansible_ssh_common_args", "ansible_ssh_extra_args"),
    *("ansible_become_method", "ansible_become_exe", "ansible_python_interpreter"),
)
PASSWORDS = (
    "ansible_password",
    "ansible_ssh_pass",
    "ansible_ssh_password",
    "ansible_become_password",
    "ansible_become_pass",
)


def path_beside(output: Path) -> Path:
    """It is INI, which Ansible does not read as variables if the two lie in group_vars."""
    return output.with_name(f"{output.stem}-inventory.ini")


def other_hosts(host: str, own: NodeFacts) -> list[Json]:
    """The arguments of add_host for each other node of this control plane's cluster."""
    return [
        {
            "name": addresses.dns_name(node["name"]),
            "groups": CONTROL_PLANE if node["is_control_plane"] else WORKERS,
            "ansible_host": addresses.host([*node["internal_addresses"], node["name"]][0]),
        }
        for node in own["nodes"]
        if node["name"] not in (own["name"], host)
    ]


def text(host: str, own: NodeFacts, connection: Json) -> str:
    """The two groups. `connection` has the given host's variables of WRITTEN, and its ansible_host."""
    given = {"name": host, "groups": CONTROL_PLANE, "ansible_host": connection.get("ansible_host", host)}
    lines = []
    for group in (CONTROL_PLANE, WORKERS):
        hosts = [each for each in (given, *other_hosts(host, own)) if each["groups"] == group]
        lines += [f"[{group}]", *(f"{e['name']} ansible_host={shlex.quote(str(e['ansible_host']))}" for e in hosts), ""]
    shared = {name: connection[name] for name in WRITTEN if name in connection}
    kept = [f"{name}={json.dumps(value)}" for name, value in shared.items() if masking.tree(value) == value]
    return "\n".join([*lines, "[all:vars]", *kept, ""])
