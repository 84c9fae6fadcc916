"""Give a call what it needs of the offline bundle. Manifests and charts go with it, and the node asks for the rest."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

from ...module_utils._addons import registry
from ...module_utils._model.base import documents
from ...module_utils._model.base.errors import PortsideError
from ...module_utils._model.base.values import Json
from ...module_utils._model.offline import Offer
from ..cluster.desired_state import Offline
from ..offline.items import Manifest
from ..offline.reading import FromBundle
from ..runner import output
from ..runner.action import RemoteAction
from .context import StepContext

OPTION = "offline_bundle"
_WITH_IMAGES = ("node_prepare", "image_import")


def added_to(options: Json, module: str, context: StepContext, offline: Offline) -> Json:
    """The options of a module that has OPTION, so that it fetches nothing."""
    supply = _opened(offline["path"])
    index = supply.bundle.index
    names = offline["control_plane_images" if context.is_control_plane else "worker_images"]
    urls = [each.manifest_for(context.cluster) for each in registry.chosen(context.cluster) if each.module == module]
    offer: Offer = {
        "programs": index["files"],
        "manifests": {url: documents.decode(supply.read(Manifest(url))) for url in urls if url},
        "images": {name: index["images"][name] for name in names} if module in _WITH_IMAGES else {},
        "folder": "",
    }
    found = {**options, OPTION: offer}
    if "manifest" in options:
        found["manifest"] = supply.self_contained(options["manifest"])
    if "sources" in options:
        found["sources"] = list(map(supply.self_contained, options["sources"]))
    return found


def deliver(
    action: RemoteAction, offline: Offline, options: Json, lacking: list[str], call: Callable[[Json], Json]
) -> Json:
    """Send the files that a call has asked for, and make that call again. They are on the node only for that time."""
    bundle, sent = _opened(offline["path"]).bundle, set[str]()
    with action.remote_file("") as folder, tempfile.TemporaryDirectory(dir=output.RUN_FOLDER) as scratch:
        while True:
            for digest in lacking:
                bundle.extract(digest, copy := Path(scratch, "file"))
                action.put_file(copy, folder + digest)
            result = call({**options, OPTION: {**options[OPTION], "folder": folder}})
            sent.update(lacking)
            # The node may have lost a layer since it has asked.
            if not (lacking := result.get("lacking", [])):
                return result
            if sent.intersection(lacking):
                raise PortsideError(
                    f"root cannot read what was sent to {folder}. Set ansible_remote_tmp to a local disk."
                )


@cache
def _opened(path: str) -> FromBundle:
    return FromBundle(Path(path))
