"""This control plane's part in holding the floating address."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from ..._host.control_plane.keepalived import has_floating_address
from ..._host.node import this_node
from ..._host.system import commands, files, network, systemd, timeouts
from ..._model.base import addresses
from ..._model.base.errors import PortsideError
from ..._model.base.values import option, required
from ..._model.control_plane import floating
from ..._model.control_plane.floating import CHECK, CONFIGURATION, UNIT
from ..plan import Options, Plan

_CLAIM_SECONDS = 20


def plan(options: Options) -> Plan:
    result = Plan()
    if options["state"] == "absent":
        remove(result)
        return result
    address = required(options, "address", addresses.floating_address)
    _, interface = this_node.identity(None, option(options, "node_address", addresses.node_address))
    every = network.interfaces(addresses.family(address))
    beside = next(
        (each for each in every if each.address != address and addresses.within(address, [each.network])), None
    )
    if beside is None:
        raise PortsideError(f"address: {address} is in no subnet of this host, so it cannot float here.")
    planner = partial(_converge, address=address, link=beside.name, own_address=interface.address)
    if all(map(commands.find, floating.PACKAGES)):
        planner(result)
    else:
        result.later(f"float {address}", "keepalived and curl are not installed yet", planner)
    return result


def remove(result: Plan) -> None:
    """Stop keepalived, which hands the address over, and remove its files."""
    if has_floating_address():
        result.stop_and_disable(UNIT)
    if any([result.remove(path) for path in (CONFIGURATION, CHECK, systemd.UNITS / UNIT)]):  # noqa: C419
        if not commands.find("rpm"):  # the RPM owns that folder, and SELinux has a label for it
            result.then(partial(files.prune, Path(CHECK).parent))
        result.then(systemd.reload)


def _converge(result: Plan, address: str, link: str, own_address: str) -> None:
    keepalived, curl = map(commands.require, floating.PACKAGES)
    wanted = (
        (CHECK, floating.check(curl, own_address), 0o755),
        (CONFIGURATION, floating.configuration(address, link), 0o644),
        (str(systemd.UNITS / UNIT), floating.unit(keepalived), 0o644),
    )
    rewritten = [result.file(*file) for file in wanted]
    result.enable(UNIT)
    if any(rewritten) or not _runs_with([path for path, *_ in wanted]):
        result.change(f"start {UNIT}", partial(_start, address))


def _runs_with(paths: list[str]) -> bool:
    """Whether keepalived has started since these files were written.

    It writes its PID file as it starts, so a run that was killed before its restart is finished.
    """
    is_running = systemd.is_active(UNIT) and files.exists(floating.PID_FILE)
    return is_running and max(map(files.changed_at, paths)) <= files.changed_at(floating.PID_FILE)


def _start(address: str) -> None:
    systemd.restart(UNIT)

    def obstacle() -> str | None:
        if not systemd.is_active(UNIT):
            raise PortsideError(f"{UNIT} exits with:\n{systemd.journal(UNIT)}")
        return network.why_unreachable(address, addresses.API_PORT)

    if reason := commands.wait(obstacle, _CLAIM_SECONDS):
        waited = timeouts.scaled(_CLAIM_SECONDS)
        raise PortsideError(f"no host has {address} after {waited} s: {reason}\n{systemd.journal(UNIT)}")
