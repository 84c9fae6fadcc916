"""The images of a cluster's components, and other references in their place."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from ..base import urls, values
from ..base.errors import PortsideError, each, setting
from ..base.values import Json
from ..proxy.mirrors import DOCKER_HUB
from . import versions

# kubeadm has one repository for these four, and their tag is the Kubernetes version.
KUBERNETES = ("kube_apiserver", "kube_controller_manager", "kube_scheduler", "kube_proxy")
# Their places in the ClusterConfiguration.
_OWN_REPOSITORY = {"etcd": ("etcd", "local"), "coredns": ("dns",)}
OF_KUBEADM = (*KUBERNETES, *_OWN_REPOSITORY, "pause")
_REFERENCE = re.compile(
    r"(?:(?P<registry>localhost(?::[0-9]+)?|[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+(?::[0-9]+)?|[A-Za-z0-9-]+:[0-9]+)/)?"
    r"(?P<path>[a-z0-9][a-z0-9._-]*(?:/[a-z0-9][a-z0-9._-]*)*)"
    r"(?::(?P<tag>\w[\w.-]{0,127}))?(?:@(?P<digest>sha256:[0-9a-f]{64}))?",
    re.ASCII,
)


@dataclass(frozen=True)
class Image:
    registry: str
    path: str
    tag: str = ""
    digest: str = ""

    def __str__(self) -> str:
        return f"{self.registry}/{self.path}{self.tag and ':'}{self.tag}{self.digest and '@'}{self.digest}"

    @property
    def name(self) -> str:
        """The last part of its path."""
        return self.path.rpartition("/")[2]

    @property
    def repository(self) -> str:
        """All that comes before the image's own name, which is what kubeadm calls a repository."""
        return f"{self.registry}/{self.path}".rpartition("/")[0]


def parse(value: object) -> Image:
    """Split an image reference. One with no registry is on Docker Hub."""
    written = values.word(value)
    match = _REFERENCE.fullmatch(written)
    if not match:
        shown = written if re.fullmatch(r"[^@]*@sha256:\w*", written) else urls.public(written)
        raise PortsideError(
            f'"{shown}": expected an image reference, like registry.example.com/team/name:tag, '
            "in lower case and with no scheme or credentials."
        )
    if re.fullmatch(r"v?[0-9]+(\.[0-9]+)+", written):
        raise PortsideError(f'"{written}" is only a tag. Write it like registry.example.com/team/name:{written}.')
    registry = (match["registry"] or DOCKER_HUB).lower()
    path = f"library/{match['path']}" if registry == DOCKER_HUB and "/" not in match["path"] else match["path"]
    return Image(registry, path, match["tag"] or "", match["digest"] or "")


def reference(value: object) -> str:
    """Parse an image reference into its full form."""
    return str(parse(value))


def chosen(given: object, default: str) -> str:
    """The given image, or else the default. One with neither tag nor digest gets the default's."""
    if not given:
        return default
    image = parse(given)
    if image.tag or image.digest:
        return str(image)
    return str(replace(parse(default), registry=image.registry, path=image.path))


def for_kubeadm(given: Mapping[str, str], kubernetes_version: str) -> Json:
    """The part of the ClusterConfiguration that makes kubeadm use these images. It fixes their names."""
    named = {name: parse(given[name]) for name in (*KUBERNETES, *_OWN_REPOSITORY) if name in given}
    configuration: Json = {}
    for name, image in named.items():
        tag = f"v{kubernetes_version}" if name in KUBERNETES else image.tag
        digest = image.digest if name in _OWN_REPOSITORY and image.tag else ""
        possible = replace(parse(f"{image.repository}/{name.replace('_', '-')}"), tag=tag, digest=digest)
        if replace(image, tag=image.tag or tag) != possible:
            raise PortsideError(f"{name}: kubeadm cannot run {image}. Copy the image to {possible}, and name that.")
        if name in _OWN_REPOSITORY:
            fields = {"imageRepository": image.repository, "imageTag": f"{tag}{digest and '@'}{digest}"}
            own = values.nest(_OWN_REPOSITORY[name], {key: value for key, value in fields.items() if value})
            configuration = values.merged(configuration, own)
    repositories = {named[name].repository if name in named else None for name in KUBERNETES}
    if len(repositories) > 1:
        raise PortsideError(
            f"kubeadm takes {', '.join(KUBERNETES)} from one repository. "
            f"Give all four there, or set imageRepository in {setting('cluster_config')}."
        )
    repository = repositories.pop()
    return {**configuration, "imageRepository": repository} if repository else configuration


def of_kubeadm(configuration: Json, kubernetes_version: str) -> dict[str, str]:
    """What kubeadm pulls. The tags of etcd and CoreDNS are left out where it chooses them itself."""
    repository = configuration.get("imageRepository") or versions.DEFAULT_IMAGE_REPOSITORY
    found = {name: f"{repository}/{name.replace('_', '-')}:v{kubernetes_version}" for name in KUBERNETES}
    for name, path in _OWN_REPOSITORY.items():
        own = values.dig(configuration, *path, "imageRepository", default=repository)
        folder = "/coredns" if (name, own) == ("coredns", versions.DEFAULT_IMAGE_REPOSITORY) else ""
        tag = values.dig(configuration, *path, "imageTag")
        found[name] = f"{own}{folder}/{name}" + (f":{tag}" if tag else "")
    if values.dig(configuration, "etcd", "external"):
        del found["etcd"]
    return {**found, "pause": versions.pause_image(kubernetes_version, repository)}


def with_tags(references: Iterable[str], of_kubeadm: Mapping[str, str]) -> list[str]:
    """The references, each without a tag given that of kubeadm's image of its name. Any other such one is left out."""
    found = []
    for image in map(parse, references):
        if image.tag or image.digest:
            found.append(str(image))
        elif own := of_kubeadm.get(image.name):
            found.append(str(replace(image, tag=parse(own).tag)))
    return found


def stored_name(reference: str) -> str:
    """The name under which containerd looks for an image. A digest stands for the tag."""
    image = parse(reference.removeprefix("index.") if reference.startswith(f"index.{DOCKER_HUB}/") else reference)
    return str(replace(image, tag="" if image.digest else image.tag or "latest"))


def stored_names(value: object) -> list[str]:
    """Parse a list of images."""
    return each(stored_name, values.words(value))
