"""The cluster's CA on this host, and the ID that tells clusters with the same CA apart."""

from __future__ import annotations

import re
import secrets
from pathlib import Path

from ..._model.base.errors import PortsideError
from ..._model.base.values import Json, merged
from ..._model.kubeadm.kubeadm_config import CLUSTER
from ..._model.proxy import certificates
from ..system import commands, files
from . import kubeadm

# Beside the CA, so that a backup has it and a reset removes it.
ID_NAME = "portside-cluster-id"


def certificate() -> str | None:
    """The first certificate in ca.crt, if there is one that can be read."""
    return next(iter(certificates.readable(files.read(kubeadm.CA))), None)


def write(cert: str, key: str) -> None:
    """Put a CA where kubeadm looks for one. The key goes first: without it, kubeadm would sign nothing."""
    files.write(kubeadm.CA.with_suffix(".key"), key, 0o600)
    files.write(kubeadm.CA, cert)


def cluster_id() -> str | None:
    """The cluster's ID. A cluster whose CA kubeadm has made has none, as no other has that CA."""
    return (files.read(kubeadm.CA.with_name(ID_NAME)) or "").strip() or None


def new_cluster_id() -> str:
    return secrets.token_hex(8)


def save_cluster_id(value: str | None) -> None:
    """Store the ID, or with None remove that of an earlier cluster."""
    if value:
        files.write(kubeadm.CA.with_name(ID_NAME), f"{value}\n", 0o600)
    else:
        files.remove(kubeadm.CA.with_name(ID_NAME))


def issue_for_apiserver(tree: Json, cert: str, key: str) -> dict[str, files.File]:
    """Have kubeadm issue the API server's certificate and key in a temporary folder. Returns them by file name.

    Fails if clients would refuse the certificate. kubeadm does not look at a CA's name constraints.
    """
    with files.scratch() as scratch:
        folder = Path(scratch)
        files.write(folder / "ca.crt", cert)
        files.write(folder / "ca.key", key, 0o600)
        kubeadm.run(merged(tree, {CLUSTER: {"certificatesDir": scratch}}), "init", "phase", "certs", "apiserver")
        made = [folder / name for name in ("apiserver.key", "apiserver.crt")]
        trusting = ("-partial_chain", "-no_check_time", "-CAfile", str(folder / "ca.crt"))
        if not (done := commands.run("openssl", "verify", *trusting, str(made[1]), check=False)).ok:
            said = [line.partition("lookup: ")[2] for line in (done.stdout + done.stderr).splitlines()]
            raise PortsideError(
                f"clients would refuse the API server's certificate from this CA: {next(filter(None, said), '?')}. "
                f"The CA must allow all of {', '.join(sorted(names(made[1])))}."
            )
        return {path.name: {"text": files.read(path) or "", "mode": files.mode(path)} for path in made}


def names(path: Path) -> set[str]:
    """The names and addresses that a certificate is for, as openssl prints them."""
    printed = commands.run("openssl", "x509", "-noout", "-ext", "subjectAltName", "-in", str(path)).stdout
    return set(re.findall(r"(?:DNS|IP Address):([^,\s]+)", printed))
