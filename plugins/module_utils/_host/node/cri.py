"""The running containerd, asked as the kubelet asks it.

A node has neither crictl nor a gRPC library, and one call needs little of HTTP/2: three frames out, the data frames in.
ctr does neither job, as seen with containerd 1.7.24:

- `ctr info` and `ctr plugins list --detailed` show no setting, and `containerd config dump` reads the files. After an
  edit of SystemdCgroup without a restart, it said false while the daemon ran with true.
- `ctr images pull` goes past a mirror in config.toml to the registry itself, also with --local=false or --hosts-dir.
"""

from __future__ import annotations

import json
import socket
import struct
from contextlib import suppress

from ..._model.base import protobuf
from ..._model.base.values import Json
from ..._model.node.containerd_config import SOCKET
from ..system import timeouts

_PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
_DATA, _HEADERS, _RESET, _SETTINGS, _GO_AWAY = 0, 1, 3, 4, 7
_END_STREAM, _END_HEADERS = 1, 4
_PULL_SECONDS = 1800
_VERBOSE = b"\x08\x01"
_INFO_FIELD = 2


def configuration(path: str = SOCKET) -> Json | None:
    """The CRI plugin's settings, or None where it does not answer."""
    try:
        answer = _call(path, "RuntimeService/Status", _VERBOSE, timeout=10)
    except OSError:
        return None
    info = {protobuf.text(entry, 1): protobuf.text(entry, 2) for entry in protobuf.parts(answer, _INFO_FIELD)}
    return dict(json.loads(info["config"])) if "config" in info else None


def try_to_pull(reference: str) -> None:
    """Pull as the kubelet would, with the daemon's proxy, mirrors and credentials."""
    with suppress(OSError):
        _call(SOCKET, "ImageService/PullImage", _first_field(_first_field(reference.encode())), _PULL_SECONDS)


def _call(path: str, method: str, request: bytes, timeout: float) -> bytes:
    named = {
        ":method": "POST",
        ":scheme": "http",
        ":path": f"/runtime.v1.{method}",
        ":authority": "localhost",
        "content-type": "application/grpc",
        "te": "trailers",
    }
    headers = "".join(f"\0{chr(len(name))}{name}{chr(len(value))}{value}" for name, value in named.items())
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(timeouts.scaled(timeout))
        connection.connect(path)
        connection.sendall(
            _PREFACE
            + _frame(_SETTINGS, 0, 0, b"")
            + _frame(_HEADERS, _END_HEADERS, 1, headers.encode())
            + _frame(_DATA, _END_STREAM, 1, struct.pack(">BI", 0, len(request)) + request)
        )
        body = b""
        with connection.makefile("rb") as incoming:
            while len(head := incoming.read(9)) == 9:
                kind, flags, payload = head[3], head[4], incoming.read(int.from_bytes(head[:3], "big"))
                body += payload if kind == _DATA else b""
                if kind in (_RESET, _GO_AWAY) or (kind in (_DATA, _HEADERS) and flags & _END_STREAM):
                    break
    return body[5:]  # after gRPC's flag and length


def _frame(kind: int, flags: int, stream: int, payload: bytes) -> bytes:
    return len(payload).to_bytes(3, "big") + struct.pack(">BBI", kind, flags, stream) + payload


def _first_field(content: bytes) -> bytes:
    """A protobuf message with that one field. Its length takes two bytes, which is enough for 16 KiB."""
    return bytes([0x0A, len(content) & 0x7F | 0x80, len(content) >> 7]) + content
