"""The support bundle on the controller: the nodes' parts, the report and the settings in one archive."""

from __future__ import annotations

import io
import os
import tarfile
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import quote

from ...module_utils._host.system import files
from ...module_utils._model.base import masking
from ...module_utils._model.base.errors import PortsideError
from ...module_utils._model.base.values import Json, pretty
from ...module_utils._model.health import scrubbing
from ...module_utils._ops.plan import Plan
from ..artifacts import gitignore
from ..artifacts.artifact_files import BUNDLES
from ..inventory import local_files, report
from ..inventory.inventory import Inventory
from . import diagnosis

_BY_TIME = f"/support-{gitignore.STAMP}.tar.gz"
_MOST_OF_A_NODE, _MOST_OF_ALL = 4 * 2**20, 64 * 2**20


def bytes_per_node(node_count: int) -> int:
    """How many bytes of text each node may add, before compression."""
    return min(_MOST_OF_A_NODE, _MOST_OF_ALL // node_count)


def contents(inventory: Inventory, results: Mapping[str, Json]) -> dict[str, str]:
    """The text of each file of the archive, by its name, with secrets masked.

    The nodes have masked what they know. The inventory may know more, such as a password that is not stored yet.
    """
    scrub = scrubbing.Scrubber(_secrets_of(inventory))
    found = {
        "report.txt": scrub(diagnosis.text(results)) + "\n",
        "settings.json": pretty(scrub.within(scrubbing.document(report.summary(inventory)))),
    }
    for host, result in results.items():
        for name, text in result.get("bundle", {}).items():
            # No name that a node gives may lead out of the folder that the archive is unpacked in.
            parts = [part for part in str(name).split("/") if part.strip(".")]
            found["/".join(["nodes", quote(host, safe=""), *parts])] = scrub(str(text))
    return found


def destination(artifacts: Path, chosen: str | None) -> tuple[Path, list[str]]:
    """The archive's path, and the lines of .gitignore for it. Raises if it cannot be written there."""
    path = local_files.expanded(chosen).absolute() if chosen else artifacts / BUNDLES
    patterns = [gitignore.pattern(path.name)]
    if not chosen or chosen.endswith("/") or os.path.isdir(path):
        path, patterns = path / f"support-{local_files.stamp(time.time())}.tar.gz", [_BY_TIME]
    local_files.check_writable(path.parent)
    if local_files.is_taken(path, _is_bundle):
        raise PortsideError(f"{path} exists, and is no support bundle. Choose another path.")
    gitignore.check(path, patterns)
    return path, patterns


def plan_writing(plan: Plan, artifacts: Path, chosen: str | None, texts: Mapping[str, str]) -> Path:
    """Add the writing of the archive to the plan, and return its path."""
    path, patterns = destination(artifacts, chosen)
    if not chosen:
        plan.then(partial(artifacts.mkdir, mode=0o700, parents=True, exist_ok=True))
    plan.then(partial(path.parent.mkdir, parents=True, exist_ok=True))
    plan.then(partial(gitignore.add, path.parent, patterns))
    plan.change(f"write {path}", partial(_write, path, texts))
    return path


def plan_tidying(plan: Plan, artifacts: Path) -> None:
    """Remove the bundles' folder if only our .gitignore is left. Bundles are the user's, and stay ignored."""
    folder = artifacts / BUNDLES
    is_empty = [path.name for path in folder.glob("*")] == [gitignore.NAME]
    if is_empty and gitignore.lines(folder) in (["*"], [_BY_TIME, gitignore.pattern(gitignore.NAME)]):
        plan.remove(folder)


def _is_bundle(path: Path) -> bool:
    with suppress(tarfile.TarError, EOFError, zlib.error), tarfile.open(path, "r:gz") as archive:
        return {"report.txt", "settings.json"} <= {name.partition("/")[2] for name in archive.getnames()}
    return False


def _secrets_of(inventory: Inventory) -> Iterator[str]:
    yield from masking.secrets_in([inventory.cluster, *inventory.hosts.values()])
    for entry in inventory.cluster["control_plane_files"]:
        yield from masking.secrets_in_file(entry.get("content", ""))


def _write(path: Path, texts: Mapping[str, str]) -> None:
    top = path.name.removesuffix(".gz").removesuffix(".tar")
    with files.replacing(path, 0o600) as file, tarfile.open(fileobj=file, mode="w:gz") as archive:
        for name, text in sorted(texts.items()):
            data, entry = text.encode(errors="replace"), tarfile.TarInfo(f"{top}/{name}")
            entry.size, entry.mode, entry.mtime = len(data), 0o600, int(time.time())
            archive.addfile(entry, io.BytesIO(data))
