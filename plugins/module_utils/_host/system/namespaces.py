"""Run a function in another network namespace. A thread enters it, so the rest of the process stays where it is."""

from __future__ import annotations

import ctypes
import os
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from ..._model.base import addresses
from . import commands

T = TypeVar("T")

# Python has os.setns and os.unshare only from 3.12.
_LIBC = ctypes.CDLL(None, use_errno=True)
_CLONE_NEWNET = 0x40000000


def of_address(address: str) -> Path | None:
    """The network namespace that has this address, such as a pod's. None also for a user who may not enter it."""
    distinct: dict[str, Path] = {}
    for path in Path("/proc").glob("[0-9]*/ns/net"):
        with suppress(OSError):  # the process has ended, or is another user's
            distinct.setdefault(os.readlink(path), path)
    for path in distinct.values():
        with suppress(OSError):
            if run_in(path, partial(_source_for, address)) == address:
                return path
    return None


def run_in(namespace: Path, function: Callable[[], T]) -> T:
    """Call the function in this network namespace."""

    def entered() -> T:
        with namespace.open() as file:
            _check(_LIBC.setns(file.fileno(), _CLONE_NEWNET))
        return function()

    return _in_thread(entered)


def run_isolated(function: Callable[[], T]) -> T:
    """Call the function in a new namespace that has only loopback. The programs that it starts are in it too."""

    def isolated() -> T:
        _check(_LIBC.unshare(_CLONE_NEWNET))
        commands.run("ip", "link", "set", "lo", "up")
        return function()

    return _in_thread(isolated)


def _source_for(address: str) -> str:
    """The source address for packets to this one, which is itself only if it is local. No packet is sent."""
    with socket.socket(socket.AF_INET6 if addresses.family(address) == 6 else socket.AF_INET, socket.SOCK_DGRAM) as own:
        own.connect((address, 9))
        return str(own.getsockname()[0])


def _in_thread(function: Callable[[], T]) -> T:
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function).result()


def _check(status: int) -> None:
    if status:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
