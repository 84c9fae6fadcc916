"""Whether a certificate and a key belong together, for the ingress and the cluster's CA, and what the ingress has."""

from __future__ import annotations

import base64
import ssl

from ..._addons.traefik import manifest as traefik
from ..._model.base.errors import PortsideError, refuse
from ..._model.base.values import dig
from ..._model.kube import key_pair
from ..._model.kubeadm import cluster_ca
from ..._model.proxy import certificates
from ..system import files
from .kubectl import Kubectl, parse


def checked(value: object) -> str | dict[str, str]:
    """The normalised setting. Fails if a server cannot load the certificate with its key."""
    found = key_pair.normalise(value)
    if isinstance(found, dict) and (reason := _why_not_loaded(found["cert"], found["key"])):
        raise PortsideError(f"the key is damaged, or not that of the first certificate ({reason}).")
    return found


def checked_ca(value: object) -> dict[str, str]:
    """Parse a cluster's CA. In the result, `cert` starts with the key's certificate and goes on with its issuers."""
    found = key_pair.pem_texts(value)
    listed = certificates.normalise(found["cert"])
    # Level 0 leaves a short key for us to name, and takes an old signature, which no client of the cluster checks.
    own = [pem for pem in listed if not _why_not_loaded(pem, found["key"], "DEFAULT:@SECLEVEL=0")]
    if not own:
        raise PortsideError("the key is damaged, or belongs to no certificate in cert. Give the CA's own key.")
    newest = max(own, key=certificates.not_after)
    refuse(cluster_ca.problems(newest))
    return {**found, "cert": cluster_ca.with_issuers(newest, listed)}


def _why_not_loaded(cert: str, key: str, ciphers: str | None = None) -> str | None:
    """OpenSSL's reason for refusing the pair, or None."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    if ciphers:
        context.set_ciphers(ciphers)
    with files.private(cert + key) as path:  # OpenSSL reads them only from a file
        try:
            context.load_cert_chain(path)
        except ssl.SSLError as error:
            return error.reason or "unreadable"
    return None


def in_use(kubectl: Kubectl) -> str | None:
    """The ingress's default certificate with its chain, as PEM. Empty for none, None if the cluster does not say."""
    answer = kubectl.lookup([traefik.SECRET], check=False)
    if not answer.ok:
        return None
    encoded = dig(next(iter(parse(answer)), {}), "data", "tls.crt", default="")
    return base64.b64decode(encoded).decode(errors="replace")
