# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

import os
import tempfile
from pathlib import Path

from ..module_utils._host.lifecycle import backup_file
from ..module_utils._host.system import files
from ..module_utils._model.base.values import Json, dig
from ..plugin_utils.artifacts import gitignore, outputs, owner
from ..plugin_utils.inventory import loading, local_files
from ..plugin_utils.steps.node_action import NodeAction


class ActionModule(NodeAction):
    _supports_async = False

    def act(self) -> Json:
        dest = self.options({"dest": {"type": "path", "required": True}})["dest"]
        path, patterns = outputs.backup_destination(dest, self.variables)
        # The archive is too large and too secret for a module's result.
        with self.remote_file("backup.tar.gz") as remote:
            result = self.execute({"dest": remote})
            if not result.get("failed") and not self.check_mode:
                artifacts = dig(self.variables.get("k8s_plan", {}), "cluster", "artifacts_dir")
                if artifacts and path.is_relative_to(artifacts):
                    owner.write(Path(artifacts), loading.read_owner(self))
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                gitignore.add(path.parent, patterns)
                self._fetch(remote, path)
        return {**result, "path": str(path)}

    def _fetch(self, remote: str, path: Path) -> None:
        """Fetch and verify the archive, and only then put it in place. An earlier one is set aside."""
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".portside-") as folder:
            files.write(Path(folder, gitignore.NAME), "*\n")  # a run that is killed leaves this folder
            fetched = Path(folder, path.name)
            self.fetch_file(remote, fetched)
            fetched.chmod(0o600)
            backup_file.verify(fetched)
            if path.exists() and path.stat().st_size:
                local_files.set_aside(path)
            os.replace(fetched, path)
