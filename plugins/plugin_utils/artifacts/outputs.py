"""Check that a run can write its files on the controller, before it changes a host."""

from __future__ import annotations

import os
import time
from collections.abc import Collection
from pathlib import Path

from ansible.module_utils.common.validation import check_type_path

from ...module_utils._host.lifecycle import backup_file
from ...module_utils._model.base.errors import PREFIX, PortsideError
from ...module_utils._model.base.values import Json, dig
from ..backup import age
from ..inventory import local_files
from ..inventory.inventory import Inventory
from ..support import bundle
from . import artifact_files, awx, gitignore, owner

KINDS = ["artifacts", "backup", "upgrade", "restore", "reset", "bundle"]
_OF_ROLE = {
    **dict.fromkeys(("control_plane", "verify", "certificates", "removal"), "artifacts"),
    **{role: role for role in ("backup", "upgrade", "restore")},
}
_ARTIFACTS_DIR = f"{PREFIX}artifacts_dir"


def kinds_of_play(variables: Json) -> set[str]:
    """The kinds of output that the roles of this play write."""
    names = {*variables.get("ansible_play_role_names", []), *variables.get("ansible_parent_role_names", [])}
    return {kind for role, kind in _OF_ROLE.items() if f"portside.k8s.{role}" in names}


def check(inventory: Inventory, kinds: Collection[str], variables: Json) -> None:
    """Add a problem to the inventory's for each of these kinds of output that could not be written or kept."""
    cluster, problems = inventory.cluster, inventory.problems
    folder = Path(cluster["artifacts_dir"])
    if {"artifacts", "upgrade", "restore"} & {*kinds}:
        with problems.catching(f"{_ARTIFACTS_DIR}: "):
            local_files.check_writable(folder)
            gitignore.check(folder / artifact_files.KUBECONFIG, [*artifact_files.PATTERNS, *owner.PATTERNS])
        if awx.deletes(folder, variables):
            problems.warn(f"AWX deletes {folder} when the job ends. To keep admin.conf, set {_ARTIFACTS_DIR}.")
    is_whole = {*inventory.control_planes} <= {*variables["ansible_play_hosts_all"]}
    if "reset" in kinds and is_whole and os.path.exists(folder):
        with problems.catching(f"{_ARTIFACTS_DIR}: "):
            local_files.check_writable(folder)
    has_etcd = not dig(cluster["cluster_config"], "etcd", "external")
    if "backup" in kinds or ("upgrade" in kinds and has_etcd):
        _check_backup(inventory, cluster["snapshot"], f"{PREFIX}snapshot or {_ARTIFACTS_DIR}", variables)
    if "restore" in kinds:
        _check_backup(inventory, None, f"{_ARTIFACTS_DIR}, for the backup that a restore takes first", variables)
    if "bundle" in kinds:
        with problems.catching(f"{PREFIX}support_bundle or {_ARTIFACTS_DIR}: "):
            path = bundle.destination(folder, cluster["support_bundle"])[0]
            if awx.deletes(path, variables):
                problems.warn(f"AWX deletes {path.parent} when the job ends. Set {PREFIX}support_bundle to keep it.")


def _check_backup(inventory: Inventory, chosen: str | None, subject: str, variables: Json) -> None:
    problems, folder = inventory.problems, Path(inventory.cluster["artifacts_dir"], artifact_files.BACKUPS)
    recipients = inventory.cluster["backup_recipients"]
    with problems.catching():
        age.check_recipients(recipients)
    if awx.is_job(variables) and not chosen and "artifacts_dir" not in inventory.given:
        problems.add(f"{subject}: {_lost_with_job(folder)}")
        return
    with problems.catching(f"{PREFIX}snapshot: " if chosen else f"{subject}: "):
        path = backup_destination(chosen or f"{folder}/", variables, bool(recipients))[0]
        if awx.is_job(variables) and local_files.nearest(path).stat().st_dev == os.stat("/").st_dev:
            problems.warn(
                f"{path.parent} is on no mounted volume. If AWX runs this in a container, it is lost with it."
            )


def backup_destination(written: str, variables: Json, is_encrypted: bool) -> tuple[Path, list[str]]:
    """The path of a new backup, and the lines of .gitignore for it and its earlier copies.

    Raises if it cannot be written there.
    """
    path = Path(check_type_path(written)).absolute()
    lines = [gitignore.pattern(path.name)]
    if written.endswith("/") or os.path.isdir(path):
        path /= f"backup-{local_files.stamp(time.time())}.tar.gz{age.SUFFIX if is_encrypted else ''}"
        lines = [f"/backup-{gitignore.STAMP}.tar.gz{suffix}" for suffix in ("", age.SUFFIX)]
    patterns = [each for line in lines for each in (line, f"{line}.{gitignore.STAMP}")]
    if awx.deletes(path, variables):
        raise PortsideError(_lost_with_job(path.parent))
    local_files.check_writable(path.parent)
    if local_files.is_taken(path, lambda found: age.is_encrypted(found) or backup_file.is_backup(found)):
        raise PortsideError(f"{path} exists, and is no backup. Choose another path.")
    gitignore.check(path, patterns)
    return path, patterns


def _lost_with_job(folder: Path) -> str:
    return (
        f"AWX deletes {folder} when the job ends, and the backup with it. "
        "Give an absolute path on a volume that outlasts the job."
    )
