"""The revisions of a release, as helm stores them, and our labels on them.

helm copies a revision's labels to the next, also in an upgrade by hand, and a rollback brings its target's back. So
none of ours counts by being there: each is compared with the revision that has it.
"""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..base import documents
from ..base.values import Json, dig, digest
from ..kube import objects

# The digest of the chart and values that we gave, the number of the revision that we made of them, and the digest of
# what helm stored, once that was ready.
INPUTS, TRIED, READY = (f"portside.k8s/{name}" for name in ("inputs", "tried", "ready"))
# helm's own, on each object of a release.
_OWNER = ("meta.helm.sh/release-name", "meta.helm.sh/release-namespace")
POLICY = "helm.sh/resource-policy"
_NAME_OF_DEFINITION = re.compile(r"""name["']?: *["']?([a-z0-9-]+(?:\.[a-z0-9-]+){2,})""")
# Stands for a release in a list of objects.
_API_VERSION, KIND = "helm.sh/v3", "Release"


@dataclass(frozen=True)
class Revision:
    record: Json = field(repr=False)
    labels: Mapping[str, str] = field(default_factory=dict)

    @property
    def number(self) -> int:
        return int(self.record["version"])

    @property
    def status(self) -> str:
        return str(self.record["info"]["status"])

    @property
    def chart(self) -> str:
        """Its name and version, as `helm list` has them."""
        return f"{dig(self.record, 'chart', 'metadata', 'name')}-{self.version}"

    @property
    def version(self) -> str:
        return str(dig(self.record, "chart", "metadata", "version"))

    @property
    def values(self) -> Json:
        return self.record.get("config") or {}

    @property
    def digest(self) -> str:
        return digest(json.dumps([self.record.get("manifest"), self.values], sort_keys=True), 32)

    @property
    def is_unfinished(self) -> bool:
        return self.status.startswith("pending") or self.status == "uninstalling"

    @property
    def was_deployed(self) -> bool:
        return self.status in ("deployed", "superseded")

    @property
    def is_unproven(self) -> bool:
        """Whether we have made it, and have not seen it ready."""
        return self.labels.get(TRIED) == str(self.number) and self.labels.get(READY) != self.digest

    @property
    def applies_on_server(self) -> bool:
        """Whether it uses server-side apply, as one does that helm 4 has installed."""
        return self.record.get("apply_method") == "ssa"

    def is_made_of(self, inputs: str) -> bool:
        """Whether it is deployed from the chart and values with this digest."""
        is_untouched = self.is_unproven or self.labels.get(READY) == self.digest
        return self.status == "deployed" and self.labels.get(INPUTS) == inputs and is_untouched

    def objects(self, with_definitions: bool = True) -> list[Json]:
        """What it consists of. Definitions are most of a chart's text, and slow to parse."""
        texts = re.split(r"(?m)^---$", self.record.get("manifest") or "")
        return _objects([each for each in texts if with_definitions or f"\nkind: {objects.DEFINITION}\n" not in each])

    def definitions(self) -> list[Json]:
        """A reference to each definition in the chart's own crds/, and maybe more: a search is quicker than parsing."""
        shipped = [each for each in dig(self.record, "chart", "files", default=[]) if each["name"].startswith("crds/")]
        texts = (base64.b64decode(each.get("data") or "").decode(errors="replace") for each in shipped)
        names = {name for text in texts for name in _NAME_OF_DEFINITION.findall(text)}
        return [objects.named("apiextensions.k8s.io/v1", objects.DEFINITION, name) for name in sorted(names)]

    def hooks(self) -> list[Json]:
        return _objects([each["manifest"] for each in self.record.get("hooks") or []])

    def as_object(self) -> Json:
        """The release as an object, whose uid stays the same until it is uninstalled."""
        found = reference(self.record["name"], self.record["namespace"])
        found["metadata"].update(uid=self.record["info"].get("first_deployed", ""), labels=self.labels)
        return found


def reference(release: str, namespace: str) -> Json:
    return objects.named(_API_VERSION, KIND, release, namespace)


def is_release(item: Json) -> bool:
    return (item["apiVersion"], item["kind"]) == (_API_VERSION, KIND)


def installed(history: Sequence[Revision]) -> Revision | None:
    """The last revision, unless the release was uninstalled and has only kept its history."""
    return history[-1] if history and history[-1].status != "uninstalled" else None


def needs_install(history: Sequence[Revision]) -> bool:
    """Also after an install that has failed, so that the chart's hooks for an install run."""
    return installed(history) is None or not any(each.was_deployed for each in history)


def since_deployed(history: Sequence[Revision]) -> list[Revision]:
    """The revisions whose objects may be in the cluster: the last that was deployed, and all after it."""
    found: list[Revision] = []
    for each in history:
        found = [] if each.status == "uninstalled" else [each] if each.was_deployed else [*found, each]
    return found


def as_file(definitions: str) -> Json:
    """A text of definitions, as a revision has a file of its chart."""
    return {"name": "crds/all.yaml", "data": base64.b64encode(definitions.encode()).decode()}


def owner_of(item: Json) -> tuple[str, ...] | None:
    """The name and the namespace of the release that a live object belongs to."""
    found = tuple(dig(item, "metadata", "annotations", name) for name in _OWNER)
    return found if all(found) else None


def is_kept(item: Json) -> bool:
    """Whether helm leaves the object in the cluster when its release drops it."""
    return str(dig(item, "metadata", "annotations", POLICY)).strip().lower() == "keep"


def _objects(texts: list[str]) -> list[Json]:
    """Many a chart repeats a key, and helm takes the last."""
    parsed = documents.parse("\n---\n".join(texts), allows_repeats=True)
    return objects.read([each for each in parsed if dig(each, "metadata", "name") or dig(each, "items")])
