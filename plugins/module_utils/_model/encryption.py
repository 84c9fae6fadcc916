"""The API server's configuration for encrypting Secrets at rest."""

from __future__ import annotations

import base64
import json
import secrets

from .errors import PortsideError
from .values import Json, pretty

FLAG = "encryption-provider-config"
FILE = "/etc/kubernetes/pki/portside-encryption.json"


def keys_of(text: str | None) -> list[Json]:
    """The file's keys, or a new one where there is no file."""
    if text is None:
        return [{"name": "key1", "secret": base64.b64encode(secrets.token_bytes(32)).decode()}]
    try:
        providers = json.loads(text)["resources"][0]["providers"]
        return list(next(provider["secretbox"]["keys"] for provider in providers if "secretbox" in provider))
    except (ValueError, LookupError, TypeError, StopIteration):
        raise PortsideError(f"{FILE} is damaged, and Secrets may need its key. Restore it from a backup.") from None


def render(keys: list[Json], writing: bool) -> str:
    """The server reads with every provider, and writes with the first."""
    providers: list[Json] = [{"secretbox": {"keys": keys}}, {"identity": {}}]
    resources = [{"resources": ["secrets"], "providers": providers if writing else providers[::-1]}]
    return pretty(
        {"apiVersion": "apiserver.config.k8s.io/v1", "kind": "EncryptionConfiguration", "resources": resources}
    )
