"""The memory of the Ansible modules that run on the lab's hosts."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Thread


@dataclass
class Peak:
    mib: float = 0


@contextmanager
def watching_modules() -> Iterator[Peak]:
    """Once a second is enough, as the kernel keeps each process's own peak."""
    peak, done = Peak(), Event()

    def watch() -> None:
        while not done.wait(1):
            peak.mib = max([peak.mib, *_peaks()])

    thread = Thread(target=watch)
    thread.start()
    try:
        yield peak
    finally:
        done.set()
        thread.join()


def _peaks() -> Iterator[float]:
    """Of each Python in another process namespace than ours."""
    own = os.readlink("/proc/self/ns/pid")
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # it has just ended
            is_module = (folder / "comm").read_text().startswith("python") and os.readlink(folder / "ns/pid") != own
            if is_module and (found := re.search(r"VmHWM:\s+([0-9]+)", (folder / "status").read_text())):
                yield int(found[1]) / 1024
