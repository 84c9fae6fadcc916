"""The ingress's certificate: whether a server can use it with its key, and which one the cluster has."""

from __future__ import annotations

import base64
import ssl

from ..._addons.traefik import manifest as traefik
from ..._model.base.errors import PortsideError
from ..._model.base.values import dig
from ..._model.kube import key_pair
from ..system import files
from .kubectl import Kubectl, parse


def checked(value: object) -> str | dict[str, str]:
    """The normalised setting. Fails if a server cannot load the certificate with its key."""
    found = key_pair.normalise(value)
    if isinstance(found, dict):
        # OpenSSL reads them only from a file.
        with files.private(found["cert"] + found["key"]) as path:
            try:
                ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(path)
            except ssl.SSLError as error:
                raise PortsideError(
                    f"the key is damaged, or not that of the first certificate ({error.reason or 'unreadable'})."
                ) from None
    return found


def in_use(kubectl: Kubectl) -> str | None:
    """The ingress's default certificate with its chain, as PEM. Empty for none, None if the cluster does not say."""
    answer = kubectl.lookup([traefik.SECRET], check=False)
    if not answer.ok:
        return None
    encoded = dig(next(iter(parse(answer)), {}), "data", "tls.crt", default="")
    return base64.b64decode(encoded).decode(errors="replace")
