"""Give a node the images of the offline bundle that it lacks, and keep them from the kubelet's garbage collection."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial
from pathlib import Path

from ..._host.node import image_store
from ..._host.system import machine
from ..._model.offline import Offer
from ..._model.releases import versions
from ..plan import Options, Plan


def plan(options: Options) -> Plan:
    result = Plan()
    converge(result, options["offline_bundle"])
    if options["unpin_others"]:
        unpin(result, keep=options["offline_bundle"]["images"])
    return result


def converge(result: Plan, bundle: Offer) -> None:
    """Import and pin the bundle's images. An image that is not published for this architecture is left out."""
    architecture = versions.ARCHITECTURES[machine.architecture()]
    stored, needed = image_store.stored(), list[str]()
    for name, image in bundle["images"].items():
        if architecture not in image["blobs"]:
            continue
        if name not in stored or stored[name].digest != image["digest"]:
            needed += image["blobs"][architecture]
            add = partial(image_store.add, name, image, architecture, Path(bundle["folder"]))
            result.change(f"import {name} from the offline bundle", add)
            result.then(partial(image_store.pin, name))
        elif not stored[name].is_pinned:
            result.change(f"keep {name} from the kubelet's garbage collection", partial(image_store.pin, name))
    if needed:
        # An image's own manifest comes in any case, so that there is a folder to work in.
        present = image_store.blobs() - {image["digest"] for image in bundle["images"].values()}
        result.ask_for(bundle, (digest for digest in needed if digest not in present))


def unpin(result: Plan, keep: Collection[str] = ()) -> None:
    """Take our pin off all images but these."""
    for name, image in image_store.stored().items():
        if image.is_pinned_by_us and name not in keep:
            result.change(f"leave {name} to the kubelet's garbage collection", partial(image_store.unpin, name))
