# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

import os
import tempfile
from pathlib import Path

from ansible.plugins.action import ActionBase

from ..module_utils._host.lifecycle import backup_file
from ..module_utils._host.system import files
from ..module_utils._model.base.values import Json, dig
from ..plugin_utils.artifacts import backups, gitignore, owner
from ..plugin_utils.inventory import local_files
from ..plugin_utils.runner.controller import InventoryAction
from ..plugin_utils.runner.transfer import TransferAction


class ActionModule(TransferAction, InventoryAction):
    def act(self, task_vars: Json, remote: str) -> Json:
        written = ActionBase.validate_argument_spec(self, {"dest": {"type": "path", "required": True}})[1]["dest"]
        path, patterns = backups.destination(written, task_vars)
        result = dict(self._execute_module(module_args={"dest": remote}, task_vars=task_vars))
        if not result.get("failed") and not self._task.check_mode:
            artifacts = dig(task_vars.get("k8s_plan", {}), "cluster", "artifacts_dir")
            if artifacts and path.is_relative_to(artifacts):
                owner.write(Path(artifacts), self.read_owner(task_vars))
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            gitignore.add(path.parent, patterns)
            self._fetch(remote, path)
        return {**result, "path": str(path)}

    def _fetch(self, remote: str, path: Path) -> None:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".portside-") as folder:
            files.write(Path(folder, gitignore.NAME), "*\n")  # a run that is killed leaves this folder
            fetched = Path(folder, path.name)
            self._connection.fetch_file(remote, str(fetched))
            fetched.chmod(0o600)
            backup_file.verify(fetched)
            if path.exists() and path.stat().st_size:
                local_files.set_aside(path)
            os.replace(fetched, path)
