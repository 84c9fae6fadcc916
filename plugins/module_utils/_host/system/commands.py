"""Child processes. None of them inherits a proxy variable, and each has a deadline."""

from __future__ import annotations

import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from ..._model.base.errors import PortsideError
from ..._model.base.units import BIN
from ..._model.proxy import proxy
from .timeouts import scaled

T = TypeVar("T")
_SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
_SOURCES = {"ip": "The package iproute2", "ss": "The package iproute2", "systemctl": "systemd"}
_SOURCES.update({name: f"The package {name}" for name in ("keepalived", "curl")})


@dataclass(frozen=True)
class Result:
    ok: bool
    stdout: str
    stderr: str

    def tail(self, lines: int = 15) -> str:
        """The last lines of stderr, or of stdout if stderr is empty."""
        return "\n".join((self.stderr.strip() or self.stdout.strip()).splitlines()[-lines:])


def find(program: str) -> str | None:
    return shutil.which(program, path=_search_path())


def require(program: str) -> str:
    """The program's path. Fails with where to get it if it is not installed."""
    path = find(program)
    if path is None:
        source = _SOURCES.get(program, "node_prepare")
        raise PortsideError(f"{program} is not installed on this host. {source} provides it.")
    return path


def run(
    program: str,
    *arguments: str,
    stdin: str = "",
    check: bool = True,
    timeout: float = 60,
    environment: Mapping[str, str | None] | None = None,
    watch: Callable[[], None] | None = None,
) -> Result:
    """Run a program to its end. With `check`, a failure or a time-out raises.

    A variable that is None in `environment` is unset.
    `watch` is called every 2 s while it runs, and ends it by raising.
    """
    timeout = scaled(timeout)
    title = " ".join([os.path.basename(program), *[word for word in arguments if not word.startswith("-")][:3]])
    with subprocess.Popen(
        [require(program), *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        env={name: value for name, value in {**_environment(), **(environment or {})}.items() if value is not None},
    ) as child:
        try:
            output = _watched(child, watch, timeout) if watch else child.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            if check:
                raise PortsideError(f"`{title}` did not finish in {timeout:g} s.") from None
            return Result(False, "", f"no answer in {timeout:g} s")
        finally:
            child.kill()
    result = Result(child.returncode == 0, *output)
    if check and not result.ok:
        raise PortsideError(f"`{title}` failed: {result.tail()}")
    return result


@contextmanager
def serving(program: str, *arguments: str, log: Path, timeout: int) -> Iterator[Callable[[], bool]]:
    """Run a server for as long as the block lasts. The function says whether it still runs."""
    # timeout ends it if we are killed.
    command = [require("timeout"), "--kill-after=30", str(scaled(timeout)), require(program), *arguments]
    with (
        log.open("wb") as output,
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=_environment()) as child,
    ):
        try:
            yield lambda: child.poll() is None
        finally:
            child.terminate()


def in_parallel(function: Callable[[Any], T], items: Iterable[object], at_once: int) -> list[T]:
    """What the function returns for each item, in their order, from this many threads."""
    with ThreadPoolExecutor(at_once) as pool:
        return list(pool.map(function, items))


def wait(obstacle: Callable[[], str | None], timeout: float, interval: float = 0.5) -> str | None:
    """Poll until `obstacle` reports none. Returns the last one if the deadline passes first."""
    deadline = time.monotonic() + scaled(timeout)
    while (reason := obstacle()) and time.monotonic() < deadline:
        time.sleep(interval)
    return reason or None


def wait_or_fail(obstacle: Callable[[], str | None], timeout: float, failure: str, interval: float = 0.5) -> None:
    """Poll until `obstacle` reports none. At the deadline, raise "FAILURE after N s: OBSTACLE"."""
    if reason := wait(obstacle, timeout, interval):
        raise PortsideError(f"{failure} after {scaled(timeout)} s: {reason}")


def _watched(child: subprocess.Popen[str], watch: Callable[[], None], timeout: float) -> tuple[str, str]:
    deadline = time.monotonic() + timeout
    while True:
        try:
            return child.communicate(timeout=2)
        except subprocess.TimeoutExpired:
            if time.monotonic() > deadline:
                raise
        watch()


def wait_steady(obstacle: Callable[[], str | None], timeout: float, seconds: float) -> str | None:
    """As `wait`, but there must be no obstacle for so many seconds on end."""
    clear_since = None

    def unsteady() -> str | None:
        nonlocal clear_since
        reason = obstacle()
        clear_since = None if reason else clear_since or time.monotonic()
        return reason if clear_since is None or time.monotonic() - clear_since >= seconds else "it does not stay up"

    return wait(unsteady, timeout)


def _environment() -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not proxy.is_variable(name)}
    return {**inherited, "PATH": _search_path(), "LC_ALL": "C", "LANGUAGE": "C"}


def _search_path() -> str:
    """The PATH with our programs first. sudo resets PATH, often to one without /usr/local/bin."""
    return f"{BIN}:{os.environ.get('PATH') or _SYSTEM_PATH}:{_SYSTEM_PATH}"
