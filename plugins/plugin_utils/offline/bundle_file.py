"""The offline bundle as a file: an uncompressed tar archive, so that one part can be read without the others.

It has bundle.json, that file's checksum, and each content under its own SHA-256. docs/offline.md describes the format.
"""

from __future__ import annotations

import hashlib
import io
import json
import shutil
import tarfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO, TypedDict, cast

from ...module_utils._host.system import files
from ...module_utils._model.base import formats, limits
from ...module_utils._model.base.errors import PortsideError
from ...module_utils._model.base.values import pretty
from ...module_utils._model.offline import Image

INDEX, CHECKSUM, BLOBS = "bundle.json", "bundle.json.sha256", "blobs/sha256"
_MOST_NAMED = 5
_MOST_MEMBERS = 100_000


class Index(TypedDict):
    architectures: list[str]
    # The digest of each program, manifest and chart, by the name that items.py gives it.
    files: dict[str, str]
    images: dict[str, Image]
    # For each family of distributions, what the hosts must have or reach.
    packages: dict[str, list[str]]


def parts(index: Index) -> dict[str, set[str]]:
    """The digests of each file and each image."""
    of_images = {
        f"the image {name}": {digest for listed in image["blobs"].values() for digest in listed}
        for name, image in index["images"].items()
    }
    return {**{name: {digest} for name, digest in index["files"].items()}, **of_images}


def is_bundle(path: Path) -> bool:
    """Whether the file begins as a bundle does. It may be damaged."""
    return files.head(path, len(INDEX) + 1) == f"{INDEX}\0".encode()


class Bundle:
    """A bundle whose index is sound. `verify` checks the rest."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not is_bundle(path):
            raise PortsideError(f"{path} is no offline bundle, or it is compressed or damaged at its start.")
        self._members: dict[str, tarfile.TarInfo] = {}
        # What a cut or a broken header hides is reported as missing, by its name.
        with suppress(tarfile.TarError), tarfile.open(path, "r:") as archive:
            for _, member in zip(range(_MOST_MEMBERS), archive):
                if member.isfile() and member.offset_data + member.size <= path.stat().st_size:
                    self._members[member.name] = member
        text = self._small(INDEX)
        if not text or self._small(CHECKSUM) != _checksum_line(text):
            raise self._damaged([INDEX])
        self.index = cast(Index, formats.read(INDEX, json.loads(text), path))

    def verify(self) -> None:
        """Refuse a bundle in which anything is missing or differs from its checksum."""
        listed = parts(self.index)
        bad = {digest for digest in set().union(*listed.values()) if not self._is_sound(digest)}
        if bad:
            raise self._damaged([name for name, digests in listed.items() if digests & bad])

    def has(self, digest: str) -> bool:
        return f"{BLOBS}/{digest}" in self._members

    def open(self, digest: str) -> AbstractContextManager[IO[bytes]]:
        return self._open(f"{BLOBS}/{digest}")

    def extract(self, digest: str, target: Path) -> None:
        with self.open(digest) as source, files.replacing(target, 0o600, durable=False) as file:
            shutil.copyfileobj(source, file, 2**20)

    @contextmanager
    def _open(self, name: str) -> Iterator[IO[bytes]]:
        with tarfile.open(self.path, "r:") as archive:
            yield cast(IO[bytes], archive.extractfile(self._members[name]))

    def _small(self, name: str) -> bytes:
        if name not in self._members:
            return b""
        with self._open(name) as file:
            return file.read(limits.MAX_BYTES)

    def _is_sound(self, digest: str) -> bool:
        if not self.has(digest):
            return False
        with self.open(digest) as file:
            return files.sha256(file).hex() == digest

    def _damaged(self, names: list[str]) -> PortsideError:
        more = f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
        return PortsideError(
            f"{self.path} is damaged or cut short, in {', '.join(names[:_MOST_NAMED])}{more}. Copy it again."
        )


def write(path: Path, index: Index, take: Callable[[str], AbstractContextManager[IO[bytes]]]) -> None:
    """Write the file whole or not at all. `take` opens the content with a digest."""
    text = pretty(formats.stamped(INDEX, dict(index))).encode()
    # Its charts and images may be private.
    with files.replacing(path, 0o600) as file, tarfile.open(fileobj=file, mode="w:") as archive:
        _add(archive, INDEX, io.BytesIO(text))
        _add(archive, CHECKSUM, io.BytesIO(_checksum_line(text)))
        for digest in sorted(set().union(*parts(index).values())):
            with take(digest) as content:
                _add(archive, f"{BLOBS}/{digest}", content)


def _add(archive: tarfile.TarFile, name: str, content: IO[bytes]) -> None:
    member = tarfile.TarInfo(name)
    member.size = content.seek(0, io.SEEK_END)
    content.seek(0)
    archive.addfile(member, content)


def _checksum_line(text: bytes) -> bytes:
    return f"{hashlib.sha256(text).hexdigest()}  {INDEX}\n".encode()
