"""The tools for debugging a node. The cluster needs none of them, and the host's own stay as they are."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from ..._host.kube.kubectl import ADMIN_KUBECONFIG
from ..._host.proxy.probe import Prober
from ..._host.releases import programs, staging
from ..._host.system import commands, files
from ..._model.base import units
from ..._model.base.errors import PortsideError
from ..._model.node import admin_tools
from ..._model.proxy.needs import Need
from ..._model.releases.versions import Download
from ..plan import Plan
from .program_source import ProgramSource

_ROOTS_KUBECONFIG = Path("/root/.kube/config")


def converge_crictl(result: Plan, download: Download, source: ProgramSource) -> None:
    """Install and configure crictl. That it cannot be fetched is a warning, and no change."""
    if _is_free(admin_tools.CRICTL_FILE):
        result.file(admin_tools.CRICTL_FILE, admin_tools.CRICTL)
    is_theirs = "crictl" not in programs.installed() and commands.find("crictl")
    if is_theirs or programs.is_current(download, source.pinned):
        return

    def warn(error: object) -> None:
        advice = "Make that file available and run again, or set portside_crictl: false."
        result.warnings.append(f"crictl {download.version} is not installed: {error} {advice}")

    def install() -> None:
        try:
            source.stage(download)
            programs.install([download], source.pinned)
        except PortsideError as error:
            warn(error)
        staging.clear()

    if obstacle := _obstacle(download, source):
        warn(obstacle)
    else:
        source.expect(result, [download])
        result.change(f"install {source.title(download)}", install)


def _obstacle(download: Download, source: ProgramSource) -> object:
    """Why the download cannot be had, if it cannot."""
    if source.bundle:
        return download.url not in source.bundle["programs"] and f"the offline bundle lacks {download.url}."
    asked = source.settings.mirrored(download.url if download.component in source.pinned else download.checksum_url)
    return Prober(source.settings).ask(Need(download.component, (asked,)))[0].failure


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
