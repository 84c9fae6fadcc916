"""All that an inventory needs from outside. Writing a bundle and checking one both ask here."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...module_utils._addons import registry
from ...module_utils._addons.description import AddOn
from ...module_utils._addons.kube_network_policies.description import NETWORK_POLICIES
from ...module_utils._host.kube import manifest_files
from ...module_utils._host.proxy.packages import rpm_names
from ...module_utils._model.base.errors import PREFIX
from ...module_utils._model.base.values import Json
from ...module_utils._model.kube import image_uses, objects
from ...module_utils._model.proxy.mirrors import ANY_REGISTRY
from ...module_utils._model.releases import images, versions
from ...module_utils._model.releases.versions import Download
from ...module_utils._ops.node import node_prepare, selinux
from ..inventory import fetching, manifests
from ..inventory.inventory import Inventory
from ..inventory.problems import Problems
from .items import KubeadmImages, Manifest, Supply
from .rendering import Renderer


@dataclass
class Images:
    """Images by the names that containerd has for them."""

    # These two must exist for every architecture.
    of_control_planes: set[str] = field(default_factory=set)
    of_every_node: set[str] = field(default_factory=set)
    # These may run on some nodes only, and go to all that can run them.
    of_workloads: set[str] = field(default_factory=set)
    # A sentence for each container that the kubelet would not start from an image that it has.
    always_pulled: list[str] = field(default_factory=list)


def programs(cluster: Json, own: Json, is_control_plane: bool, machine: str, glibc: str = "") -> list[Download]:
    """What a host of that kind cannot do without. `own` has its settings."""
    found = versions.downloads(cluster["kubernetes_version"], cluster["versions"], machine, glibc)
    found = [each for each in found if own["containerd"] == "upstream" or each.component not in node_prepare.PACKAGED]
    if is_control_plane and fetching.chart_sources(cluster):
        found.append(versions.helm(cluster["versions"].get("helm"), machine))
    return found


def add_on_manifests(cluster: Json) -> dict[str, Manifest]:
    """By the add-on's name."""
    return {each.name: Manifest(url) for each in registry.chosen(cluster) if (url := each.manifest_for(cluster))}


def check_pinned_manifests(inventory: Inventory, supply: Supply, problems: Problems) -> None:
    """Refuse an add-on's manifest that differs from the checksum that a control plane has for it."""
    for name, manifest in add_on_manifests(inventory.cluster).items():
        for pin in filter(None, {inventory.hosts[host]["checksums"].get(name) for host in inventory.control_planes}):
            with problems.catching(f"{PREFIX}offline_bundle: "):
                if pin != (found := supply.digest(manifest)):
                    problems.add(f"{PREFIX}checksums.{name} is {pin}, and {manifest.url} has {found}.")


def packages(inventory: Inventory) -> dict[str, list[str]]:
    """For each family of distributions, the packages that some host will install unless it has them."""
    cluster, found = inventory.cluster, set(node_prepare.BASE_PACKAGES)
    floats = bool(cluster["control_plane_vip"] or cluster["ingress_vip"])
    for own in inventory.hosts.values():
        found.update(fetching.packages(cluster, own, floats), ["containerd"] * (own["containerd"] == "package"))
    if fetching.may_get_network_policies(cluster):
        found.update(NETWORK_POLICIES.packages)
    return {"debian": sorted(found), "red_hat": sorted({*rpm_names(list(found)), *selinux.PACKAGES})}


def find_images(inventory: Inventory, supply: Supply, problems: Problems) -> Images:
    """The images of the cluster, its add-ons and its manifests. It reads every manifest and chart on the way."""
    cluster, found = inventory.cluster, Images(of_workloads=set(inventory.cluster["offline_images"]))
    with problems.catching(f"{PREFIX}offline_bundle: "):
        known = json.loads(supply.read(KubeadmImages(cluster["kubernetes_version"])))
        for is_control_plane, names in ((True, found.of_control_planes), (False, found.of_every_node)):
            listed = fetching.cluster_images(cluster, is_control_plane)
            names.update(map(images.stored_name, images.with_tags(listed, known)))
    for add_on in registry.chosen(cluster):
        with problems.catching(f"{PREFIX}offline_bundle: "):
            found.of_every_node.update(map(images.stored_name, _of_add_on(add_on, cluster, supply)))
    renderer = Renderer(supply, cluster)
    for setting in ("cni_manifests", "manifests"):
        for entry, label in zip(inventory.objects[setting], manifests.labels(cluster[setting])):
            with problems.catching(subject := f"{PREFIX}{setting}: {label}: "):
                for use in image_uses.in_objects(renderer.objects_of(supply.self_contained(entry))):
                    found.of_workloads.add(use.image)
                    if use.is_always_pulled and not _has_mirror(inventory, use.image):
                        found.always_pulled.append(
                            f"{subject}{use.owner} pulls {use.image} at each start, which fails without a network. "
                            f"Give it {use.policy_key}: IfNotPresent."
                        )
    return found


def _of_add_on(add_on: AddOn, cluster: Json, supply: Supply) -> Iterator[str]:
    """Where it has a manifest, that decides, as only it knows some of the tags."""
    if not (url := add_on.manifest_for(cluster)):
        yield from fetching.images_of(add_on, cluster)
        return
    ours = {images.parse(default.partition(":")[0]).name: name for name, default in add_on.images.items()}
    for item in manifest_files.parse(url, supply.read(Manifest(url))):
        for reference in (container["image"] for container in objects.containers(item)):
            yield images.chosen(cluster["images"].get(ours.get(images.parse(reference).name)), reference)


def _has_mirror(inventory: Inventory, reference: str) -> bool:
    """Whether the nodes are told of a registry within their reach for it."""
    names = {images.parse(reference).registry, ANY_REGISTRY}
    return any(names & own["registry_mirrors"].keys() for own in inventory.hosts.values())
