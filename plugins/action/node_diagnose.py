# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from functools import partial
from typing import Any

from ..module_utils._model import containerd_config
from ..module_utils._model.values import Json
from ..plugin_utils import bundle, effective, fetching, inventory, shape, slow_sudo
from ..plugin_utils.sealing import SealingAction

_PASSED_ON = (
    *("http_proxy", "https_proxy", "proxy_username", "proxy_password", "no_proxy", "ca_certificates"),
    *("download_mirrors", "registry_mirrors", "node_name", "node_address", "control_plane_endpoint"),
    *("kubernetes_version", "versions", "checksums", "containerd", "service_cidr"),
)


class ActionModule(SealingAction):
    def run(self, tmp: str | None = None, task_vars: Json | None = None) -> dict[str, Any]:
        return slow_sudo.patiently(self, partial(super().run, tmp, task_vars))

    def arguments(self, task_vars: Json) -> Json:
        given = inventory.read_host(task_vars, inventory.Reader(self._templar, self._loader))
        is_control_plane = shape.CONTROL_PLANE in task_vars["group_names"]
        wanted = {
            **{name: given[name] for name in _PASSED_ON},
            "cluster_no_proxy": effective.cluster_no_proxy(given, given, given["node_cidrs"]),
            "has_registry_config": containerd_config.has_registry_settings(given["containerd_config"]),
            "bundle_bytes": bundle.room_of_each(len(task_vars["ansible_play_hosts_all"])),
            "images": fetching.pulled(given, is_control_plane),
            "urls": fetching.manifest_urls(given) if is_control_plane else [],
        }
        return {**super().arguments(task_vars), "wanted": wanted}
