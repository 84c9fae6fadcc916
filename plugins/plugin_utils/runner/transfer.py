"""The base of the actions that move a backup, which is too large and too secret for a module's options."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any

from ansible.plugins.action import ActionBase

from ...module_utils._model.base.errors import PortsideError, message_of
from ...module_utils._model.base.values import Json


class TransferAction(ActionBase):
    @abstractmethod
    def act(self, task_vars: Json, remote: str) -> Json:
        """`remote` is a path in a private folder on the host, which goes with the task."""

    def run(self, tmp: str | None = None, task_vars: Json | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        shell = self._connection._shell
        try:
            return self.act(task_vars or {}, shell.join_path(shell.tmpdir or self._make_tmp_path(), "backup.tar.gz"))
        except (PortsideError, OSError) as error:
            return {"failed": True, "msg": message_of(error)}
        finally:
            ActionBase._remove_tmp_path(self, shell.tmpdir, force=True)
