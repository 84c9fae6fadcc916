"""The support bundle on the controller: the nodes' parts, the report and the settings in one archive."""

from __future__ import annotations

import io
import tarfile
import time
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from urllib.parse import quote

from ..module_utils._host import files
from ..module_utils._model import masking, scrubbing
from ..module_utils._model.values import Json, pretty
from ..module_utils._ops.plan import Plan
from . import diagnosis, report
from .inventory import Inventory

FOLDER = "bundles"
_GITIGNORE = "*\n"
_MOST_OF_A_NODE, _MOST_OF_ALL = 4 * 2**20, 64 * 2**20


def room_of_each(node_count: int) -> int:
    """Bytes of text, before compression."""
    return min(_MOST_OF_A_NODE, _MOST_OF_ALL // node_count)


def contents(inventory: Inventory, results: Mapping[str, Json]) -> dict[str, str]:
    """The nodes have masked what they know. The inventory may know more, such as a password that is not stored yet."""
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


def plan_writing(result: Plan, artifacts: Path, chosen: Path | None, texts: Mapping[str, str]) -> Path:
    path = chosen or artifacts / FOLDER
    if chosen is None:
        if not artifacts.exists():
            result.then(partial(artifacts.mkdir, mode=0o700, parents=True))
        result.then(partial(files.write, path / ".gitignore", _GITIGNORE))
    if chosen is None or chosen.is_dir():
        path /= time.strftime("support-%Y%m%dT%H%M%SZ.tar.gz", time.gmtime())
    result.change(f"write {path}", partial(_write, path, texts))
    return path


def plan_tidying(result: Plan, artifacts: Path) -> None:
    """A bundle is the user's, and stays ignored for as long as it is there."""
    folder = artifacts / FOLDER
    is_empty = folder.is_dir() and [path.name for path in folder.iterdir()] == [".gitignore"]
    if is_empty and files.read(folder / ".gitignore") == _GITIGNORE:
        result.remove(folder)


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
