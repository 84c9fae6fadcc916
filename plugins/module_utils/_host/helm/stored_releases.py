"""helm's Secrets, one for each revision of a release.

They are read without helm, which would start three times for what one request gives, and has no command that ends an
unfinished revision.
"""

from __future__ import annotations

import base64
import gzip
import json
import zlib
from collections.abc import Mapping

from ..._model.base.errors import PortsideError
from ..._model.base.values import Json, merged
from ..._model.helm.revisions import Revision
from ..._model.kube import objects
from ..kube.kubectl import Kubectl


def history(kubectl: Kubectl, release: str, namespace: str, is_whole: bool = False) -> list[Revision]:
    """The revisions, oldest first. The superseded ones are most of them, and come only with `is_whole`."""
    selector = f"--selector=owner=helm,name={release}" + ("" if is_whole else ",status!=superseded")
    found = map(_decoded, kubectl.get("secrets", f"--namespace={namespace}", selector))
    return sorted(found, key=lambda each: each.number)


def label(kubectl: Kubectl, revision: Revision, labels: Mapping[str, str]) -> None:
    _patch(kubectl, revision, {"metadata": {"labels": labels}})


def mark_failed(kubectl: Kubectl, revision: Revision, description: str) -> None:
    """Store the revision as failed, as helm does when it is given the time."""
    record = merged(revision.record, {"info": {"status": "failed", "description": description}})
    encoded = base64.b64encode(base64.b64encode(gzip.compress(json.dumps(record).encode()))).decode()
    _patch(kubectl, revision, {"metadata": {"labels": {"status": "failed"}}, "data": {"release": encoded}})


def _patch(kubectl: Kubectl, revision: Revision, patch: Json) -> None:
    name = f"sh.helm.release.v1.{revision.record['name']}.v{revision.number}"
    kubectl.patch(patch, "secret", name, f"--namespace={revision.record['namespace']}")


def _decoded(secret: Json) -> Revision:
    try:
        record = json.loads(gzip.decompress(base64.b64decode(base64.b64decode(secret["data"]["release"]))))
    except (LookupError, ValueError, OSError, EOFError, zlib.error):
        raise PortsideError(f"helm's {objects.label(secret)} is damaged. Restore it, or delete it.") from None
    return Revision(record, secret["metadata"]["labels"])
