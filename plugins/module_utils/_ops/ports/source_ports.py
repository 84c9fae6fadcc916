"""Keep the kernel from taking a node port as the source of a connection, now and after a reboot."""

from __future__ import annotations

import re
from functools import partial

from ..._host.system import files, state
from ..._model.base import units
from ..._model.base.errors import PortsideError
from ..._model.ports import ports
from ..plan import Plan

NAME = "net.ipv4.ip_local_reserved_ports"
FILE = "/etc/sysctl.d/99-zz-portside-ports.conf"
_LIVE = "/proc/sys/net/ipv4/ip_local_reserved_ports"
_CONFIGURATION = ("etc/sysctl.conf", *(f"{top}/sysctl.d/[!.]*.conf" for top in ("etc", "run", "usr/lib")))


def facts() -> dict[str, str]:
    source_range = "-".join((files.read("/proc/sys/net/ipv4/ip_local_port_range") or "").split())
    return {"source_range": source_range, "reserved_by_others": ports.text(_of_others())}


def converge(result: Plan, node_ports: str) -> None:
    if problem := ports.source_port_shortage(node_ports, **facts()):
        raise PortsideError(f"node_port_range: {problem}")
    others, wanted = _of_others(), ports.port_set(node_ports)
    value = ports.text(others | wanted)
    # Ours are on record before they are set and until they are gone, or a killed run would leave them as others'.
    result.then(partial(_remember, _ours() | (wanted - others)))
    result.file(FILE, f"{units.HEADER}{NAME} = {value}\n")
    _set(result, value)
    result.then(partial(_remember, wanted - others))


def remove(result: Plan) -> None:
    if _ours():
        _set(result, ports.text(_of_others()))
    result.remove(FILE)


def _set(result: Plan, value: str) -> None:
    if (files.read(_LIVE) or "").strip() != value:
        result.change(f'set {NAME} to "{value}"', partial(files.edit, _LIVE, f"{value}\n"))


def _ours() -> set[int]:
    return ports.port_set((state.load(state.SOURCE_PORTS) or {}).get("added"))


def _remember(added: set[int]) -> None:
    if added != _ours():
        state.save(state.SOURCE_PORTS, {"added": ports.text(added)})


def _of_others() -> set[int]:
    """The ports that others have reserved.

    The kernel has one list, so our file must repeat what the files before it say.
    """
    paths = [path for pattern in _CONFIGURATION for path in files.matching("/", pattern) if str(path) != FILE]
    texts = [files.read(path) or "" for path in paths]
    configured = re.findall(rf"(?m)^[ \t]*-?{NAME}[ \t]*=([0-9, \t-]*)$", "\n".join(texts))  # "." matches "/" too
    return (_parse(files.read(_LIVE) or "") - _ours()) | _parse(",".join(configured))


def _parse(written: str) -> set[int]:
    """The ports in a list of the kernel's, without port 0, which it never picks."""
    return ports.port_set(re.sub(r"\b0\b(-?)", lambda zero: "1-" if zero[1] else "", written))
