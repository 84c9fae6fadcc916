"""Encrypt and decrypt on the controller with the program age. Plain data and private keys pass only through pipes."""

from __future__ import annotations

import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import IO, cast

from ...module_utils._host.system import files
from ...module_utils._model.base import documents
from ...module_utils._model.base.errors import PREFIX, PortsideError, about
from ...module_utils._model.base.values import Json
from ..inventory import local_files

SUFFIX = ".age"
_STARTS = (b"age-encryption.org/", b"-----BEGIN AGE ENCRYPTED FILE-----")
_MOST_IDENTITY_BYTES = 2**20
_IDENTITY = f"{PREFIX}backup_identity"
# What age says when it cannot decrypt, and what we say. Its own words may quote a line of the identity.
_FAILURES = {
    "no identity matched": "{setting}: {identity} does not open {path}. Name the key of one of its recipients. "
    "If this is one, the archive is damaged.",
    "passphrase": "{setting}: {identity} needs a passphrase, which a playbook cannot ask for. "
    "Use a copy without one, which ansible-vault may encrypt.",
    'reading "-"': "{setting}: {identity} is no file of private keys. Name the one that age-keygen wrote.",
}


def is_installed() -> bool:
    return bool(shutil.which("age"))


def is_encrypted(path: Path) -> bool:
    return files.head(path, max(map(len, _STARTS))).startswith(_STARTS)


def check_recipients(recipients: Sequence[str]) -> None:
    """Refuse keys that age does not encrypt to. Without keys, age is not needed."""
    if not recipients:
        return
    with about(f"{PREFIX}backup_recipients"):
        done = subprocess.run(_encrypt_command(recipients), stdin=DEVNULL, capture_output=True, check=False)
        if done.returncode:
            raise PortsideError(f"age refuses it: {_cause(done.stderr)}. Copy the public key again.")


@contextmanager
def encrypting(recipients: Sequence[str], target: Path) -> Iterator[IO[bytes]]:
    """A stream that is encrypted into this file."""
    with (
        target.open("wb") as file,
        subprocess.Popen(_encrypt_command(recipients), stdin=PIPE, stdout=file, stderr=PIPE) as child,
    ):
        try:
            yield cast(IO[bytes], child.stdin)
        finally:
            cause = _cause(child.communicate()[1])
            if child.returncode:  # this is also why a write to it has failed
                raise PortsideError(f"age could not write the backup: {cause}. Correct that, and run again.") from None


@contextmanager
def opened(path: Path, identity: str | None, variables: Json) -> Iterator[IO[bytes]]:
    """The plain content of a file, which needs the identity only if it is encrypted. Read it to its end."""
    if not is_encrypted(path):
        with path.open("rb") as file:
            yield file
        return
    if not identity:
        raise PortsideError(f"{path} is encrypted. Name the file with its private key, with -e {_IDENTITY}=FILE.")
    with about(_IDENTITY):
        command, keys = [_program(), "--decrypt", "--identity", "-", str(path)], _read_identity(identity, variables)
    # In a session of its own, age has no terminal on which to wait for a passphrase.
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, start_new_session=True) as child:
        given, plain, errors = (cast(IO[bytes], each) for each in (child.stdin, child.stdout, child.stderr))
        with suppress(BrokenPipeError), given:
            given.write(keys)
        try:
            yield plain
        finally:
            # If the reader has failed by itself, this ends age with a signal, and the reader's error stands.
            plain.close()
            cause = _cause(errors.read())
            if child.wait() > 0:
                known = next((ours for theirs, ours in _FAILURES.items() if theirs in cause), "")
                raise PortsideError(
                    known.format(setting=_IDENTITY, identity=identity, path=path)
                    or f"{path} is damaged. age says: {cause}. Use another copy, or an earlier backup."
                ) from None


def _read_identity(name: str, variables: Json) -> bytes:
    """The keys in the file, which may be a vault, without what an editor has put around them."""
    try:
        content = local_files.read(local_files.locate(name, variables), _MOST_IDENTITY_BYTES)
    except OSError as error:
        raise PortsideError(f"{name} cannot be read: {error.strerror}.") from None
    if len(content) > _MOST_IDENTITY_BYTES:
        raise PortsideError(f"{name} is over 1 MiB. Name the file that age-keygen wrote.")
    return "".join(f"{line.strip()}\n" for line in documents.decode(content).strip().splitlines()).encode()


def _program() -> str:
    if not (path := shutil.which("age")):
        raise PortsideError(
            "it needs the program age on the controller. Install it with `sudo apt install age`, "
            "`sudo dnf install age` (from EPEL on RHEL) or `brew install age`."
        )
    return path


def _encrypt_command(recipients: Sequence[str]) -> list[str]:
    return [_program(), "--encrypt", *(f"--recipient={each}" for each in recipients)]


def _cause(said: bytes) -> str:
    """age's error, without its warnings and its request for a report."""
    lines = said.decode(errors="replace").splitlines()
    found = next((line for line in lines if line.startswith("age: error: ")), "it ended without a message")
    return found.removeprefix("age: error: ").rstrip(".")
