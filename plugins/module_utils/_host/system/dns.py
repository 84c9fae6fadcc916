"""Ask one name server for one name.

The system's resolver cannot be told which server to use, and a minimal Debian 13 has no dig, host or nslookup.
"""

from __future__ import annotations

import secrets
import socket
import struct

from ..._model.base import addresses

_A, _AAAA, _INTERNET, _RECURSIVE = 1, 28, 1, 0x0100
_ERRORS = {2: "SERVFAIL", 3: "NXDOMAIN", 5: "REFUSED"}
_SECONDS, _TRIES = 1, 4


def why_unresolved(name: str, server: str, port: int = 53) -> str | None:
    """It asks for an address of the server's own family, which is the cluster's first."""
    is_ipv6 = addresses.family(server) == 6
    labels = b"".join(bytes([len(label)]) + label for label in name.encode().split(b"."))
    question = labels + struct.pack(">BHH", 0, _AAAA if is_ipv6 else _A, _INTERNET)
    query = secrets.token_bytes(2) + struct.pack(">5H", _RECURSIVE, 1, 0, 0, 0) + question
    reason = None
    for _ in range(_TRIES):
        with socket.socket(socket.AF_INET6 if is_ipv6 else socket.AF_INET, socket.SOCK_DGRAM) as link:
            link.settimeout(_SECONDS)
            try:
                link.connect((server, port))
                link.send(query)
                _, flags, _, answers = struct.unpack_from(">4H", link.recv(4096).ljust(8, b"\0"))
            except OSError as error:
                reason = error.strerror or f"no answer in {_SECONDS * _TRIES} s"
                continue
        return None if answers else f"it answers {_ERRORS.get(flags & 15, 'with no address')}"
    return reason
