"""The images in containerd's namespace for Kubernetes."""

from __future__ import annotations

import io
import json
import tarfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ..._model.base.errors import PortsideError
from ..._model.offline import Image
from ..system import commands, systemd

UNIT = "containerd.service"
# The kubelet's garbage collection spares an image with the first label. The second says that we have set the first.
_PINNED = {"io.cri-containerd.pinned": "pinned", "portside.k8s/pinned": "true"}
_CTR = ("ctr", "--namespace=k8s.io")
_IMPORT_SECONDS = 1800


class Stored(NamedTuple):
    digest: str
    is_pinned: bool
    is_pinned_by_us: bool


def names() -> set[str]:
    """The images that the node has, each also without its tag."""
    return {name for reference in _list("images", "--quiet") for name in (reference, reference.rpartition(":")[0])}


def stored() -> dict[str, Stored]:
    """The images that the node has, by name."""
    rows = [line.split() for line in _list("images")[1:]]
    return {
        row[0]: Stored(row[2].removeprefix("sha256:"), *(f"{label}=" in row[-1] for label in _PINNED)) for row in rows
    }


def blobs() -> set[str]:
    """The digests of the manifests and layers that the node has."""
    return {each.removeprefix("sha256:") for each in _list("content", "--quiet")}


def add(name: str, image: Image, architecture: str, folder: Path) -> None:
    """Import an image. The folder has the blobs that the node lacks, which are used up.

    containerd unpacks an image when a container first needs it, so a node spends no disk on those that run elsewhere.
    """
    entry = {"mediaType": image["media_type"], "digest": f"sha256:{image['digest']}", "size": image["size"]}
    index = {"schemaVersion": 2, "manifests": [{**entry, "annotations": {"io.containerd.image.name": name}}]}
    path = folder / "image.tar"
    with tarfile.open(path, "w") as archive:
        for member, document in (("oci-layout", {"imageLayoutVersion": "1.0.0"}), ("index.json", index)):
            header, content = tarfile.TarInfo(member), json.dumps(document).encode()
            header.size = len(content)
            archive.addfile(header, io.BytesIO(content))
        for blob in filter(Path.exists, (folder / digest for digest in image["blobs"][architecture])):
            archive.add(blob, f"blobs/sha256/{blob.name}")
            blob.unlink()
    options = ("--no-unpack", f"--platform=linux/{architecture}")
    commands.run(*_CTR, "images", "import", *options, str(path), timeout=_IMPORT_SECONDS)
    path.unlink()
    # containerd does not look for an image's layers until it unpacks them.
    if not blobs().issuperset(image["blobs"][architecture]):
        commands.run(*_CTR, "images", "delete", name)
        raise PortsideError(f"containerd lacks a layer of {name} after the import. Run again.")


def pin(name: str) -> None:
    _label(name, (f"{label}={value}" for label, value in _PINNED.items()))


def unpin(name: str) -> None:
    _label(name, (f"{label}=" for label in _PINNED))


def _label(name: str, labels: Iterable[str]) -> None:
    commands.run(*_CTR, "images", "label", name, *labels)


def _list(kind: str, *options: str) -> list[str]:
    """The lines that ctr prints. None while containerd does not run."""
    if not commands.find("ctr") or not systemd.is_active(UNIT):
        return []
    return commands.run(*_CTR, kind, "list", *options, check=False).stdout.splitlines()
