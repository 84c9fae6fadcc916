"""Running processes, as /proc shows them."""

from __future__ import annotations

import os
import resource
import signal
from contextlib import suppress
from pathlib import Path


def environment(pid: int) -> dict[str, str]:
    return {name: value for name, _, value in (entry.partition("=") for entry in _strings(pid, "environ"))}


def named(program: str) -> dict[int, list[str]]:
    """The command line of each process of that program."""
    lines = {int(entry): _strings(int(entry), "cmdline") for entry in os.listdir("/proc") if entry.isdigit()}
    return {pid: line for pid, line in lines.items() if line and os.path.basename(line[0]) == program}


def is_the_hosts_root(pid: int) -> bool:
    """Whether root runs this process in the host's network. Any user or pod can give a process any name."""
    try:
        is_roots = os.stat(f"/proc/{pid}").st_uid == 0
        return is_roots and os.readlink(f"/proc/{pid}/ns/net") == os.readlink("/proc/1/ns/net")
    except OSError:
        return False


def pass_on_open_files(pid: int) -> bool:
    """Have a running Go program give its hard limit of open files to its children. False if it cannot be made to.

    Go gives them the limit that it started with. From 1.23 it keeps its own at one below the hard limit, in order to
    notice a change like this one.
    """
    soft, hard = resource.prlimit(pid, resource.RLIMIT_NOFILE)
    if soft == hard - 1:
        resource.prlimit(pid, resource.RLIMIT_NOFILE, (hard, hard))
    return soft == hard - 1


def ask_to_end(pid: int) -> None:
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGTERM)


def _strings(pid: int, name: str) -> list[str]:
    try:
        return Path(f"/proc/{pid}/{name}").read_bytes().decode(errors="replace").split("\0")[:-1]
    except (FileNotFoundError, ProcessLookupError):
        return []
