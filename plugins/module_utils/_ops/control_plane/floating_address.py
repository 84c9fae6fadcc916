"""This node's part in holding a floating address: the API's, or the ingress's."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from ..._host.node import this_node
from ..._host.system import commands, files, network, systemd, timeouts
from ..._model.base import addresses
from ..._model.base.errors import PortsideError
from ..._model.base.values import option, required
from ..._model.control_plane import floating
from ..._model.control_plane.floating import API, INGRESS, Daemon
from ..plan import Options, Plan

_CLAIM_SECONDS = 20


def plan(options: Options) -> Plan:
    """Plan the API's address."""
    result = Plan()
    if options["state"] == "absent":
        remove(result, API)
        return result
    address = required(options, "address", addresses.floating_address)
    _, interface = this_node.identity(None, option(options, "node_address", addresses.node_address))
    converge(result, API, address, partial(floating.api_check, own_address=interface.address))
    return result


def converge(result: Plan, daemon: Daemon, address: str, check: Callable[[str], str]) -> None:
    """Run the daemon. `check` takes curl's path, and gives the script that says whether this node is ready."""
    every = network.interfaces(addresses.family(address))
    beside = next(
        (each for each in every if each.address != address and addresses.within(address, [each.network])), None
    )
    if beside is None:
        raise PortsideError(f"address: {address} is in no subnet of this host, so it cannot float here.")

    def planner(inner: Plan) -> None:
        keepalived, curl = map(commands.require, floating.PACKAGES)
        wanted = (
            (daemon.check, check(curl), 0o755),
            (daemon.configuration, floating.configuration(daemon, address, beside.name), 0o644),
            (str(systemd.UNITS / daemon.unit), floating.unit(daemon, keepalived), 0o644),
        )
        rewritten = [inner.file(*file) for file in wanted]
        inner.enable(daemon.unit)
        if any(rewritten) or not _runs_with(daemon, [path for path, *_ in wanted]):
            inner.change(f"start {daemon.unit}", partial(_start, daemon, address))

    if all(map(commands.find, floating.PACKAGES)):
        planner(result)
    else:
        result.later(f"float {address}", "keepalived and curl are not installed yet", planner)


def remove(result: Plan, *daemons: Daemon) -> None:
    """Stop these daemons, or else both, which hands their addresses over, and remove their files."""
    for daemon in daemons or (API, INGRESS):
        if files.exists(systemd.UNITS / daemon.unit):
            result.stop_and_disable(daemon.unit)
        paths = [daemon.check, str(systemd.UNITS / daemon.unit), daemon.configuration]
        paths += [floating.STANDBY_FILE] if daemon is INGRESS else []
        if any([result.remove(path) for path in paths]):  # noqa: C419
            if not commands.find("rpm"):  # the RPM owns that folder, and SELinux has a label for it
                result.then(partial(files.prune, Path(daemon.check).parent))
            result.then(systemd.reload)


def _runs_with(daemon: Daemon, paths: list[str]) -> bool:
    """Whether keepalived has started since these files were written.

    It writes its PID file as it starts, so a run that was killed before its restart is finished.
    """
    is_running = systemd.is_active(daemon.unit) and files.exists(daemon.pid_file)
    return is_running and max(map(files.changed_at, paths)) <= files.changed_at(daemon.pid_file)


def _start(daemon: Daemon, address: str) -> None:
    systemd.restart(daemon.unit)

    def obstacle() -> str | None:
        if not systemd.is_active(daemon.unit):
            raise PortsideError(f"{daemon.unit} exits with:\n{systemd.journal(daemon.unit)}")
        if daemon is INGRESS:  # no node holds it before a pod is ready, which the health check waits for
            is_up = files.exists(daemon.pid_file)
            return None if is_up else "keepalived has not started"
        return network.why_unreachable(address, addresses.API_PORT)

    if reason := commands.wait(obstacle, _CLAIM_SECONDS):
        waited = timeouts.scaled(_CLAIM_SECONDS)
        raise PortsideError(f"no host has {address} after {waited} s: {reason}\n{systemd.journal(daemon.unit)}")
