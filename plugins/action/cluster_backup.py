# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..module_utils._host.lifecycle import backup_file
from ..module_utils._host.system import files
from ..module_utils._model.base.errors import PREFIX, PortsideError
from ..module_utils._model.base.values import Json, dig
from ..modules.cluster_backup import OPTIONS
from ..plugin_utils.artifacts import gitignore, outputs, owner
from ..plugin_utils.backup import age, options, retention
from ..plugin_utils.inventory import loading, local_files
from ..plugin_utils.steps.node_action import NodeAction


class ActionModule(NodeAction):
    _supports_async = False

    def act(self) -> Json:
        dest = self.options(OPTIONS)["dest"]
        recipients, keep = options.value(self, "recipients"), options.value(self, "keep")
        age.check_recipients(recipients)
        path, patterns = outputs.backup_destination(dest, self.variables, bool(recipients))

        def surplus(origin: str) -> list[Path]:
            return [] if keep == "all" else retention.surplus(path, patterns, origin, keep)

        # The archive is too large and too secret for a module's result.
        with self.remote_file("backup.tar.gz") as remote:
            result = self.execute({"dest": remote})
            if result.get("failed"):
                return {**result, "path": str(path)}
            origin = result.pop("origin", "")
            if self.check_mode:
                return self._result(result, path, surplus(origin))
            self._prepare_folder(path, patterns)
            with local_files.locked(path.parent), _unfinished(path, origin) as fetched:
                description = self._fetch(remote, fetched, recipients)
                if recipients:
                    retention.remember(fetched, path.parent, origin, description["created"])
                older = surplus(origin)
                _put_in_place(fetched, path, older)
        return self._result(result, path, older)

    def _prepare_folder(self, path: Path, patterns: list[str]) -> None:
        artifacts = dig(self.variables.get("k8s_plan", {}), "cluster", "artifacts_dir")
        if artifacts and path.is_relative_to(artifacts):
            owner.write(Path(artifacts), loading.read_owner(self))
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        gitignore.add(path.parent, patterns)

    def _fetch(self, remote: str, target: Path, recipients: list[str]) -> Json:
        """Fetch and verify the archive, and return its description."""
        if not recipients:
            self.fetch_file(remote, target)
            return backup_file.verify(target)
        # It is verified on its way into age, as the job cannot read it afterwards.
        with age.encrypting(recipients, target) as plain:
            return backup_file.verify(target, self.read_remote(remote, copy_to=plain))

    def _result(self, result: Json, path: Path, deleted: list[Path]) -> Json:
        changes = [f"delete the older backup {each}" for each in deleted]
        if self.diff_mode:
            result["diff"] = [*result.get("diff", []), *({"prepared": f"{each}\n"} for each in changes)]
        changes = [*result.get("changes", []), *changes]
        return {**result, "changes": changes, "path": str(path), "deleted": list(map(str, deleted))}


@contextmanager
def _unfinished(path: Path, origin: str) -> Iterator[Path]:
    """A place for the archive until it is complete. What a killed run has left in such a place is removed."""
    prefix = f".portside-unfinished-{origin}-"
    for left in files.matching(path.parent, f"{prefix}*"):
        files.remove(left)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=prefix) as folder:
        files.write(Path(folder, gitignore.NAME), "*\n")
        yield Path(folder, path.name)


def _put_in_place(fetched: Path, path: Path, older: list[Path]) -> None:
    """Give the new archive its name, with an earlier one set aside. Only then delete the older ones."""
    fetched.chmod(0o600)
    files.sync(fetched)
    if path.exists() and path.stat().st_size:
        local_files.set_aside(path)
    os.replace(fetched, path)
    for each in older:
        try:
            each.unlink(missing_ok=True)
        except OSError as error:
            raise PortsideError(
                f"{PREFIX}backup_keep: {path} is complete, but {each} cannot be deleted: {error.strerror}. "
                "Delete it yourself."
            ) from None
