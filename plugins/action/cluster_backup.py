# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

import os
import tempfile
import time
from pathlib import Path

from ansible.plugins.action import ActionBase

from ..module_utils._host import backup_file, files
from ..module_utils._model.errors import PortsideError
from ..module_utils._model.values import Json
from ..plugin_utils import local_files
from ..plugin_utils.transfer import TransferAction


class ActionModule(TransferAction):
    def act(self, task_vars: Json, remote: str) -> Json:
        written = ActionBase.validate_argument_spec(self, {"dest": {"type": "path", "required": True}})[1]["dest"]
        path = Path(written).absolute()
        if written.endswith("/") or path.is_dir():
            path /= f"backup-{_stamp(time.time())}.tar.gz"
        local_files.check_folder(path.parent)
        if path.exists() and path.stat().st_size and not backup_file.is_one(path):
            raise PortsideError(f"{path} exists, and is no backup. Choose another path.")
        result = dict(self._execute_module(module_args={"dest": remote}, task_vars=task_vars))
        if not result.get("failed") and not self._task.check_mode:
            self._fetch(remote, path)
        return {**result, "path": str(path)}

    def _fetch(self, remote: str, path: Path) -> None:
        if not path.parent.exists():
            path.parent.mkdir(mode=0o700, parents=True)
            files.write(path.parent / ".gitignore", "*\n")
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".portside-") as folder:
            fetched = Path(folder, path.name)
            self._connection.fetch_file(remote, str(fetched))
            fetched.chmod(0o600)
            backup_file.verify(fetched)
            if path.exists() and path.stat().st_size:
                path.rename(path.with_name(f"{path.name}.{_stamp(path.stat().st_mtime)}"))
            os.replace(fetched, path)


def _stamp(when: float) -> str:
    return time.strftime("%Y%m%dT%H%M%SZ", time.gmtime(when))
