"""What the settings make a node fetch: its images, its packages and its URLs."""

from __future__ import annotations

from ...module_utils._addons import registry
from ...module_utils._addons.description import AddOn
from ...module_utils._addons.kube_network_policies.description import NETWORK_POLICIES
from ...module_utils._host.kube import kustomize
from ...module_utils._model.base import values
from ...module_utils._model.base.errors import PREFIX, PortsideError, about
from ...module_utils._model.base.values import Json
from ...module_utils._model.control_plane import floating
from ...module_utils._model.proxy import mirrors
from ...module_utils._model.releases import images, versions
from . import manifests

_ON_EVERY_NODE = ("kube_proxy", "coredns")
# By kube-proxy's mode: what a reset needs to remove its rules.
_KUBE_PROXY_PACKAGES = {"nftables": ["nftables"], "ipvs": ["ipset", "ipvsadm"]}


def cluster_config(cluster: Json) -> Json:
    """The user's ClusterConfiguration, with the fields that make kubeadm use portside_images."""
    with about(f"{PREFIX}images"):
        of_images = images.for_kubeadm(cluster["images"], cluster["kubernetes_version"])
        for path, value in values.leaves(of_images):
            if values.dig(cluster["cluster_config"], *path, default=value) != value:
                raise PortsideError(f"{PREFIX}cluster_config has another {'.'.join(path)}. Keep one of the two.")
        if "etcd" in of_images and values.dig(cluster["cluster_config"], "etcd", "external"):
            raise PortsideError(f"etcd would be ignored, as {PREFIX}cluster_config has an external one. Remove it.")
    return values.merged(cluster["cluster_config"], of_images)


def node_images(cluster: Json, is_control_plane: bool) -> list[str]:
    """The images that a node pulls: kubeadm's, the pause image and the chosen add-ons'."""
    return list(dict.fromkeys([*cluster_images(cluster, is_control_plane), *add_on_images(cluster)]))


def cluster_images(cluster: Json, is_control_plane: bool) -> list[str]:
    """kubeadm's images and the pause image. On a control plane, kubeadm pulls its own pause image in any case."""
    of_kubeadm = images.of_kubeadm(cluster_config(cluster), cluster["kubernetes_version"])
    if values.dig(cluster["cluster_config"], "proxy", "disabled"):
        del of_kubeadm["kube_proxy"]
    found = [reference for name, reference in of_kubeadm.items() if is_control_plane or name in _ON_EVERY_NODE]
    found.append(images.chosen(cluster["images"].get("pause"), of_kubeadm["pause"]))
    with about(f"{PREFIX}cluster_config: imageRepository"):
        return list(map(images.reference, found))


def add_on_images(cluster: Json) -> list[str]:
    """The images of the chosen add-ons."""
    return [reference for each in registry.chosen(cluster) for reference in images_of(each, cluster)]


def images_of(add_on: AddOn, cluster: Json) -> list[str]:
    return [
        images.reference(
            images.chosen(cluster["images"].get(name), default.format(version=cluster["versions"][add_on.name]))
        )
        for name, default in add_on.images.items()
    ]


def may_get_network_policies(cluster: Json) -> bool:
    """Whether a new cluster gets kube-network-policies by default, provided that its kernels can run it."""
    return cluster["network_policies"] is None and cluster["cni"] == "flannel"


def undecided_policies(cluster: Json) -> Json | None:
    """The images of kube-network-policies, and whether it is the default. None if portside_network_policies is set."""
    if cluster["network_policies"] is not None:
        return None
    return {"images": images_of(NETWORK_POLICIES, cluster), "is_default": may_get_network_policies(cluster)}


def packages(cluster: Json, own: Json, floats: bool) -> list[str]:
    """What a host needs beside the packages that all do. `floats` is whether it shares a floating address."""
    return [
        *_KUBE_PROXY_PACKAGES.get(cluster["kube_proxy_config"].get("mode"), ()),
        *(name for each in registry.chosen(cluster) for name in each.packages),
        *own["packages"],
        *(floating.PACKAGES if floats else ()),
    ]


def manifest_urls(cluster: Json) -> list[str]:
    """The URLs of the chosen add-ons' manifests and of the user's."""
    found = [url for each in registry.chosen(cluster) if (url := each.manifest_for(cluster))]
    entries = [*cluster["cni_manifests"], *cluster["manifests"]]
    return found + [entry["src"] for entry in entries if "src" in entry and not manifests.is_file(entry)]


def chart_sources(cluster: Json) -> list[Json]:
    """Each chart's entry without its values."""
    entries = [*cluster["cni_manifests"], *cluster["manifests"]]
    return [{key: entry[key] for key in entry if key != "values"} for entry in entries if "chart" in entry]


def unused(cluster: Json, hosts: dict[str, Json]) -> list[str]:
    """Warnings about images and mirrors that this inventory makes no use of."""
    found = [
        f"{PREFIX}images: {name} is not used, as {PREFIX}{each.setting} is {cluster[each.setting]}."
        for each in registry.ADD_ONS.values()
        for name in each.images
        if name in cluster["images"] and not each.is_chosen(cluster) and cluster[each.setting] is not None
    ]
    used = {name for each in registry.chosen(cluster) for name in each.images}
    found += [
        f"{PREFIX}images: {name} is not used, as this version of {each.title} has no such image."
        for each in registry.ADD_ONS.values()
        for name in sorted((cluster["images"].keys() & each.images.keys()) - used)
        if each.is_chosen(cluster)
    ]
    every_url = manifest_urls(cluster) + [
        url
        for machine in versions.ARCHITECTURES
        for download in (
            *versions.downloads(cluster["kubernetes_version"], cluster["versions"], machine),
            versions.crictl(cluster["kubernetes_version"], cluster["versions"], machine),
        )
        for url in (download.url, download.checksum_url)
    ]
    # An index or a kustomization may lead to any site.
    entries = [*cluster["cni_manifests"], *cluster["manifests"]]
    if chart_sources(cluster) or any(kustomize.folder_of(each["src"]) for each in filter(manifests.is_file, entries)):
        return found
    for prefix in sorted({prefix for own in hosts.values() for prefix in own["download_mirrors"]}):
        if not any(mirrors.prefix_of(url, {prefix: ""}) for url in every_url):
            found.append(
                f"{PREFIX}download_mirrors: no download of this inventory starts with {prefix}. "
                "Programs come from https://dl.k8s.io and https://github.com."
            )
    return found
