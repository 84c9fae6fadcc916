"""The record of which inventory an artifacts folder belongs to."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from enum import IntEnum
from pathlib import Path

from ...module_utils._host.system import files
from ...module_utils._model.base import formats
from ...module_utils._model.base.errors import SITE, PortsideError
from ...module_utils._model.base.values import digest, pretty
from . import artifact_files, gitignore

NAME = "portside-owner.json"
PATTERNS = [gitignore.pattern(NAME)]
_JUMP_HOST = re.compile(r"(?i:ProxyJump|ProxyCommand)[= ].*|-J.*")


class Match(IntEnum):
    """What an inventory shares with a folder's owner. A later one weighs more."""

    NOTHING = 0
    HOST_NAMES = 1
    MOST_HOSTS = 2
    FILES = 3
    CONTROL_PLANE = 4


@dataclass(frozen=True, order=True)
class Machine:
    # The name or address that Ansible connects to.
    host: str
    # The port, and a digest of the jump host: two clusters may have the same private addresses.
    via: str
    node_address: str
    is_control_plane: bool

    @classmethod
    def of(cls, route: tuple[str, ...], node_address: str | None, is_control_plane: bool) -> Machine:
        host, port, *rest = route
        jumps = [digest(each) for each in _JUMP_HOST.findall("\n".join(rest))]
        return cls(host, " ".join([port or "22", *jumps]), node_address or "", is_control_plane)


@dataclass(frozen=True)
class Owner:
    """An inventory, known by its files and its machines."""

    files: list[Path]
    machines: list[Machine]

    def match(self, other: Owner) -> Match:
        """What two inventories share. One worker is too little: it may have moved between the clusters."""
        if _shared(*([each for each in one.machines if each.is_control_plane] for one in (self, other))):
            return Match.CONTROL_PLANE
        if self.files and other.files and ({*self.files} <= {*other.files} or {*other.files} <= {*self.files}):
            return Match.FILES
        if self.files and other.files and all(map(os.path.exists, self.files)):
            return Match.NOTHING  # a copy with other control planes is another cluster, whatever workers it still lists
        is_most = 2 * _shared(self.machines, other.machines) > max(len(self.machines), len(other.machines))
        return Match.MOST_HOSTS if is_most else Match.NOTHING

    def __str__(self) -> str:
        hosts = ", ".join(each.host for each in self.machines if each.is_control_plane)
        return f"the inventory {self.files[0]} ({hosts})" if self.files else f"the cluster on {hosts}"


def read(folder: Path) -> Owner | None:
    """The folder's recorded owner, or None if the record is missing or damaged."""
    record = artifact_files.read_json(folder / NAME)
    if not isinstance(record, dict):
        return None
    record = formats.read(NAME, record, folder / NAME)
    with suppress(KeyError, TypeError):
        paths = [(folder / name).resolve() for name in record["files"]]
        return Owner(paths, [Machine(**each) for each in record["machines"]])
    return None


def check(folder: Path, owner: Owner) -> None:
    """Refuse another inventory's folder."""
    recorded = read(folder)
    if recorded and owner.machines and not recorded.match(owner):
        raise PortsideError(f"{folder} belongs to {recorded}. Run {SITE}, which gives this inventory its own folder.")


def write(folder: Path, owner: Owner) -> None:
    """Record the owner, or refuse another inventory's folder."""
    if not owner.machines:
        return
    check(folder, owner)
    # A copy of the inventory does not take the original's place, as it may be edited into another cluster's.
    if (recorded := read(folder)) and recorded.files and all(map(os.path.exists, recorded.files)):
        owner = replace(owner, files=recorded.files)
    # Relative paths still hold when the repository is moved.
    names = [os.path.relpath(path, folder.resolve()) for path in owner.files]
    text = pretty(formats.stamped(NAME, {"files": names, "machines": list(map(asdict, sorted(owner.machines)))}))
    if files.read(folder / NAME) != text:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        gitignore.add(folder, PATTERNS)
        files.write(folder / NAME, text, 0o600)


def _shared(ours: Iterable[Machine], theirs: Iterable[Machine]) -> int:
    """How many machines are in both lists."""
    addresses = {(each.host, each.via): each.node_address for each in theirs}
    pairs = [(each.node_address, addresses[each.host, each.via]) for each in ours if (each.host, each.via) in addresses]
    return sum(one == other or not (one and other) for one, other in pairs)
