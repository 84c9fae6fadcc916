"""Read from the API server without starting kubectl.

On two cores a read takes 14 ms this way and 98 ms through kubectl.

Only a plain success counts. For anything else the caller asks kubectl, so errors are always in its words.
"""

from __future__ import annotations

import base64
import http.client
import json
import ssl
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from ..._model.base import documents
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json
from ..._model.kube.api_paths import Read
from ..proxy import trust
from ..system import files

_SECONDS = 3
_CA, _CERTIFICATE, _KEY = "certificate-authority-data", "client-certificate-data", "client-key-data"


@dataclass(frozen=True)
class Access:
    server: str
    tls: ssl.SSLContext
    headers: dict[str, str]


def only_context(kubeconfig: bytes) -> tuple[Json, Json] | None:
    """The cluster and the user of a kubeconfig that has one of each, as kubeadm's have. None for any other."""
    with suppress(PortsideError, ValueError, LookupError, TypeError, OSError):
        (document,) = documents.read(kubeconfig.decode())
        (cluster,), (user,), (context,) = (document[kind] for kind in ("clusters", "users", "contexts"))
        names = (context["name"], context["context"]["cluster"], context["context"]["user"])
        if names == (document["current-context"], cluster["name"], user["name"]):
            own = dict(user["user"])
            # A kubelet's certificate is in a file of its own, as it is rotated.
            for name in ("client-certificate", "client-key"):
                if (path := Path(own.get(name, ""))).is_absolute():
                    del own[name]
                    own[f"{name}-data"] = base64.b64encode(path.read_bytes()).decode()
            return cluster["cluster"], own
    return None


def access_for(cluster: Json, user: Json) -> Access | None:
    """How to ask a kubeconfig's cluster directly. None if it has more than a CA and a certificate or a token."""
    if set(cluster) != {"server", _CA} or set(user) not in ({_CERTIFICATE, _KEY}, {"token"}):
        return None
    url = urlsplit(cluster["server"])
    if url.scheme != "https" or url.path.strip("/"):
        return None
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    tls.verify_flags |= trust.PARTIAL_CHAIN  # the cluster's CA may be an intermediate one
    tls.load_verify_locations(cadata=base64.b64decode(cluster[_CA]).decode())
    if "token" in user:
        return Access(cluster["server"], tls, {"Authorization": f"Bearer {user['token']}"})
    with files.private("\n".join(base64.b64decode(user[part]).decode() for part in (_CERTIFICATE, _KEY))) as pair:
        tls.load_cert_chain(pair)
    return Access(cluster["server"], tls, {})


def text(access: Access, path: str, server: str | None) -> str | None:
    """The body at this path, or None unless the server answers 200."""
    answers = _ask(access, [path], server)
    return answers[0][1] if answers and answers[0][0] == 200 else None


def found(access: Access, reads: Sequence[Read]) -> list[Json] | None:
    """The objects that exist, as kubectl prints them. None if kubectl must be asked."""
    answers = _ask(access, [each.path for each in reads], None)
    if answers is None or any(not _is_plain(*answer) for answer in answers):
        return None
    listed = []
    for read, (status, body) in zip(reads, answers):
        document = json.loads(body) if status == 200 else {"items": []}
        for item in document.get("items", [document]) or []:
            item["metadata"].pop("managedFields", None)
            listed.append({"apiVersion": read.kind.api_version, "kind": read.kind.name, **item})
    return listed


def _is_plain(status: int, body: str) -> bool:
    """Whether the answer is an object, or says that one is missing. A missing kind is not named in its 404."""
    return body.startswith("{") and (status == 200 or (status == 404 and '"details":{"name":' in body))


def _ask(access: Access, paths: Sequence[str], server: str | None) -> list[tuple[int, str]] | None:
    link = http.client.HTTPSConnection(urlsplit(server or access.server).netloc, timeout=_SECONDS, context=access.tls)
    with suppress(OSError, ValueError, http.client.HTTPException), closing(link):
        answers = []
        for path in paths:
            link.request("GET", path, headers={"User-Agent": "portside.k8s", **access.headers})
            response = link.getresponse()
            answers.append((response.status, response.read().decode()))
        return answers
    return None
