# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from ..plugin_utils.runner.sealing import SealingAction


class ActionModule(SealingAction):
    pass
