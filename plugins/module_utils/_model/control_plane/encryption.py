"""The API server's configuration for encrypting Secrets at rest."""

from __future__ import annotations

import base64
import json
import re
import secrets
from collections.abc import Iterable

from ..base import documents
from ..base.errors import PortsideError
from ..base.values import Json, digest, pretty

FLAG = "encryption-provider-config"
FILE = "/etc/kubernetes/pki/portside-encryption.json"
# The hardening profile leaves it, so that encryption outlasts the profile. In this folder, backups have it too.
KEPT_FILE = "/etc/kubernetes/pki/portside-encryption.kept"


def new_key(name: str) -> Json:
    return {"name": name, "secret": base64.b64encode(secrets.token_bytes(32)).decode()}


def newest(names: Iterable[str]) -> str:
    """Of our keys' names, the one with the highest number."""
    return max(names, key=_number)


def name_after(names: Iterable[str]) -> str:
    return f"key{_number(newest(names)) + 1}"


def _number(name: str) -> int:
    return int(re.sub("[^0-9]", "", name) or 0)


def prefix_of(name: str) -> bytes:
    """How a value in etcd starts that is encrypted with this key."""
    return f"k8s:enc:secretbox:v1:{name}:".encode()


def keys_of(text: str | None) -> list[Json]:
    """The file's keys, or a new one where there is no file."""
    if text is None:
        return [new_key("key1")]
    try:
        providers = json.loads(text)["resources"][0]["providers"]
        return list(next(provider["secretbox"]["keys"] for provider in providers if "secretbox" in provider))
    except (ValueError, LookupError, TypeError, StopIteration):
        raise PortsideError(f"{FILE} is damaged, and Secrets may need its key. Restore it from a backup.") from None


def all_keys(text: str) -> set[tuple[str, ...]]:
    """The name, provider and secret of each key in anybody's configuration."""
    try:
        return {
            (str(key["name"]), kind, str(key.get("secret")))
            for document in documents.read(text)
            for resource in document["resources"]
            for provider in resource["providers"]
            for kind, settings in provider.items()
            for key in ([settings] if kind == "kms" else (settings or {}).get("keys", []))
        }
    except (PortsideError, LookupError, TypeError, AttributeError):  # a parser's error could quote a key
        raise PortsideError("its file is not an EncryptionConfiguration with resources, providers and keys.") from None


def fingerprints(text: str) -> list[str]:
    """A digest of each key in a configuration. They are safe to show, as the keys are random."""
    return sorted(digest(" ".join(key)) for key in all_keys(text))


def render(keys: list[Json], writing: bool) -> str:
    """Our configuration file, which encrypts new Secrets only if `writing`.

    The server reads with every provider, and writes with the first.
    """
    providers: list[Json] = [{"secretbox": {"keys": keys}}, {"identity": {}}]
    resources = [{"resources": ["secrets"], "providers": providers if writing else providers[::-1]}]
    header = {"apiVersion": "apiserver.config.k8s.io/v1", "kind": "EncryptionConfiguration"}
    return pretty({**header, "resources": resources})
