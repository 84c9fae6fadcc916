"""Commands with deadlines, and the lab's one error type."""

from __future__ import annotations

import hashlib
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path


class LabError(Exception):
    """A failure whose text names the cause and, where there is one, the fix."""


def say(message: str) -> None:
    print(f"labctl: {message}", file=sys.stderr, flush=True)


def run(*command: str | Path, stdin: str = "", timeout: float = 60, check: bool = True) -> str:
    shown = " ".join(map(str, command))
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=timeout)
    except FileNotFoundError:
        raise LabError(f"{command[0]} is not installed. Run `make setup`.") from None
    except subprocess.TimeoutExpired:
        raise LabError(f"`{shown}` did not finish in {timeout} s.") from None
    if check and done.returncode:
        raise LabError(f"`{shown}` failed:\n{(done.stderr or done.stdout)[-2000:]}")
    return done.stdout


def wait_until(condition: Callable[[], object], what: str, timeout: float = 60) -> None:
    deadline = time.monotonic() + timeout
    while not condition():
        if time.monotonic() > deadline:
            raise LabError(f"Waited {timeout} s for {what}.")
        time.sleep(0.2)


def write(path: Path, text: str, mode: int = 0o644) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.is_symlink():  # an absolute link in a host's tree would lead out to the machine
        path.unlink()
    path.write_text(text)
    path.chmod(mode)


def cached(folder: Path, recipe: object, build: Callable[[Path], None]) -> Path:
    """Build the folder, unless a build of the same recipe has finished there."""
    stamp = folder.with_name(f"{folder.name}.built")
    digest = hashlib.sha256(repr(recipe).encode()).hexdigest()
    if not (folder.exists() and stamp.exists() and stamp.read_text() == digest):
        say(f"building {folder.name} (once)")
        stamp.unlink(missing_ok=True)
        if folder.exists():
            shutil.rmtree(folder)
        folder.mkdir(parents=True)
        build(folder)
        stamp.write_text(digest)
    return folder
