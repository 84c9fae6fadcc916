"""Which requests for a kubelet's serving certificate we approve: a node's, for its own name and addresses."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable

from . import addresses
from .values import Json, dig

FIELD = "serverTLSBootstrap"
_SIGNER, _USER, _GROUP = "kubernetes.io/kubelet-serving", "system:node:", "system:nodes"
_USAGES = {"digital signature", "key encipherment", "server auth"}


def pending(requests: Iterable[Json]) -> list[Json]:
    return [
        each for each in requests if each["spec"]["signerName"] == _SIGNER and not dig(each, "status", "conditions")
    ]


def node_of(request: Json) -> str | None:
    """The node that sent it, as the API server has authenticated it."""
    user = str(request["spec"].get("username"))
    return user.removeprefix(_USER) if user.startswith(_USER) and _GROUP in request["spec"].get("groups", []) else None


def objection(request: Json, printed: str, own_addresses: Collection[str]) -> str | None:
    """Why it is not the node's own. `printed` is the request as `openssl req -text -nameopt RFC2253` shows it."""
    node = node_of(request)
    subject = re.search(r"(?m)^ {8}Subject: (.*)$", printed)
    if not subject or sorted(subject[1].split(",")) != [f"CN={_USER}{node}", f"O={_GROUP}"]:
        return "its subject is not that node"
    if not set(request["spec"].get("usages", [])) <= _USAGES:
        return "it asks for more than serving"
    # openssl prints a name's line breaks as they are, so all that follows the heading must be this one line.
    extensions = re.search(r"(?s)Requested Extensions:\n(.*)\n {4}Signature Algorithm", printed)
    listed = (
        re.fullmatch(r" +X509v3 Subject Alternative Name:(?: critical)? *\n +(.+)", extensions[1])
        if extensions
        else None
    )
    if not listed:
        return "it asks for more than names and addresses, or for none"
    own = {f"DNS:{node}", *(f"IP Address:{addresses.as_address(each)}" for each in own_addresses)}
    for name in listed[1].split(", "):
        kind, _, value = name.partition(":")
        if f"{kind}:{addresses.as_address(value) if kind == 'IP Address' else value}" not in own:
            return f"it asks for {name[:100]}, which is not that node's"
    return None
