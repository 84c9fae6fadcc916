"""The archive of a backup: backup.json, which describes and checksums the rest, etcd.db, and files by their paths."""

from __future__ import annotations

import gzip
import io
import json
import os
import shutil
import tarfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import IO

from ..._model.base import formats
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json, digest, pretty
from ..system import files

DESCRIPTION, SNAPSHOT, FILES = "backup.json", "etcd.db", "files"
_CHUNK = 2**20
_MOST_DESCRIPTION_BYTES = 2**24
_KEYS = ("created", "kubernetes_version", "pod_cidr", "service_cidr", "cluster_domain", "ca_cert_hash", "nodes")
ETCD_CA = "/etc/kubernetes/pki/etcd/ca.crt"
_NEEDED = (SNAPSHOT, FILES + ETCD_CA, *(f"{FILES}/etc/kubernetes/pki/{name}" for name in ("ca.crt", "sa.key")))


def write(path: Path, description: Json, snapshot: Path, sources: Mapping[str, Path]) -> None:
    """Write the archive. `sources` has each file by the path that a restore gives it."""
    members = {SNAPSHOT: snapshot, **{FILES + each: sources[each] for each in sorted(sources)}}
    checksums = {name: checksum(source) for name, source in members.items()}
    text = pretty(formats.stamped(DESCRIPTION, {**description, "checksums": checksums})).encode()
    head = tarfile.TarInfo(DESCRIPTION)
    head.size, head.mode, head.mtime = len(text), 0o600, int(description["created"])
    with (
        files.replacing(path, 0o600) as target,
        tarfile.open(fileobj=target, mode="w:gz", compresslevel=3, dereference=True) as archive,
    ):
        archive.addfile(head, io.BytesIO(text))
        for name, source in members.items():
            archive.add(source, name, recursive=False)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return files.sha256(file).hex()


def origin(description: Json) -> str:
    """A digest that tells the backups of one cluster from those of others.

    Clusters may share their CA, but each has its own for etcd. A copy from a restore has both, and another endpoint.
    """
    names = ("ca_cert_hash", "cluster_name", "control_plane_endpoint")
    return digest(pretty([*map(description.get, names), description["checksums"].get(FILES + ETCD_CA)]))


def verify(path: Path, stream: IO[bytes] | None = None) -> Json:
    """Read the whole archive, check its checksums, and return its description. `stream` stands in for the file."""
    description: Json = {}
    found = {}
    with _members(path, stream) as members:
        for member, content in members:
            if member.name == DESCRIPTION and member.size <= _MOST_DESCRIPTION_BYTES:
                description = dict(json.load(content))
            else:
                found[member.name] = files.sha256(content).hex()
    has_format = isinstance(description.get("format"), int) and description["format"] > 0
    description = formats.stamped(DESCRIPTION, formats.read(DESCRIPTION, description, path)) if has_format else {}
    if not isinstance(description.get("checksums"), dict) or set(_KEYS) - set(description):
        raise PortsideError(f"{path} is damaged, or is no backup of portside.k8s: it has no usable {DESCRIPTION}.")
    for name in sorted({*_NEEDED, *found, *description["checksums"]}):
        if name not in found or found[name] != description["checksums"].get(name):
            problem = "does not match its checksum" if name in found else "is missing"
            raise PortsideError(f"{path} is damaged: {name} {problem}. Use another copy, or an earlier backup.")
    return description


def unpack(path: Path, folder: Path) -> None:
    with _members(path) as members:
        for member, content in members:
            with files.replacing(folder / member.name, member.mode & 0o777) as target:
                shutil.copyfileobj(content, target, _CHUNK)


def is_backup(path: Path) -> bool:
    """Whether the file starts as a backup does. A damaged one counts too."""
    try:
        with tarfile.open(path, "r:gz") as archive:
            return getattr(archive.next(), "name", None) == DESCRIPTION
    except (tarfile.TarError, EOFError, zlib.error):
        return False


def described(path: Path) -> Json:
    """The description with which a plain archive starts, or nothing for any other file. The rest is not read."""
    with suppress(tarfile.TarError, EOFError, zlib.error, ValueError, TypeError), tarfile.open(path, "r:gz") as archive:
        first = archive.next()
        if first and first.name == DESCRIPTION and first.size <= _MOST_DESCRIPTION_BYTES:
            found = dict(json.load(archive.extractfile(first) or io.BytesIO()))
            if isinstance(found.get("checksums"), dict) and isinstance(found.get("created"), (int, float)):
                return found
    return {}


@contextmanager
def _members(path: Path, source: IO[bytes] | None = None) -> Iterator[Iterator[tuple[tarfile.TarInfo, IO[bytes]]]]:
    def regular(archive: tarfile.TarFile) -> Iterator[tuple[tarfile.TarInfo, IO[bytes]]]:
        for member in (each for each in archive if not each.isdir()):
            member.name = os.path.normpath(member.name)  # as packed again by hand, from "."
            content = archive.extractfile(member) if member.isfile() else None
            if content is None or os.path.isabs(member.name) or ".." in PurePosixPath(member.name).parts:
                raise ValueError(f"it holds {member.name}, which no backup does")
            yield member, content

    try:
        with gzip.open(source or path) as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
            yield regular(archive)
            while stream.read(_CHUNK):  # gzip's own checksum comes last
                pass
    except (tarfile.TarError, gzip.BadGzipFile, EOFError, zlib.error, ValueError, TypeError) as error:
        raise PortsideError(f"{path} is damaged, or is no backup of portside.k8s: {error}. Use another copy.") from None
