"""CA certificates, as PEM texts in one form. No error here repeats the text, which may hold a key."""

from __future__ import annotations

import base64
import hashlib
import re
import ssl
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain

from . import values
from .errors import PortsideError, about, each

MAX_LENGTH = 2**21
_BEGIN = "-----BEGIN CERTIFICATE-----"
_BLOCK = re.compile(rf"{_BEGIN}([^-]*)-----END CERTIFICATE-----")


def normalise(value: object) -> list[str]:
    """One certificate for each text. A bundle is split, and what stands between its certificates is dropped."""

    def one(entry: tuple[int, object]) -> list[str]:
        with about(f"entry {entry[0]}"):
            return _split(pem_text(entry[1]))

    return list(dict.fromkeys(chain(*each(one, enumerate(values.items(value), start=1)))))


def pem_text(value: object) -> str:
    """Also from base64, as a kubeconfig or a Secret has it, and from a list of its lines."""
    text = "\n".join(map(values.word, values.items(value)))
    if len(text) > MAX_LENGTH:
        raise PortsideError(f"it is larger than {MAX_LENGTH // 2**20} MiB.")
    if text.startswith("LS0tLS1CRUdJTi"):  # "-----BEGIN"
        with suppress(ValueError):
            return base64.b64decode(text).decode()
    return text


def fingerprint(pem: str) -> str:
    return hashlib.sha256(ssl.PEM_cert_to_DER_cert(pem)).hexdigest()


def revision(pems: Iterable[str]) -> str:
    """A short name for a set of certificates, whatever their order. Empty for none."""
    text = "".join(sorted(pems))
    return values.digest(text) if text else ""


def _split(text: str) -> list[str]:
    if "PRIVATE KEY" in text:
        raise PortsideError("it holds a private key. Give the certificate alone.")
    bodies = _BLOCK.findall(text)
    if len(bodies) != text.count(_BEGIN):
        raise PortsideError("a certificate lacks its END line. Copy it again, whole, as one text.")
    if not bodies and text not in ("", "[]"):
        raise PortsideError(
            f"it has no {_BEGIN} line. Give the PEM text and not a file's name, as in "
            "\"{{ lookup('file', 'ca.crt') }}\". `openssl x509 -inform der -in FILE` converts a binary one."
        )
    return [_pem(body) for body in bodies]


def _pem(body: str) -> str:
    try:
        # YAML folds the lines, and INI and -e leave \n as two characters.
        der = base64.b64decode(re.sub(r"\s|\\[rn]", "", body), validate=True)
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=der)
    except (ValueError, ssl.SSLError):
        raise PortsideError("a certificate is damaged or cut short. Copy it again.") from None
    return ssl.DER_cert_to_PEM_cert(der)
