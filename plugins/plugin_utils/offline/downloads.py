"""Fetch the items and the images of a new bundle, each once. What an earlier bundle has is taken from there."""

from __future__ import annotations

import base64
import hashlib
import json
import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from ...module_utils._host.helm import chart_sources
from ...module_utils._host.helm.helm import Helm
from ...module_utils._host.kube import kustomize
from ...module_utils._host.kubeadm import kubeadm
from ...module_utils._host.proxy import registries, web
from ...module_utils._host.proxy.registries import Place
from ...module_utils._host.releases import staging
from ...module_utils._host.system import files
from ...module_utils._model.base import limits, urls
from ...module_utils._model.base.errors import PREFIX, PortsideError
from ...module_utils._model.base.values import Json, dig
from ...module_utils._model.helm.charts import Chart
from ...module_utils._model.kubeadm.kubeadm_config import CLUSTER, INIT
from ...module_utils._model.offline import Image
from ...module_utils._model.proxy.proxy import ProxySettings
from ...module_utils._model.releases import images
from ...module_utils._model.releases.versions import Download
from ..inventory import effective
from ..inventory.inventory import Inventory
from . import image_tools
from .bundle_file import BLOBS, Bundle
from .items import Item, KubeadmImages, Manifest, RemoteResource, Supply, name_of

_OCI_TYPES = {True: "application/vnd.oci.image.index.v1+json", False: "application/vnd.oci.image.manifest.v1+json"}
# A node takes no build that needs more than the first version of its architecture.
_PLAIN_VARIANTS = (None, "", "v1", "v8")


class Downloads(Supply):
    """Fetches into a folder, with the proxy, the mirrors and the CAs of the first control plane."""

    def __init__(self, inventory: Inventory, folder: Path, earlier: Bundle | None) -> None:
        self._inventory, self._folder, self._earlier = inventory, folder, earlier
        own, cluster = inventory.hosts[inventory.control_plane], inventory.cluster
        direct = effective.cluster_no_proxy(cluster, own, cluster["node_cidrs"])
        self.settings = ProxySettings().updated({**own, "cluster_no_proxy": direct})
        self._registry_mirrors = own["registry_mirrors"]
        self._tool = image_tools.installed()
        self.files: dict[str, str] = {}
        (folder / BLOBS).mkdir(parents=True)

    def digest(self, item: Item) -> str:
        if (name := name_of(item)) not in self.files:
            self.files[name] = self._program(item) if isinstance(item, Download) else self._keep(self._fetch(item))
        return self.files[name]

    def open(self, digest: str) -> AbstractContextManager[IO[bytes]]:
        if self._earlier and self._earlier.has(digest):
            return self._earlier.open(digest)
        return self._path(digest).open("rb")

    @contextmanager
    def take(self, digest: str) -> Iterator[IO[bytes]]:
        """Open a content for the last time, so that the disk need not hold the bundle twice."""
        with self.open(digest) as file:
            yield file
        files.remove(self._path(digest))

    def image(self, name: str, architectures: Sequence[str]) -> Image:
        """Fetch an image for those of the architectures that it is published for."""
        image = images.parse(name)
        fetch = partial(self._image, image, architectures)
        return registries.from_first(fetch, f"{image.registry}/{image.path}", self.settings, self._registry_mirrors)

    def _program(self, download: Download) -> str:
        """A host's pin is for its own architecture, which is unknown here. So any pin will do."""
        pins = {own["checksums"].get(download.component) for own in self._inventory.hosts.values()}
        known = self._earlier.index["files"].get(download.url) if self._earlier else None
        if known and (known in pins or pins == {None}):
            return known
        with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as file, staging.naming_the_version(download):
            web.download(download.url, self.settings, file)
            file.seek(0)
            found = files.sha256(file).hex()
        if found not in pins and (None not in pins or found != staging.expected_digest(download, {}, self.settings)):
            source = "its checksum file" if None in pins else f"{PREFIX}checksums.{download.component}"
            url = urls.public(self.settings.mirrored(download.url))
            raise PortsideError(f"checksum mismatch for {url}: it has {found}, and {source} has another.")
        os.replace(file.name, self._path(found))
        return found

    def _fetch(self, item: Manifest | RemoteResource | Chart | KubeadmImages) -> bytes:
        program = partial(self.program, cluster=self._inventory.cluster)
        if isinstance(item, Manifest):
            return web.fetch(item.url, self.settings, limits.MAX_BYTES)
        if isinstance(item, KubeadmImages):
            # kubeadm would judge the controller's own name and address.
            node = {"nodeRegistration": {"name": "node"}, "localAPIEndpoint": {"advertiseAddress": "192.0.2.1"}}
            listed = kubeadm.images(
                {INIT: node, CLUSTER: {"kubernetesVersion": f"v{item.version}"}}, program("kubeadm")
            )
            return json.dumps(listed).encode()
        if isinstance(item, RemoteResource):
            text = base64.b64encode(json.dumps({"resources": [item.url]}).encode()).decode()
            packed = {"folder": ".", "files": {"kustomization.yaml": text}, "links": {}}
            built = kustomize.build_packed(packed, self.settings, program("kubectl"))
            return "\n---\n".join(json.dumps(each, ensure_ascii=False) for each in built).encode()
        helm = Helm(program("helm"), os.devnull)
        return Path(chart_sources.fetch(helm, item, self.settings, self._registry_mirrors)).read_bytes()

    def _image(self, image: images.Image, architectures: Sequence[str], place: Place) -> Image:
        text = self._tool.manifest(place, f"@{image.digest}" if image.digest else f":{image.tag}")
        digest, document = self._keep(text), json.loads(text)
        if "manifests" in document:
            blobs = {each: self._for_architecture(place, document, each) for each in architectures}
        elif "layers" in document:
            listed = self._copy(place, digest)
            built_for = self._document(listed[0]).get("architecture")
            blobs = {each: listed for each in architectures if built_for in (each, None, "")}
        else:
            raise PortsideError("its manifest has Docker's schema 1, which containerd no longer runs. Push it again.")
        return {
            "media_type": document.get("mediaType") or _OCI_TYPES["manifests" in document],
            "digest": digest,
            "size": len(text),
            "blobs": {each: [digest, *listed] for each, listed in blobs.items() if listed},
        }

    def _for_architecture(self, place: Place, index: Json, architecture: str) -> list[str]:
        """Fetch what an index has for one architecture. containerd also wants each entry that names no platform."""
        found = []
        for entry in index["manifests"]:
            platform = entry.get("platform")
            is_ours = (dig(platform, "os"), dig(platform, "architecture")) == ("linux", architecture)
            if not platform or (is_ours and platform.get("variant") in _PLAIN_VARIANTS):
                if not self._has(digest := _hex(entry)):
                    self._keep(self._tool.manifest(place, f"@{entry['digest']}"))
                inner = self._document(digest)
                is_index = "manifests" in inner
                found += [
                    digest,
                    *(self._for_architecture(place, inner, architecture) if is_index else self._copy(place, digest)),
                ]
        return found

    def _copy(self, place: Place, digest: str) -> list[str]:
        """Fetch the configuration and the layers of a manifest, and return their digests in that order."""
        manifest = self._document(digest)
        listed = list(map(_hex, (manifest["config"], *manifest["layers"])))
        if not all(map(self._has, listed)):
            self._tool.copy(place, digest, self._folder)
        return listed

    def _document(self, digest: str) -> Json:
        with self.open(digest) as file:
            return dict(json.load(file))

    def _keep(self, content: bytes) -> str:
        self._path(digest := hashlib.sha256(content).hexdigest()).write_bytes(content)
        return digest

    def _has(self, digest: str) -> bool:
        return self._path(digest).exists() or bool(self._earlier and self._earlier.has(digest))

    def _path(self, digest: str) -> Path:
        return self._folder / BLOBS / digest


def _hex(descriptor: Json) -> str:
    """A registry's word becomes a file's name, so it must be a digest and nothing else."""
    if not (match := re.fullmatch("sha256:([0-9a-f]{64})", str(descriptor.get("digest")))):
        raise PortsideError("its manifest has a digest that is no SHA-256.")
    return match[1]
