"""CA certificates, as PEM texts in one form. No error here repeats the text, which may hold a key."""

from __future__ import annotations

import base64
import calendar
import hashlib
import re
import ssl
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from ..base import values
from ..base.errors import PortsideError, about, each

MAX_LENGTH = 2**21
_BEGIN = "-----BEGIN CERTIFICATE-----"
_BLOCK = re.compile(rf"{_BEGIN}([^-]*)-----END CERTIFICATE-----")
# A certificate that was issued a moment ago must pass on a host whose clock lags a little.
_CLOCK_SECONDS = 300
_VERSION_TAG, _EXTENSIONS_TAG, _SHORT_TIME_TAG = 0xA0, 0xA3, 0x17


@dataclass(frozen=True)
class Certificate:
    """The fields of a certificate that we judge. The dates are in seconds since 1970, and the rest is DER."""

    serial: bytes
    issuer: bytes
    start: int
    end: int
    subject: bytes
    public_key: bytes
    # Each value by its object identifier.
    extensions: dict[bytes, bytes]


def normalise(value: object) -> list[str]:
    """Parse certificates into one PEM text each. A bundle is split, and what stands between them is dropped."""
    return list(dict.fromkeys(chain(*by_entry(value))))


def readable(value: object) -> list[str]:
    """Like `normalise`, but what is damaged counts as no certificate."""
    with suppress(PortsideError):
        return normalise(value)
    return []


def by_entry(value: object) -> list[list[str]]:
    """The certificates of each entry. An empty text clears the list, but an empty entry is a mistake."""

    def one(entry: tuple[int, object]) -> list[str]:
        with about(f"entry {entry[0]}"):
            found = _split(pem_text(entry[1]))
            if not found and isinstance(value, (list, tuple)):
                raise PortsideError("it is empty. Put the CA's certificate in its file, or remove the entry.")
            return found

    return each(one, enumerate(values.items(value), start=1))


def for_nodes(value: object) -> list[str]:
    """Like `normalise`, but a bundle with a certificate that is out of date stays whole, as a node checks it whole."""
    found: list[str] = []
    for pems in by_entry(value):
        found += ["".join(pems)] if any(why_not_valid(pem, time.time()) for pem in pems) else pems
    return list(dict.fromkeys(found))


def not_after(pem: str) -> float:
    """When the first certificate in the text expires, in seconds since 1970."""
    return parse(pem).end


def why_not_valid(pem: str, now: float) -> str | None:
    """Why the text's first certificate is not valid, like "expired on 2020-01-31 12:00 UTC". None if it is."""
    found = parse(pem)
    if now > found.end:
        return f"expired on {date(found.end)}"
    is_early = now + _CLOCK_SECONDS < found.start
    return f"is not valid before {date(found.start)} (it is now {date(now)})" if is_early else None


def pem_text(value: object) -> str:
    """A PEM text, also from a list of its lines, or from base64 as a kubeconfig or a Secret has it."""
    text = "\n".join(map(values.word, values.items(value)))
    if len(text) > MAX_LENGTH:
        raise PortsideError(f"it is larger than {MAX_LENGTH // 2**20} MiB.")
    if text.startswith("LS0tLS1CRUdJTi"):  # "-----BEGIN"
        with suppress(ValueError):
            return base64.b64decode(text).decode()
    return text


def fingerprint(pem: str) -> str:
    """The certificate's SHA-256, in hex."""
    return hashlib.sha256(ssl.PEM_cert_to_DER_cert(pem)).hexdigest()


def revision(pems: Iterable[str]) -> str:
    """A short name for a set of certificates, whatever their order. Empty for none."""
    text = "".join(sorted(pems))
    return values.digest(text) if text else ""


def elements(der: bytes) -> list[tuple[int, bytes]]:
    """The tag and the content of each DER element in a row."""
    return [(whole[0], content) for whole, content in _elements(der)]


def _elements(der: bytes) -> list[tuple[bytes, bytes]]:
    """Each DER element in a row, whole and without its tag and length."""
    found = []
    while der:
        start, size = 2, der[1]
        if size > 0x7F:
            start += size & 0x7F
            size = int.from_bytes(der[2:start], "big")
        found.append((der[: start + size], der[start : start + size]))
        der = der[start + size :]
    return found


def date(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(seconds))


def parse(pem: str) -> Certificate:
    """The text's first certificate. Python's library cannot read one, and a bare host may lack openssl."""
    try:
        [(_, certificate), *_] = elements(base64.b64decode(_BLOCK.findall(pem)[0]))
        # In the order of RFC 5280, 4.1.
        fields = [each for each in _elements(elements(certificate)[0][1]) if each[0][0] != _VERSION_TAG]
        (serial, _), _, (issuer, _), (_, validity), (subject, _), (public_key, _), *optional = fields
        start, end = (_seconds(tag, content.decode()) for tag, content in elements(validity))
        lists = [elements(content)[0][1] for whole, content in optional if whole[0] == _EXTENSIONS_TAG]
        extensions = {each[0][1]: each[-1][1] for each in (elements(one) for _, one in elements(b"".join(lists)))}
    except (ValueError, IndexError):
        raise PortsideError("a certificate's dates cannot be read. Copy it again.") from None
    return Certificate(serial, issuer, start, end, subject, public_key, extensions)


def _seconds(tag: int, written: str) -> int:
    if tag == _SHORT_TIME_TAG:
        written = ("19" if written >= "50" else "20") + written
    digits = re.split("[^0-9]", written)[0].ljust(14, "0")  # very old CAs leave the seconds out
    return calendar.timegm(time.strptime(digits, "%Y%m%d%H%M%S"))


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
