"""AWX and Automation Controller, which delete a job's folder when the job ends."""

from __future__ import annotations

import os
from pathlib import Path

from ...module_utils._model.base.values import Json

_JOB_FOLDER = "AWX_PRIVATE_DATA_DIR"
# Where a job's container has that folder. The variable names its path outside.
_MOUNTED_AT = "/runner"


def is_job(variables: Json) -> bool:
    """Whether this run is an AWX job.

    AWX_ISOLATED_DATA_DIR is no sign: ansible-runner sets it for ansible-navigator too, which keeps the project.
    """
    return bool(os.environ.get(_JOB_FOLDER)) or "awx_job_id" in variables or "tower_job_id" in variables


def deletes(path: Path, variables: Json) -> bool:
    """Whether AWX deletes this path when the job ends."""
    folders = (Path(folder).resolve() for folder in (os.environ.get(_JOB_FOLDER), _MOUNTED_AT) if folder)
    return is_job(variables) and any(map(path.resolve().is_relative_to, folders))
