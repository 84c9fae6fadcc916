"""Keep the host's own network services from undoing the pods' network."""

from __future__ import annotations

from functools import partial

from ..._addons.registry import POD_NETWORKS
from ..._host.node import kubelet
from ..._host.system import commands, files, systemd
from ..._model.base import units
from ..._model.firewall import rule_keeper
from ..plan import Plan

_NETWORK_MANAGER, _UNMANAGED = "NetworkManager.service", "/etc/NetworkManager/conf.d/portside.conf"
_WANTS = systemd.UNITS / f"{kubelet.UNIT}.wants"


def converge(result: Plan, cni: str | None) -> None:
    _converge_rule_keeper(result)
    if cni and files.is_folder("/etc/NetworkManager/conf.d"):
        # A network that the user brings may be a copy of one that we know.
        networks = [POD_NETWORKS[cni]] if cni in POD_NETWORKS else POD_NETWORKS.values()
        listed = ";".join(f"interface-name:{name}" for each in networks for name in each.unmanaged)
        if result.file(_UNMANAGED, f"{units.HEADER}[keyfile]\nunmanaged-devices+={listed}\n"):
            result.then(_reload_network_manager)


def remove(result: Plan) -> None:
    if files.exists(unit := systemd.UNITS / rule_keeper.UNIT):
        result.stop_and_disable(rule_keeper.UNIT)
        result.remove(unit)
        result.then(partial(files.prune, _WANTS))
    result.remove(rule_keeper.PROGRAM)
    if result.remove(_UNMANAGED):
        result.then(_reload_network_manager)


def _converge_rule_keeper(result: Plan) -> None:
    """Install it. On a new node it starts with the kubelet."""
    program = result.file(rule_keeper.PROGRAM, rule_keeper.PROGRAM_TEXT, 0o755)
    unit = result.file(systemd.UNITS / rule_keeper.UNIT, rule_keeper.UNIT_TEXT)
    if not files.is_taken(_WANTS / rule_keeper.UNIT):
        enable = partial(commands.run, "systemctl", "reenable", "--no-reload", rule_keeper.UNIT)
        result.change(f"enable {rule_keeper.UNIT}", enable)
    if systemd.is_active(kubelet.UNIT) and (program or unit or not systemd.is_active(rule_keeper.UNIT)):
        result.change(f"start {rule_keeper.UNIT}", partial(systemd.restart, rule_keeper.UNIT))


def _reload_network_manager() -> None:
    if systemd.is_active(_NETWORK_MANAGER):
        commands.run("systemctl", "reload", _NETWORK_MANAGER)
