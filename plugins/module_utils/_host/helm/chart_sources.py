"""Bring a chart onto this host, through the proxy and the mirrors.

helm pulls from a registry. A repository is ours to read: its index names archives on other hosts, which helm would
not ask a mirror for, and it takes a password only on its command line or in a file of its own.
"""

from __future__ import annotations

import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ..._model.base import limits, urls
from ..._model.base.errors import PortsideError, about
from ..._model.helm import charts, repository_index
from ..._model.helm.charts import OCI, Chart
from ..._model.proxy.proxy import ProxySettings
from ..kube import packed_files
from ..proxy import registries, web
from ..system import files
from .helm import Helm

Mirrors = Mapping[str, list[str]]


def fetch(helm: Helm, chart: Chart, settings: ProxySettings, registry_mirrors: Mirrors) -> str:
    """The path of the chart's folder or archive, which lasts as long as `helm`."""
    folder = Path(tempfile.mkdtemp(dir=helm.folder))
    if chart.files:
        packed_files.unpack(chart.files, folder)
    elif chart.chart.startswith(OCI):
        _pull(helm, chart, settings, registry_mirrors, folder)
    elif not chart.repo:
        _download(with_login(chart.chart, chart, settings), "", settings, folder)
    else:
        url, digest = _look_up(chart, settings)
        if url.startswith(OCI):
            # The repository's password is not the registry's.
            moved = replace(chart, chart=charts.oci_reference(url)[0], username="", password="")
            _pull(helm, moved, settings, registry_mirrors, folder)
        else:
            _download(with_login(web.next_url(f"{chart.repo}/", url), chart, settings), digest, settings, folder)
    return str(files.contents(folder)[0])


def with_login(url: str, chart: Chart, settings: ProxySettings) -> str:
    """The URL with the chart's password, which goes neither to a mirror nor to another host than its own."""
    is_own = urls.parse(url).origin == urls.parse(chart.repo or chart.chart).origin and settings.mirrored(url) == url
    return urls.with_credentials(url, chart.username, chart.password) if is_own else url


def _look_up(chart: Chart, settings: ProxySettings) -> tuple[str, str]:
    url = f"{chart.repo}/index.yaml"
    with tempfile.TemporaryFile() as index:
        web.download(with_login(url, chart, settings), settings, index, repository_index.MAX_BYTES)
        index.seek(0)
        with about(urls.public(settings.mirrored(url))):
            return repository_index.find(index, chart.chart, chart.version)


def _download(url: str, digest: str, settings: ProxySettings, folder: Path) -> None:
    with (folder / "chart.tgz").open("w+b") as archive:
        web.download(url, settings, archive, limits.MAX_BYTES)
        archive.seek(0)
        if digest and digest != (found := files.sha256(archive).hex()):
            source = urls.public(settings.mirrored(url))
            raise PortsideError(f"checksum mismatch for {source}: it has {found}, but the index says {digest}.")


def _pull(helm: Helm, chart: Chart, settings: ProxySettings, registry_mirrors: Mirrors, folder: Path) -> None:
    def pull(place: registries.Place) -> None:
        options = [f"--version={chart.version}"] * bool(chart.version) + ["--plain-http"] * place.is_plain
        logins = f"--registry-config={place.logins}"
        helm.run("pull", OCI + place.repository, f"--destination={folder}", logins, *options, extra=place.variables)

    registries.from_first(
        pull, chart.chart.removeprefix(OCI), settings, registry_mirrors, chart.username, chart.password
    )
