"""What a call to a node is told of the offline bundle, as its option `offline_bundle`. A digest is SHA-256 in hex."""

from __future__ import annotations

from typing import TypedDict

from .base.errors import PortsideError, command

REMEDY = f"Write the bundle again with {command('offline_bundle')}."


class Image(TypedDict):
    """An image as its registry has it."""

    # Of its index, or of its manifest if it has no index.
    media_type: str
    digest: str
    size: int
    # For each architecture, the digests of all that a node needs.
    blobs: dict[str, list[str]]


class Offer(TypedDict):
    """The part of the bundle that one call may need."""

    # By their URLs: each program's digest, and each manifest's text.
    programs: dict[str, str]
    manifests: dict[str, str]
    # By the names that containerd has for them.
    images: dict[str, Image]
    # Where the files are that the node has asked for, each under its digest. Empty until it has asked.
    folder: str


def lacks(what: str) -> PortsideError:
    return PortsideError(f"the offline bundle lacks {what}. {REMEDY}")
