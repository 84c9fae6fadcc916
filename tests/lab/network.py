"""Network namespaces on one bridge with no way out. The machine's own namespace is never touched."""

from __future__ import annotations

from pathlib import Path

from .layout import GATEWAY, NETWORK6, address
from .shell import run

PREFIX = "lab-"
SWITCH = "switch"
NAMESPACES = Path("/run/netns")


def namespace(name: str) -> Path:
    return NAMESPACES / f"{PREFIX}{name}"


def create_switch() -> None:
    if not namespace(SWITCH).exists():
        run("ip", "netns", "add", PREFIX + SWITCH)
        _ip(SWITCH, "link add br0 up type bridge")


def attach(name: str) -> None:
    """A new namespace, as after a power cycle: no routes, rules or interfaces of an earlier boot."""
    detach(name)
    run("ip", "netns", "add", PREFIX + name)
    octet = int(address(name).rpartition(".")[2])
    peer = f"peer name eth0 address {mac(name)} netns {PREFIX}{name}"
    _ip(SWITCH, f"link add {name} type veth {peer}", f"link set {name} master br0 up")
    _ip(name, f"addr add {address(name)}/24 dev eth0", "link set lo up", "link set eth0 up")
    # A machine without IPv6 still runs every scenario but the one for dual stack.
    run("ip", "-n", PREFIX + name, "addr", "add", f"{NETWORK6}{octet}/64", "dev", "eth0", "nodad", check=False)
    if name != GATEWAY:
        _ip(name, f"route add default via {address(GATEWAY)}")


def mac(name: str) -> str:
    """A fixed hardware address keeps the neighbours' caches valid across a restart."""
    return f"02:00:00:00:00:{int(address(name).rpartition('.')[2]):02x}"


def add_tap(name: str) -> None:
    _ip(SWITCH, f"tuntap add {name} mode tap", f"link set {name} master br0 up")


def remove_tap(name: str) -> None:
    run("ip", "-n", PREFIX + SWITCH, "link", "delete", name, check=False)


def detach(name: str) -> None:
    if namespace(name).exists():
        run("ip", "-n", PREFIX + SWITCH, "link", "delete", name, check=False)
        run("ip", "netns", "delete", PREFIX + name)


def release() -> None:
    """`ip netns add` mounts its folder on itself, and never undoes that."""
    if NAMESPACES.exists() and not any(NAMESPACES.iterdir()):
        run("umount", NAMESPACES, check=False)


def _ip(name: str, *commands: str) -> None:
    run("ip", "-n", PREFIX + name, "-batch", "-", stdin="\n".join(commands) + "\n")
