"""This control plane's etcd, through its JSON gateway, as a node has no etcdctl."""

from __future__ import annotations

import base64
import hashlib
import http.client
import json
import ssl
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from .._model import quorum, urls
from .._model.errors import PortsideError
from .._model.values import Json
from . import commands, kubeadm

# A member that has just restarted needs a moment, and etcd takes no change of members for 5 s after that.
SETTLE_SECONDS = 30


def flag(name: str) -> str | None:
    return kubeadm.manifest_value("etcd", rf"--{name}=([^\s,\"']+)")


def is_local() -> bool:
    return flag("advertise-client-urls") is not None


def members() -> list[Json]:
    def described(member: Json) -> Json:
        return {
            "id": member["ID"],
            "name": member.get("name", ""),
            "address": urls.parse(member["peerURLs"][0]).host,
            "is_learner": member.get("isLearner", False),
            "is_healthy": not member.get("isLearner") and any(map(_is_healthy, member.get("clientURLs", []))),
        }

    with _asking("/v3/cluster/member/list", {}) as answer:
        listed = json.load(answer)["members"]
    with ThreadPoolExecutor() as pool:
        return sorted(pool.map(described, listed), key=quorum.label)


def require_health(but: str | None = None) -> None:
    """`but` names a member that may be down, as its own change may be its repair."""

    def obstacle() -> str | None:
        try:
            return ", ".join(name for name in quorum.unhealthy(members()) if name != but)
        except PortsideError:
            return None if but else kubeadm.node_name()

    if is_local() and (names := commands.wait(obstacle, SETTLE_SECONDS, interval=1)):
        raise PortsideError(
            f"the etcd member {names} is not healthy, and a control plane changes only while every member is. "
            "Repair it, or take it out with remove_node.yml."
        )


def remove(member: Json) -> None:
    def obstacle() -> str | None:
        try:
            with _asking("/v3/cluster/member/remove", {"ID": member["id"]}, timeout=15):
                return None
        except PortsideError as error:
            # A member that removes itself may stop before it answers.
            is_gone = "member not found" in str(error) or "server stopped" in str(error)
            return None if is_gone else str(error)

    if reason := commands.wait(obstacle, SETTLE_SECONDS, interval=1):
        raise PortsideError(f"the etcd member {quorum.label(member)} was not removed: {reason}")


def save_snapshot(path: Path) -> None:
    """The stream ends with the digest of what came before it, which is how etcd's own tools store it."""
    digest, last = hashlib.sha256(), b""
    with _asking("/v3/maintenance/snapshot", {}, timeout=60) as answer, path.open("wb") as file:
        for line in filter(bytes.strip, answer):
            digest.update(last)
            last = base64.b64decode(json.loads(line).get("result", {}).get("blob", ""))
            file.write(last)
    if last != digest.digest():
        raise PortsideError("etcd's snapshot ended early. Try again.")


def _is_healthy(url: str) -> bool:
    with suppress(PortsideError), _asking("/health", None, url) as answer:
        return bool(json.load(answer)["health"] == "true")
    return False


@contextmanager
def _asking(
    path: str, body: Json | None, url: str | None = None, timeout: float = 3
) -> Iterator[http.client.HTTPResponse]:
    site, folder = urls.parse(url or flag("advertise-client-urls") or ""), kubeadm.CA.parent / "etcd"
    try:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        tls.load_verify_locations(folder / "ca.crt")
        tls.load_cert_chain(folder / "healthcheck-client.crt", folder / "healthcheck-client.key")
        with closing(http.client.HTTPSConnection(site.host, site.port, timeout=timeout, context=tls)) as link:
            link.request("GET" if body is None else "POST", path, None if body is None else json.dumps(body))
            answer = link.getresponse()
            if answer.status != 200:
                raise PortsideError(f"etcd at {site.origin} says: {answer.read(300).decode(errors='replace')}")
            yield answer
    except (OSError, http.client.HTTPException, ValueError) as error:
        raise PortsideError(f"etcd at {site.origin} does not answer: {error}") from None
