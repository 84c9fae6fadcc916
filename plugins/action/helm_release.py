# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from contextlib import suppress

from ..module_utils._model.base import values
from ..module_utils._model.base.errors import PortsideError, about
from ..module_utils._model.base.values import Json
from ..module_utils._model.helm import charts
from ..plugin_utils.inventory import manifests
from ..plugin_utils.steps.node_action import NodeAction


class ActionModule(NodeAction):
    def arguments(self) -> Json:
        """The task's arguments, with the content of a chart and of values that are files on the controller."""
        arguments, path = super().arguments(), None
        if arguments.get("chart") is None or arguments.get("state") == "absent":
            return arguments
        with about("values"):
            arguments["values"] = [
                manifests.read_values(self.find_file(each.strip())) if charts.is_values_file(each) else each
                for each in values.items(arguments.get("values"))
            ]
        if charts.is_local(entry := charts.entry(arguments)):
            with suppress(PortsideError):  # the host may have it
                path = self.find_file(entry["chart"])
        return {**arguments, "files": manifests.read_chart(path)} if path else arguments
