"""The system's store of trusted CAs."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from .._model import certificates
from .._model.errors import PortsideError
from . import commands, files


@dataclass(frozen=True)
class Store:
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
