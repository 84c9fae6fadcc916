# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from ..plugin_utils.steps.node_action import NodeAction


class ActionModule(NodeAction):
    pass
