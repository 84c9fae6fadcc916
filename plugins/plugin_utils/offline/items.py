"""The files that a bundle can hold, and their names in it. A name has no secret, and reads well in a message."""

from __future__ import annotations

import base64
import platform
import shutil
import sys
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import IO, Union

from ...module_utils._host.kube import kustomize, manifest_files
from ...module_utils._host.releases import programs
from ...module_utils._host.system import files
from ...module_utils._model.base import urls, values
from ...module_utils._model.base.errors import PortsideError
from ...module_utils._model.base.values import Json
from ...module_utils._model.helm import charts
from ...module_utils._model.helm.charts import Chart
from ...module_utils._model.releases import versions
from ...module_utils._model.releases.versions import Download
from ..runner import output


@dataclass(frozen=True)
class Manifest:
    url: str


@dataclass(frozen=True)
class RemoteResource:
    """The objects that kustomize builds of a URL in a kustomization."""

    url: str


@dataclass(frozen=True)
class KubeadmImages:
    """The images that this version of kubeadm chooses. Only the program knows its tags of etcd and CoreDNS."""

    version: str


Item = Union[Download, Manifest, RemoteResource, Chart, KubeadmImages]


def name_of(item: Item) -> str:
    if isinstance(item, Download):
        return item.url
    if isinstance(item, Manifest):
        return _public(item.url)
    if isinstance(item, RemoteResource):
        return f"the kustomize resource {_public(item.url)}"
    if isinstance(item, KubeadmImages):
        return f"kubeadm's list of images for {item.version}"
    words = ("the chart", _public(item.chart), item.version.removeprefix("v"), item.repo and f"of {_public(item.repo)}")
    return " ".join(filter(None, words))


def _public(url: str) -> str:
    """A query may be a signature, and may also choose the version. So a digest stands for it."""
    location, _, query = url.partition("?")
    # No URL of a chart has credentials, and its @ belongs to a digest.
    shown = location if location.startswith(charts.OCI) else urls.public(location)
    return shown + (f"?({values.digest(query, 8)})" if query else "")


class Supply(ABC):
    """Where the items come from: the web while a bundle is written, and the bundle after that."""

    @abstractmethod
    def digest(self, item: Item) -> str:
        """The digest of the item's content. Raises if that cannot be had."""

    @abstractmethod
    def open(self, digest: str) -> AbstractContextManager[IO[bytes]]:
        """The content with that digest."""

    def can_have(self, item: Item) -> bool:
        return True

    def read(self, item: Item) -> bytes:
        with self.open(self.digest(item)) as file:
            return file.read()

    def self_contained(self, entry: Json) -> Json:
        """An entry of the manifests, whose files are read already, with all that a node would fetch for it."""
        if "kustomization" in entry:
            copied = kustomize.with_copies(entry["kustomization"], lambda url: self.read(RemoteResource(url)))
            return {**entry, "kustomization": copied}
        if "chart" in entry and not charts.is_local(entry):
            return {**entry, "files": {"chart.tgz": base64.b64encode(self.read(Chart(**entry))).decode()}}
        if "src" not in entry:
            return entry
        found = manifest_files.parse(urls.public(entry["src"]), self.read(Manifest(entry["src"])))
        return {**{key: entry[key] for key in entry if key != "src"}, "definition": found}

    def program(self, name: str, cluster: Json) -> str:
        """The path of kubeadm, kubectl or helm on the controller: the cluster's own version, if that runs here."""
        machine = platform.machine()
        if sys.platform == "linux" and machine in versions.ARCHITECTURES:
            of_nodes = versions.downloads(cluster["kubernetes_version"], cluster["versions"], machine)
            known = (*of_nodes, versions.helm(cluster["versions"].get("helm"), machine))
            download = next(each for each in known if each.component == name)
            if self.can_have(download):
                return self._unpacked(download)
        if found := shutil.which(name):
            return found
        raise PortsideError(f"it needs {name} on the controller, to find the images. Install it, or run this on Linux.")

    def _unpacked(self, download: Download) -> str:
        folder = output.RUN_FOLDER / (digest := self.digest(download))
        if not (path := folder / download.component).exists():
            target = folder / "archive" if download.archive else path
            with self.open(digest) as source, files.replacing(target, 0o700, durable=False) as file:
                shutil.copyfileobj(source, file, 2**20)
            if download.archive:
                programs.extract(download, target, str(folder))
        return str(path)
