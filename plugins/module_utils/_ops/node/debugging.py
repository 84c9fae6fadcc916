"""The tools for debugging a node. The cluster needs none of them, and the host's own stay as they are."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from ..._host.kube.kubectl import ADMIN_KUBECONFIG
from ..._host.proxy.probe import Prober
from ..._host.releases import programs, staging
from ..._host.system import commands, files
from ..._model.base import units, urls
from ..._model.base.errors import PortsideError
from ..._model.node import admin_tools
from ..._model.proxy.needs import Need
from ..._model.proxy.proxy import ProxySettings
from ..._model.releases.versions import Download
from ..plan import Plan

_ROOTS_KUBECONFIG = Path("/root/.kube/config")


def converge_crictl(result: Plan, download: Download, pinned: Mapping[str, str], settings: ProxySettings) -> None:
    """Install and configure crictl. That it cannot be fetched is a warning, and no change."""
    if _is_free(admin_tools.CRICTL_FILE):
        result.file(admin_tools.CRICTL_FILE, admin_tools.CRICTL)
    if programs.is_current(download, pinned) or ("crictl" not in programs.installed() and commands.find("crictl")):
        return
    source = settings.mirrored(download.url)

    def warn(error: PortsideError) -> None:
        advice = "Make that file available and run again, or set portside_crictl: false."
        result.warnings.append(f"crictl {download.version} is not installed: {error} {advice}")

    def install() -> None:
        try:
            staging.stage(download, staging.expected_digest(download, pinned, settings), pinned, settings)
            programs.install([download], pinned)
        except PortsideError as error:
            warn(error)
        staging.clear()

    asked = source if download.component in pinned else settings.mirrored(download.checksum_url)
    if failure := Prober(settings).ask(Need("crictl", (asked,)))[0].failure:
        warn(failure)
    else:
        result.change(f"install crictl {download.version} from {urls.public(source)}", install)


def converge_for_control_plane(result: Plan) -> None:
    """Give root a kubeconfig, and an etcdctl that knows the certificates."""
    if not files.is_taken(_ROOTS_KUBECONFIG):
        result.change(
            f"link {_ROOTS_KUBECONFIG} to {ADMIN_KUBECONFIG}", partial(files.link, _ROOTS_KUBECONFIG, ADMIN_KUBECONFIG)
        )
    if commands.find("etcdctl") in (None, admin_tools.ETCDCTL_FILE) and _is_free(admin_tools.ETCDCTL_FILE):
        result.file(admin_tools.ETCDCTL_FILE, admin_tools.ETCDCTL, 0o755)


def remove(result: Plan) -> None:
    for path in filter(_is_free, (admin_tools.CRICTL_FILE, admin_tools.ETCDCTL_FILE)):
        result.remove(path)
    if files.link_target(_ROOTS_KUBECONFIG) == ADMIN_KUBECONFIG:
        result.remove(_ROOTS_KUBECONFIG)
        result.then(partial(files.prune, _ROOTS_KUBECONFIG.parent))


def _is_free(path: str) -> bool:
    """Whether there is nothing at the path, or a file of ours."""
    return not files.is_taken(path) or (files.is_file(path) and units.HEADER.encode() in files.head(path, 200))
