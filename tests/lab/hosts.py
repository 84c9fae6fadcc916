"""The hosts that the lab has, containers and virtual machines."""

from __future__ import annotations

from .host import Host
from .layout import GATEWAY, HOSTS
from .shell import LabError
from .vm import VirtualMachine


def named(name: str) -> Host:
    return VirtualMachine(name) if VirtualMachine(name).exists else Host(name)


def all_hosts() -> list[Host]:
    return [named(folder.name) for folder in sorted(HOSTS.glob("*"))]


def existing(name: str) -> Host:
    if not named(name).exists:
        raise LabError(f'There is no host "{name}". Start one with `labctl up {"cp1" if name == GATEWAY else name}`.')
    return named(name)


def running(name: str) -> Host:
    if not existing(name).running:
        raise LabError(f"{name} is powered off. Run `labctl start {name}`.")
    return named(name)
