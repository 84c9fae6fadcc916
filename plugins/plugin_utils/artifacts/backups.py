"""Where a backup goes on the controller, and whether it can."""

from __future__ import annotations

import os
import time
from pathlib import Path

from ansible.module_utils.common.validation import check_type_path

from ...module_utils._host.lifecycle import backup_file
from ...module_utils._model.base.errors import PortsideError
from ...module_utils._model.base.values import Json
from ..inventory import local_files
from . import awx, gitignore


def destination(written: str, variables: Json) -> tuple[Path, list[str]]:
    """The archive's path, and the lines of .gitignore for it and its earlier copies."""
    path = Path(check_type_path(written)).absolute()
    line = gitignore.pattern(path.name)
    if written.endswith("/") or os.path.isdir(path):
        path /= f"backup-{local_files.stamp(time.time())}.tar.gz"
        line = f"/backup-{gitignore.STAMP}.tar.gz"
    patterns = [line, f"{line}.{gitignore.STAMP}"]
    if awx.deletes(path, variables):
        raise PortsideError(would_vanish(path.parent))
    local_files.check_writable(path.parent)
    if local_files.is_taken(path, backup_file.is_one):
        raise PortsideError(f"{path} exists, and is no backup. Choose another path.")
    gitignore.check(path, patterns)
    return path, patterns


def would_vanish(folder: Path) -> str:
    return (
        f"AWX deletes {folder} when the job ends, and the backup with it. "
        "Give an absolute path on a volume that outlasts the job."
    )
