"""This control plane's etcd, through its JSON gateway, as a node has no etcdctl."""

from __future__ import annotations

import base64
import hashlib
import http.client
import json
import os
import re
import shutil
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ..._model.base import addresses, urls
from ..._model.base.errors import PortsideError, remove_node_command
from ..._model.base.values import Json
from ..._model.control_plane import etcd_space, quorum
from ..kubeadm import kubeadm
from ..system import commands, files, timeouts

# A member that has just restarted needs a moment, and etcd takes no change of members for 5 s after that.
SETTLE_SECONDS = 30
DEFAULT_FOLDER = "/var/lib/etcd"
_MAINTENANCE_SECONDS = 900
_KEYS_AT_ONCE = 200


def flag(name: str) -> str | None:
    """The value of a flag in etcd's manifest on this host."""
    return kubeadm.manifest_value("etcd", rf"--{name}=([^\s,\"']+)")


def is_local() -> bool:
    """Whether this host runs an etcd member."""
    return flag("advertise-client-urls") is not None


def may_ask() -> bool:
    """Whether this user may read the client key for etcd."""
    return os.access(kubeadm.CA.parent / "etcd/healthcheck-client.key", os.R_OK)


def quota(url: str) -> float:
    """The quota that a member runs with, in bytes. Only its metrics have it."""
    with _asking("/metrics", None, url) as answer:
        found = re.search(rb"(?m)^etcd_server_quota_backend_bytes (\S+)", answer.read())
    return etcd_space.quota(int(float(found[1])) if found else 0)


def members() -> list[Json]:
    """Each member with its health, size and alarms.

    One that is only full counts as healthy: it votes, and must take the change that gives it room.
    """

    def described(member: Json) -> Json:
        url = next(filter(_is_healthy, [] if member.get("isLearner") else member.get("clientURLs", [])), None)
        status: Json = {}
        with suppress(PortsideError):
            status = _ask("/v3/maintenance/status", {}, url) if url else {}
        return {
            "id": member["ID"],
            "name": member.get("name", ""),
            "address": urls.parse(member["peerURLs"][0]).host,
            "is_learner": member.get("isLearner", False),
            "is_healthy": url is not None,
            "url": url,
            "size": int(status.get("dbSize", 0)),
            "size_in_use": int(status.get("dbSizeInUse", 0)),
            "alarms": sorted({each["alarm"] for each in raised if each["memberID"] == member["ID"]}),
        }

    listed = _ask("/v3/cluster/member/list", {})["members"]
    raised: list[Json] = []
    with suppress(PortsideError):  # without a quorum, there is no answer
        raised = _alarms(None)
    # The alarm of a member that has left still stops all writes.
    known = {member["ID"] for member in listed}
    raised = [each if each["memberID"] in known else {**each, "memberID": listed[0]["ID"]} for each in raised]
    return sorted(commands.in_parallel(described, listed, len(listed)), key=quorum.label)


def members_if_known() -> list[Json]:
    """Like `members`, but empty where this host runs no etcd or its member does not answer."""
    with suppress(PortsideError):
        return members() if is_local() else []
    return []


def require_health(but: str | None = None) -> None:
    """Wait until every member is healthy, or fail.

    `but` names a member that may be down, as its own change may be its repair.
    """

    def obstacle() -> str | None:
        try:
            return ", ".join(name for name in quorum.unhealthy(members()) if name != but)
        except PortsideError:
            return None if but else kubeadm.node_name()

    if is_local() and (names := commands.wait(obstacle, SETTLE_SECONDS, interval=1)):
        raise PortsideError(
            f"the etcd member {names} is not healthy, and a control plane changes only while every member is. "
            f"Repair it, or take it out with {remove_node_command(names.replace(' ', ''))}."
        )


def remove(member: Json) -> None:
    def obstacle() -> str | None:
        reason = _why_refused("/v3/cluster/member/remove", {"ID": member["id"]}, timeout=15) or ""
        # A member that removes itself may stop before it answers.
        return None if "member not found" in reason or "server stopped" in reason else reason

    commands.wait_or_fail(obstacle, SETTLE_SECONDS, f"the etcd member {quorum.label(member)} was not removed", 1)


def values_below(prefix: str, url: str | None = None) -> list[bytes]:
    """The value of each key with this prefix."""
    return [value for _, value in entries_below(prefix, url)]


def entries_below(prefix: str, url: str | None = None) -> Iterator[tuple[str, bytes]]:
    """Each key with this prefix and its value, as this member has them. They are read a page at a time."""
    start = prefix.encode()
    ends, has_more = {"key": start, "range_end": start[:-1] + bytes([start[-1] + 1])}, True
    while has_more:
        body = {name: base64.b64encode(key).decode() for name, key in ends.items()}
        page = _ask("/v3/kv/range", {**body, "serializable": True, "limit": _KEYS_AT_ONCE}, url, timeout=60)
        has_more = page.get("more", False)
        for each in page.get("kvs", []):
            key = base64.b64decode(each["key"])
            ends["key"] = key + b"\0"
            yield key.decode(), base64.b64decode(each.get("value", ""))


def defragment(url: str) -> int:
    """Drop a member's old revisions and rewrite its file without them. It serves nobody meanwhile. Returns its size."""
    revision = _ask("/v3/maintenance/status", {}, url)["header"]["revision"]
    reason = _why_refused("/v3/kv/compaction", {"revision": revision, "physical": True}, url, _MAINTENANCE_SECONDS)
    if reason and "has been compacted" not in reason:  # that answer too comes only once this member is through
        raise PortsideError(reason)
    _ask("/v3/maintenance/defragment", {}, url, _MAINTENANCE_SECONDS)
    return int(_ask("/v3/maintenance/status", {}, url)["dbSize"])


def end_space_alarms(url: str | None = None) -> None:
    for each in _alarms(url):
        if each["alarm"] == etcd_space.FULL:
            _ask("/v3/maintenance/alarm", {"action": "DEACTIVATE", **each}, url)


def why_silent(url: str | None = None) -> str | None:
    """Why the member at this URL, by default this host's, does not answer. None if it does."""
    return _why_refused("/v3/maintenance/status", {}, url)


def _why_refused(path: str, body: Json, url: str | None = None, timeout: float = 3) -> str | None:
    try:
        _ask(path, body, url, timeout)
    except PortsideError as error:
        return str(error)
    return None


def save_snapshot(path: Path) -> None:
    """Stream a snapshot into the file, and check it.

    It ends with the digest of what came before, which is how etcd's own tools store it.
    """
    digest, last = hashlib.sha256(), b""
    with _asking("/v3/maintenance/snapshot", {}, timeout=60) as answer, path.open("wb") as file:
        for line in filter(bytes.strip, answer):
            digest.update(last)
            last = base64.b64decode(json.loads(line).get("result", {}).get("blob", ""))
            file.write(last)
    if last != digest.digest():
        raise PortsideError("etcd's snapshot ended early. Try again.")


def copy_database(path: Path) -> None:
    """Make a snapshot from the file of a member that does not run."""
    source = Path(flag("data-dir") or DEFAULT_FOLDER, "member/snap/db")
    changed_at = os.stat(source).st_mtime_ns
    shutil.copyfile(source, path)
    if os.stat(source).st_mtime_ns != changed_at:
        raise PortsideError(f"etcd does not answer, but still writes to {source}. Try again.")
    with path.open("r+b") as file:
        file.write(files.sha256(file))


def _alarms(url: str | None) -> list[Json]:
    return list(_ask("/v3/maintenance/alarm", {"action": "GET"}, url).get("alarms", []))


def _is_healthy(url: str) -> bool:
    with suppress(PortsideError):
        return bool(_ask(f"/health?exclude={etcd_space.FULL}", None, url)["health"] == "true")
    return False


def _own_url() -> str:
    """The URL of this host's member. Loopback is preferred, as it outlasts a change of the host's address."""
    first = flag("listen-client-urls")
    is_loopback = first and addresses.within(urls.parse(first).host, ["127.0.0.0/8", "::1/128"])
    return (first if is_loopback else flag("advertise-client-urls")) or ""


def _ask(path: str, body: Json | None, url: str | None = None, timeout: float = 3) -> Json:
    with _asking(path, body, url, timeout) as answer:
        return dict(json.load(answer))


@contextmanager
def _asking(
    path: str, body: Json | None, url: str | None = None, timeout: float = 3
) -> Iterator[http.client.HTTPResponse]:
    site = urls.parse(place := url or _own_url())
    try:
        with closing(_connection(site.scheme == "https", site.host, site.port, timeouts.scaled(timeout))) as link:
            link.request("GET" if body is None else "POST", path, None if body is None else json.dumps(body))
            answer = link.getresponse()
            if answer.status != 200:
                raise PortsideError(f"etcd at {place} says: {answer.read(300).decode(errors='replace')}")
            yield answer
    except (OSError, http.client.HTTPException, ValueError) as error:
        raise PortsideError(f"etcd at {place} does not answer: {error}") from None


def _connection(has_tls: bool, host: str, port: int, timeout: float) -> http.client.HTTPConnection:
    if not has_tls:
        return http.client.HTTPConnection(host, port, timeout=timeout)
    folder, tls = kubeadm.CA.parent / "etcd", ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    tls.load_verify_locations(folder / "ca.crt")
    tls.load_cert_chain(folder / "healthcheck-client.crt", folder / "healthcheck-client.key")
    return http.client.HTTPSConnection(host, port, timeout=timeout, context=tls)
