"""The certificates of a host, of a kubeconfig and of an API server, and when they expire."""

from __future__ import annotations

import base64
import re
import socket
import ssl
from pathlib import Path

from ..._model.base import urls
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json
from ..kube.kubectl import Kubectl
from ..kubeadm import kubeadm
from ..node import kubelet
from ..proxy import trust
from ..system import files, timeouts

KUBELET_SERVING = "kubelet-serving"
_KUBECONFIGS = ("admin", "super-admin", "controller-manager", "scheduler", "kubelet")


def context(kubectl: Kubectl) -> Json:
    """The kubeconfig's current cluster, with its CA and the client's certificate as PEM."""
    cluster, user = kubectl.context()
    return {
        **cluster,
        "ca": _decoded(cluster.get("certificate-authority-data", "")),
        "client": _decoded(user.get("client-certificate-data", "")),
    }


def is_own_ca(pem: str) -> bool:
    """Whether a kubeconfig with this CA leads to the cluster that this host belongs to."""
    return bool(_bodies(pem) & _bodies(files.read(kubeadm.CA) or ""))


def local_files() -> dict[str, Path]:
    """This host's certificates and kubeconfigs, by kubeadm's names.

    Other folders hold backups, whose expiry harms nobody.
    """
    pki = kubeadm.CA.parent
    found = {path.stem: path for path in sorted(pki.glob("*.crt"))}
    found.update({f"etcd-{path.stem}": path for path in sorted(pki.glob("etcd/*.crt"))})
    kubeconfigs = (kubeadm.FOLDER / f"{name}.conf" for name in _KUBECONFIGS)
    if kubelet.has_signed_certificate() and kubelet.SERVING_CERTIFICATE.exists():
        found[KUBELET_SERVING] = kubelet.SERVING_CERTIFICATE
    return {**found, **{path.name: path for path in kubeconfigs if path.exists()}}


def read(path: Path) -> str:
    """A certificate's file, or the client certificate that a kubeconfig holds or names."""
    text = files.read(path) or ""
    if match := re.search(r"client-certificate(-data)?\"?: *\"?([^\s\"]+)", text):
        return _decoded(match[2]) if match[1] else files.read(path.parent / match[2]) or ""
    return text


def served(cluster: Json) -> str:
    """The certificate that the API server presents. It is not verified, as an expired one is what we look for."""
    if cluster.get("proxy-url"):
        raise PortsideError("the kubeconfig reaches the server through a proxy.")
    url = urls.parse(cluster["server"])
    name = cluster.get("tls-server-name", url.host)
    link = socket.create_connection((url.host, url.port), timeout=timeouts.scaled(3))
    with link, trust.unverified_context().wrap_socket(link, server_hostname=name) as secured:
        return ssl.DER_cert_to_PEM_cert(secured.getpeercert(binary_form=True) or b"")


def _bodies(pem: str) -> set[str]:
    return set(re.findall(r"BEGINCERTIFICATE-----([^-]+)", re.sub(r"\s", "", pem)))


def _decoded(data: str) -> str:
    try:
        return base64.b64decode(data).decode(errors="replace")
    except ValueError:
        raise PortsideError("its certificate is not valid base64.") from None
