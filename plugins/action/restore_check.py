# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from ..module_utils._model.base.values import Json
from ..plugin_utils.inventory import fetching, inventory, networking
from ..plugin_utils.steps import site
from ..plugin_utils.steps.node_action import NodeAction


class ActionModule(NodeAction):
    def arguments(self) -> Json:
        """What site.yml will ask for once the backup is in place."""
        context = self.context()
        return {
            "init": site.BY_MODULE["kubeadm_init"].complete_options(context, {}),
            "cni": context.cluster["cni"],
            "public_ports": networking.public_ports(context.cluster),
            "manifest_urls": fetching.manifest_urls(inventory.read_host(self.variables, context.reader)),
        }
