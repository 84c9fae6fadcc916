"""A chart to install: where it comes from, under which name, and with which values."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from ..base import addresses, documents, scalars, urls, values
from ..base.errors import PortsideError, about
from ..base.values import Json, option, required
from ..kube import objects

KEYS = ("chart", "repo", "version", "release", "namespace", "values", "username", "password")
OCI = "oci://"
_VERSION = r"v?[0-9]+\.[0-9]+\.[0-9]+(?:-[0-9A-Za-z.-]+)?(?:\+[0-9A-Za-z.-]+)?"
_RELEASE = r"[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*"
_LONGEST_RELEASE = 53


@dataclass(frozen=True)
class Chart:
    # A name in `repo`, a URL, or the path of a folder or an archive. No URL here has credentials.
    chart: str
    release: str
    namespace: str
    repo: str = ""
    version: str = ""
    username: str = ""
    password: str = field(default="", repr=False)
    values: Json = field(default_factory=dict, repr=False)
    # Those of a folder or an archive, or the archive from the offline bundle, packed.
    files: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def title(self) -> str:
        return f"the release {self.namespace}/{self.release}"

    @property
    def digest(self) -> str:
        """A digest of the chart and its values. A folder counts by its files, and not by its path."""
        source = [self.files if is_local(vars(self)) else self.chart, self.repo, self.version.removeprefix("v")]
        return values.digest(json.dumps([source, self.values], sort_keys=True), 32)


def entry(given: Mapping[str, Any]) -> Json:
    """Parse the fields of a chart, all but `values`. Those that are not given and have no default are left out."""
    found = _source(required(given, "chart", values.line), option(given, "repo", values.line) or "")
    for name, parse in (("version", _version), ("username", values.text), ("password", values.password)):
        if (value := option(given, name, parse)) and found.setdefault(name, value) != value:
            raise PortsideError(f"{name} differs from the one inside the URL. Keep one.")
    if ("username" in found) != ("password" in found):
        raise PortsideError("give both username and password, or neither.")
    if is_local(found) and "username" in found:
        raise PortsideError(f"{found['chart']} is a path, which needs no username. Add repo, or remove that.")
    is_pinned = "version" in found or "@sha256:" in found["chart"]
    if not is_pinned and ("repo" in found or found["chart"].startswith(OCI)):
        raise PortsideError(f"the chart {found['chart']} needs a version, so that each run gets the same one.")
    by_chart = re.sub(rf"(-{_VERSION})?\.(tgz|tar\.gz)$|@.*", "", posixpath.basename(found["chart"].partition("?")[0]))
    with about("release"):
        found["release"] = release_name(given.get("release") or by_chart)
    return {**found, "namespace": option(given, "namespace", addresses.namespace) or "default"}


def is_entry(item: object) -> bool:
    """Whether an entry of the manifests is a chart."""
    return isinstance(item, Mapping) and "chart" in item and not objects.is_object(item)


def is_local(parsed: Mapping[str, Any]) -> bool:
    """Whether this entry's chart is a folder or an archive."""
    return "://" not in parsed["chart"] and not parsed.get("repo")


def release_name(value: object) -> str:
    name = values.word(value)
    if not re.fullmatch(_RELEASE, name) or len(name) > _LONGEST_RELEASE:
        raise PortsideError(
            f'"{name}" cannot name a release. Give up to {_LONGEST_RELEASE} lower-case letters, digits and hyphens.'
        )
    return name


def is_values_file(part: object) -> bool:
    return isinstance(part, str) and bool(re.fullmatch(r"(?i)[^\n:={]+\.(ya?ml|json)", part.strip()))


def merged_values(parts: object, reading: scalars.Reading = scalars.with_numbers) -> Json:
    """Mappings and YAML texts, each laid over those before it, as helm does with several files."""
    found: Json = {}
    for part in values.items(parts):
        if is_values_file(part):
            raise PortsideError(f"there is no file {part} on the controller.")
        if isinstance(part, str) and not all(isinstance(each, (dict, type(None))) for each in documents.parse(part)):
            raise PortsideError("expected a mapping, or the name of a file that ends in .yml, .yaml or .json.")
        for document in documents.read(part, reading):
            found = values.merged(found, document)
    return found


def is_same_version(one: str, other: str) -> bool:
    return one.removeprefix("v") == other.removeprefix("v")


def oci_reference(url: str) -> tuple[str, str]:
    """The URL without its tag, and that as a version. A tag cannot hold a plus sign, so helm writes an underscore."""
    tagged = re.fullmatch(r"(oci://[^/]+/[^:@]+):([^/@]+)", url)
    return (tagged[1], tagged[2].replace("_", "+")) if tagged else (url, "")


def _source(chart: str, repo: str) -> Json:
    """The fields that `chart` and `repo` give, also those inside a URL."""
    if repo and "://" in chart:
        raise PortsideError("chart is a URL, so repo would be ignored. Remove one of them.")
    if not repo:
        with about("chart"):
            return _of_url(chart) if "://" in chart else {"chart": chart.rstrip("/") or chart}
    # A chart's own manual writes it as ALIAS/NAME, after `helm repo add`.
    if not (name := re.fullmatch(r"(?:[\w-][\w.-]*/)?([\w-][\w.-]*)", chart)):
        raise PortsideError(f'with repo, chart is a name, and "{chart}" is none. For a path, remove repo.')
    with about("repo"):
        if repo.lower().startswith(OCI):
            return _of_url(f"{repo.rstrip('/')}/{name[1]}")
        found = _of_url(repo.removesuffix("index.yaml").rstrip("/"))
    return {**found, "repo": found["chart"], "chart": name[1]}


def _of_url(written: str) -> Json:
    scheme, _, rest = written.partition("://")
    scheme, (address, at, digest) = scheme.lower(), rest.partition("@sha256:")
    _, credentials, location = urls.split_typed(address)
    if urls.is_ambiguous(credentials):
        raise PortsideError("the URL has a raw @ # ? / % or space in its credentials. Give username and password.")
    if scheme not in (*urls.SCHEMES, "oci") or not re.match(r"[\w.:\[\]-]+(/\S*)?$", location):
        raise PortsideError(f"{urls.quoted(written)}: expected an https://, http:// or oci:// URL.")
    if scheme == "oci" and "/" not in location.rstrip("/"):
        raise PortsideError(f"{urls.quoted(written)} names no chart. Write oci://REGISTRY/PATH/CHART.")
    urls.parse(f"https://{location}")
    url, tag = oci_reference(f"{scheme}://{location.rstrip('/')}")
    username, _, password = map(unquote, credentials.partition(":"))
    found = {"chart": url + at + digest, "version": tag and _version(tag), "username": username, "password": password}
    return {name: value for name, value in found.items() if value}


def _version(value: object) -> str:
    written = str(value) if isinstance(value, float) else values.word(value)
    if not re.fullmatch(_VERSION, written):
        raise PortsideError(f'"{written}" is not one exact version. Write all three parts, like 1.4.0, and no range.')
    return written
