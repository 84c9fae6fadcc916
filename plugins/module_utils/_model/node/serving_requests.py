"""Which requests for a kubelet's serving certificate we approve: a node's, for its own name and addresses."""

from __future__ import annotations

import base64
import ipaddress
import re
from collections.abc import Collection, Iterable

from ..base import addresses
from ..base.values import Json, dig
from ..proxy.certificates import elements

FIELD = "serverTLSBootstrap"
_SIGNER, _USER, _GROUP = "kubernetes.io/kubelet-serving", "system:node:", "system:nodes"
_USAGES = {"digital signature", "key encipherment", "server auth"}
_PEM = re.compile(rb"-----BEGIN CERTIFICATE REQUEST-----\n([A-Za-z0-9+/=\n]+)-----END CERTIFICATE REQUEST-----\n?")
# Object identifiers, as DER has them.
_COMMON_NAME, _ORGANISATION, _ALTERNATIVE_NAMES = b"\x55\x04\x03", b"\x55\x04\x0a", b"\x55\x1d\x11"
_EXTENSION_REQUEST = bytes.fromhex("2a864886f70d01090e")
# The tags of the kinds of name in RFC 5280, 4.2.1.6.
_DNS, _ADDRESS = 0x82, 0x87
_KINDS = {0x81: "email", _DNS: "DNS", 0x86: "URI"}


def pending(requests: Iterable[Json]) -> list[Json]:
    """The requests for a kubelet's serving certificate that nobody has approved or denied."""
    serving = [each for each in requests if each["spec"]["signerName"] == _SIGNER]
    return [each for each in serving if not dig(each, "status", "conditions")]


def node_of(request: Json) -> str | None:
    """The node that sent it, as the API server has authenticated it."""
    user = str(request["spec"].get("username"))
    return user.removeprefix(_USER) if user.startswith(_USER) and _GROUP in request["spec"].get("groups", []) else None


def objection(request: Json, own_addresses: Collection[str]) -> str | None:
    """Why the request must not be approved, or None if it asks only for its node's name and addresses.

    This reads the DER, as in openssl's text one name can pass for two.
    """
    node = node_of(request)
    try:
        subject, attributes = _parts(base64.b64decode(request["spec"]["request"]))
    except (ValueError, IndexError):
        return "it cannot be read"
    if sorted(subject) != [[_COMMON_NAME, f"{_USER}{node}".encode()], [_ORGANISATION, _GROUP.encode()]]:
        return "its subject is not that node"
    if not set(request["spec"].get("usages", [])) <= _USAGES:
        return "it asks for more than serving"
    if not (names := _names(attributes)):
        return "it asks for more than names and addresses, or for none"
    own = {(_ADDRESS, each.packed) for each in map(addresses.as_address, own_addresses) if each}
    for name in names:
        if name not in {(_DNS, str(node).encode()), *own}:
            return f"it asks for {_shown(*name)}, which is not that node's"
    return None


def _contents(der: bytes) -> list[bytes]:
    return [content for _, content in elements(der)]


def _parts(pem: bytes) -> tuple[list[list[bytes]], bytes]:
    """Each type and value of the subject, and the attributes (RFC 2986, 4.1)."""
    block = _PEM.fullmatch(pem)
    [whole] = _contents(base64.b64decode(block[1] if block else b""))
    _version, subject, _key, attributes = _contents(_contents(whole)[0])
    return [_contents(pair) for part in _contents(subject) for pair in _contents(part)], attributes


def _names(attributes: bytes) -> list[tuple[int, bytes]]:
    """The tag and the content of each alternative name. Empty if the request asks for anything beside them."""
    try:
        [attribute] = _contents(attributes)
        purpose, values = _contents(attribute)
        [extensions] = _contents(values)
        [extension] = _contents(extensions)
        kind, *critical, value = _contents(extension)
        [names] = _contents(value)
        is_plain = (purpose, kind) == (_EXTENSION_REQUEST, _ALTERNATIVE_NAMES) and critical in ([], [b"\xff"])
        return elements(names) if is_plain else []
    except (ValueError, IndexError):
        return []


def _shown(tag: int, content: bytes) -> str:
    if tag == _ADDRESS and len(content) in (4, 16):
        return f"IP Address:{ipaddress.ip_address(content)}"
    return f"{_KINDS.get(tag, 'another kind of name')}:{repr(content[:100])[2:-1]}"
