"""The lab's keys: SSH, a CA that stands in for the public ones, and the intercepting proxy's CA."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from .layout import PKI
from .shell import cached, run

SSH_KEY = PKI / "id"
PUBLIC_CA = PKI / "ca.crt"
INTERCEPTING_CA = PKI / "intercept.crt"
NEW_CERTIFICATE = ("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes")


def build() -> None:
    def generate(folder: Path) -> None:
        folder.chmod(0o700)
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "lab", "-f", SSH_KEY)
        make_ca(PUBLIC_CA)
        make_ca(INTERCEPTING_CA)

    cached(PKI, (SSH_KEY, PUBLIC_CA, INTERCEPTING_CA), generate)


def make_ca(certificate: Path) -> None:
    subject = ("-subj", f"/CN=lab-{certificate.stem}", "-addext", "keyUsage=critical,keyCertSign")
    run(*NEW_CERTIFICATE, "-days", "3650", *subject, "-out", certificate, "-keyout", certificate.with_suffix(".key"))


def issue(certificate: Path, names: Iterable[str], ca: Path = PUBLIC_CA) -> None:
    """A server certificate for these host names or IPv4 addresses, with its key beside it."""
    alternatives = ",".join(f"{'IP' if name.replace('.', '').isdigit() else 'DNS'}:{name}" for name in names)
    run(
        *(*NEW_CERTIFICATE, "-days", "825", "-subj", "/CN=upstream", "-CA", ca, "-CAkey", ca.with_suffix(".key")),
        *("-addext", "basicConstraints=CA:FALSE", "-addext", f"subjectAltName={alternatives}"),
        *("-out", certificate, "-keyout", certificate.with_suffix(".key")),
    )
