"""Which CAs are trusted: by the system's store, and by our own requests."""

from __future__ import annotations

import re
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..._model.base.errors import PortsideError
from ..._model.proxy import certificates
from ..._model.proxy.proxy import ProxySettings
from ..system import commands, files

PARTIAL_CHAIN = 0x80000  # ssl.VERIFY_X509_PARTIAL_CHAIN, from Python 3.10


@dataclass(frozen=True)
class Store:
    """A distribution's trust store: where CAs go, the bundle made of them, and the command that makes it."""

    anchors: Path
    bundle: Path
    update: tuple[str, ...]

    def path(self, pem: str) -> Path:
        return self.anchors / f"portside-{certificates.fingerprint(pem)[:16]}.crt"

    def ours(self) -> list[Path]:
        return sorted(self.anchors.glob("portside-*.crt"))

    @property
    def is_installed(self) -> bool:
        return commands.find(self.update[0]) is not None

    def lacks(self, pems: list[str]) -> list[str]:
        bundle = (files.read(self.bundle) or "") if pems else ""
        return [pem for pem in pems if pem not in bundle]

    def rebuild(self, pems: list[str]) -> None:
        commands.run(*self.update, timeout=120)
        if missing := self.lacks(pems):
            raise PortsideError(
                f"ca_certificates: {self.update[0]} left {self.path(missing[0])} out of {self.bundle}. Is it a CA's?"
            )


# Without --fresh, the links of a removed certificate would stay.
DEBIAN = Store(
    Path("/usr/local/share/ca-certificates"),
    Path("/etc/ssl/certs/ca-certificates.crt"),
    ("update-ca-certificates", "--fresh"),
)
RED_HAT = Store(
    Path("/etc/pki/ca-trust/source/anchors"),
    Path("/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem"),
    ("update-ca-trust", "extract"),
)


def store() -> Store:
    return RED_HAT if RED_HAT.anchors.is_dir() else DEBIAN


def dropped(pems: Sequence[str]) -> list[str]:
    """The CAs that we have put in the store, and that `pems` no longer has."""
    return [pem for path in store().ours() if (pem := files.read(path)) and pem not in pems]


def context(pems: Sequence[str], without: Sequence[str] = ()) -> ssl.SSLContext:
    """A TLS context that trusts the system's CAs and `pems`, but not those in `without`.

    It is as lenient as Go and curl: Python's default context refuses many a company's CA for a missing extension.
    """
    found = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    found.verify_flags |= PARTIAL_CHAIN
    text = "".join(pems)
    if without:
        bundle = (files.read(store().bundle) or "").encode("ascii", "ignore").decode()  # Red Hat's has comments
        for pem in without:
            bundle = bundle.replace(pem, "", 1)  # a second copy is somebody else's, and stays
        text += bundle
    else:
        found.load_default_certs()
    if text:
        found.load_verify_locations(cadata=text)
    return found


@contextmanager
def environment(settings: ProxySettings) -> Iterator[dict[str, str]]:
    """The variables with which a Go program fetches as we do, also where the settings are not stored."""
    with files.scratch() as folder:
        files.write(f"{folder}/ca.crt", "".join(settings.ca_certificates))
        yield {**settings.environment(), "SSL_CERT_DIR": f"/etc/ssl/certs:{folder}"}


def whole_bundle(pems: Sequence[str]) -> str:
    """The system's CAs and `pems`, for a program that takes one file in place of its own."""
    bundle = files.read(store().bundle) or ""
    for pem in dropped(pems):  # a dry run has not taken them out
        bundle = bundle.replace(pem, "", 1)
    found = re.findall(r"(?s)-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----", "".join([bundle, *pems]))
    return "".join(f"{pem}\n" for pem in sorted(set(found)))


def unverified_context() -> ssl.SSLContext:
    found = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    found.check_hostname = False
    found.verify_mode = ssl.CERT_NONE
    return found
