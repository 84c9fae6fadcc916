"""Remove the programs that we installed, and put back those that they replaced."""

from __future__ import annotations

from functools import partial

from ..._host.releases import programs
from ..._host.system import files, state
from ..plan import Plan


def plan(result: Plan) -> None:
    """Call it after the removal of the pod network's own plugins, and before that of the stored state."""
    for path in programs.installed_files():
        if state.has_backup(path):
            result.change(f"restore {path}")
        elif files.is_taken(path):
            result.change(f"remove {path}")
    if programs.installed_files():
        result.then(programs.uninstall)
    for path in filter(state.has_backup, programs.POD_NETWORK_PLUGINS):
        # The copy stays, as a reset that is run again removes these paths again.
        result.change(f"restore {path}", partial(state.copy_back, path))
