"""A control plane for Ansible's own ssh connection, which is only a folder. Transfers are real, and no module runs."""

import json
from pathlib import Path

from ansible_collections.portside.k8s.plugins.module_utils._host.lifecycle import backup_file
from tests.lab.shell import write

# The command is the last argument. The host's file `login` is its login script.
_SSH = """#!/bin/sh
for command; do :; done
. "${0%/*}/login"
exec sh -c "$command"
"""
_SFTP = """#!/bin/sh
read -r _ paths
eval "cp $paths"
"""
# In place of a module, it keeps the archive that was sent as `received`, or hands out `archive`.
_PYTHON = """#!/bin/sh
cd "${0%/*}" && cat >/dev/null
for task in tmp/*/; do mv "$task/backup.tar.gz" received 2>/dev/null || ln archive "$task/backup.tar.gz"; done
cat result
"""
DESCRIPTION = {
    **dict.fromkeys(("kubernetes_version", "pod_cidr", "service_cidr", "cluster_domain", "ca_cert_hash"), "x"),
    "cluster_name": "kubernetes",
    "control_plane_endpoint": "api.example.com:6443",
    "nodes": [],
    "created": 1000,
}


def write_archive(path: Path, snapshot: Path, etcd_ca: str = "ours", **description: object) -> None:
    write(key := snapshot.with_name("key"), etcd_ca)
    held = {f"/etc/kubernetes/pki/{name}": key for name in ("ca.crt", "sa.key", "etcd/ca.crt")}
    backup_file.write(path, {**DESCRIPTION, **description}, snapshot, held)


def make(folder: Path) -> Path:
    """Make a host of a folder that has an `archive`. Returns its inventory."""
    for name, text in {"ssh": _SSH, "sftp": _SFTP, "python": _PYTHON, "login": ""}.items():
        write(folder / name, text, 0o755)
    origin = backup_file.origin(backup_file.described(folder / "archive"))
    write(folder / "result", json.dumps({"changed": True, "origin": origin}))
    variables = {
        "ansible_ssh_executable": f"{folder}/ssh",
        "ansible_sftp_executable": f"{folder}/sftp",
        "ansible_ssh_transfer_method": "sftp",
        "ansible_python_interpreter": f"{folder}/python",
        "ansible_remote_tmp": f"{folder}/tmp",
        "ansible_pipelining": True,
    }
    write(folder / "hosts.yml", json.dumps({"control_plane": {"hosts": {"cp1": variables}}}))
    return folder / "hosts.yml"


def write_play(path: Path, *tasks: object) -> Path:
    write(path, json.dumps([{"hosts": "cp1", "gather_facts": False, "tasks": tasks}], indent=1))
    return path


def unpack(src: Path, **options: object) -> dict[str, object]:
    given = {"stage": "unpack", "src": str(src), "kubernetes_version": "1.34.3", **options}
    return {"portside.k8s.cluster_restore": given}
