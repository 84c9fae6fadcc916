"""Write the offline bundle of an inventory."""

from __future__ import annotations

import tempfile
from contextlib import suppress
from pathlib import Path

from ...module_utils._addons.kube_network_policies.description import NETWORK_POLICIES
from ...module_utils._host.system import commands
from ...module_utils._model.base.errors import PREFIX, PortsideError, as_variables
from ...module_utils._model.offline import Image
from ...module_utils._model.releases import images, versions
from ...module_utils._ops.proxy import node_proxy
from ..inventory import fetching
from ..inventory.inventory import Inventory
from ..inventory.problems import Problems
from . import bundle_file, needs
from .bundle_file import Bundle, Index
from .downloads import Downloads

_AT_ONCE = 4


@as_variables()
def write(inventory: Inventory, path: Path, problems: Problems) -> tuple[Index, bool]:
    """Fetch all, and write the file unless it has just that. Returns its index, and whether it was written."""
    earlier = None
    with suppress(PortsideError, FileNotFoundError):
        (found := Bundle(path)).verify()
        earlier = found
    path.parent.mkdir(parents=True, exist_ok=True)
    # Beside the bundle, as the disk for temporary files may be a small one.
    with tempfile.TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as folder:
        downloads = Downloads(inventory, Path(folder), earlier)
        _fetch_programs(inventory, downloads, problems)
        fetched = _fetch_images(inventory, downloads, problems)
        index: Index = {
            "architectures": inventory.cluster["architectures"],
            "files": dict(sorted(downloads.files.items())),
            "images": fetched,
            "packages": needs.packages(inventory),
        }
        if is_new := not earlier or earlier.index != index:
            bundle_file.write(path, index, downloads.take)
    return index, is_new


def _fetch_programs(inventory: Inventory, downloads: Downloads, problems: Problems) -> None:
    cluster = inventory.cluster
    machines = [machine for machine, name in versions.ARCHITECTURES.items() if name in cluster["architectures"]]
    # The last host of each kind stands for the others.
    kinds = {(own["containerd"], host in inventory.control_planes): own for host, own in inventory.hosts.items()}
    listed = {
        download: None
        for (_, is_control_plane), own in kinds.items()
        for machine in machines
        for download in needs.programs(cluster, own, is_control_plane, machine)
    }
    # Before requests run side by side, so that a wrong password is tried once.
    node_proxy.try_proxies(downloads.settings, [downloads.settings.mirrored(each.checksum_url) for each in listed])
    commands.in_parallel(downloads.digest, listed, _AT_ONCE)
    if any(own["crictl"] for own in inventory.hosts.values()):
        for machine in machines:
            try:
                downloads.digest(versions.crictl(cluster["kubernetes_version"], cluster["versions"], machine))
            except PortsideError as error:
                problems.warn(f"The bundle has no crictl: {error} To go without it, set {PREFIX}crictl: false.")


def _fetch_images(inventory: Inventory, downloads: Downloads, problems: Problems) -> dict[str, Image]:
    cluster, architectures = inventory.cluster, inventory.cluster["architectures"]
    wanted = needs.find_images(inventory, downloads, problems)
    needs.check_pinned_manifests(inventory, downloads, problems)
    problems.extend(warnings=wanted.always_pulled)
    problems.raise_any()
    of_cluster, found = wanted.of_control_planes | wanted.of_every_node, {}
    for name in sorted(of_cluster | wanted.of_workloads):
        with problems.catching(f"the image {name}: "):
            found[name] = downloads.image(name, architectures)
            if absent := [each for each in architectures if each not in found[name]["blobs"]]:
                sentence = f"it is not published for {', '.join(absent)}, which is in {PREFIX}architectures."
                if name in of_cluster or absent == architectures:
                    raise PortsideError(sentence)
                problems.warn(f"the image {name}: {sentence} Keep its pods off such nodes.")
    problems.raise_any()
    if fetching.may_get_network_policies(cluster):
        for name in map(images.stored_name, fetching.images_of(NETWORK_POLICIES, cluster)):
            try:
                found[name] = downloads.image(name, architectures)
            except PortsideError as error:
                problems.warn(
                    f"The bundle has no {name}: {error} To go without it, set {PREFIX}network_policies: false."
                )
    return found
