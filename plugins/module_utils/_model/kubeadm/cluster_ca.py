"""What a CA must be for a cluster to be built on it. No error here repeats the text."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping

from ..base.errors import PortsideError
from ..proxy import certificates
from ..proxy.certificates import elements

_YEAR = 365 * 86400
# Object identifiers, as DER has them.
_RSA, _ECDSA = bytes.fromhex("2a864886f70d010101"), bytes.fromhex("2a8648ce3d0201")
_CURVES = [bytes.fromhex(each) for each in ("2a8648ce3d030107", "2b81040022", "2b81040023")]
_BASIC_CONSTRAINTS, _KEY_USAGE, _PURPOSES = map(bytes.fromhex, ("551d13", "551d0f", "551d25"))
_ANY_PURPOSE = bytes.fromhex("551d2500")
_SERVER_AND_CLIENT = {bytes.fromhex(each) for each in ("2b06010505070301", "2b06010505070302")}
_BOOLEAN_TAG, _SIGNS_CERTIFICATES = 0x01, 0x04
_LEAST_RSA_BITS = 2048


def problems(pem: str) -> Iterator[str]:
    """A sentence for each reason why this certificate cannot be a cluster's CA, whatever the date."""
    found = certificates.parse(pem)
    judged = {_BASIC_CONSTRAINTS, _KEY_USAGE, _PURPOSES} & found.extensions.keys()
    extensions = {name: content for name in judged for _, content in elements(found.extensions[name])}
    if not any(tag == _BOOLEAN_TAG and any(flag) for tag, flag in elements(extensions.get(_BASIC_CONSTRAINTS, b""))):
        yield "the certificate is no CA. Ask for an intermediate CA, with CA:TRUE in its basic constraints."
        return
    # A bit string starts with the number of its unused bits.
    if _KEY_USAGE in extensions and not int.from_bytes(extensions[_KEY_USAGE][1:2], "big") & _SIGNS_CERTIFICATES:
        yield "the CA may not sign certificates. Ask for one with keyCertSign in its key usage."
    purposes = {name for _, name in elements(extensions.get(_PURPOSES, b""))}
    if purposes and _ANY_PURPOSE not in purposes and not purposes >= _SERVER_AND_CLIENT:
        yield "the CA's extended key usage lacks serverAuth or clientAuth. Ask for one with both, or with none."
    if not _has_usable_key(found.public_key):
        yield (
            f"the CA's key is of a type or size that will not do. Ask for RSA of at least {_LEAST_RSA_BITS} bits, "
            "or for ECDSA with P-256, P-384 or P-521."
        )


def _has_usable_key(public_key: bytes) -> bool:
    (_, algorithm), (_, bits) = elements(elements(public_key)[0][1])
    kind, *parameters = (content for _, content in elements(algorithm))
    if kind == _RSA:
        modulus = elements(elements(bits[1:])[0][1])[0][1]
        return int.from_bytes(modulus, "big").bit_length() >= _LEAST_RSA_BITS
    return kind == _ECDSA and any(curve in parameters for curve in _CURVES)


def with_issuers(pem: str, others: list[str]) -> str:
    """The CA's certificate, followed by those of the others that lead from it towards its root."""
    by_subject = {certificates.parse(each).subject: each for each in (*others, pem)}
    chain = [pem]
    while (issuer := by_subject.get(certificates.parse(chain[-1]).issuer)) and issuer not in chain:
        chain.append(issuer)
    return "".join(chain)


def certificate(given: Mapping[str, str]) -> str:
    """The CA's own certificate, which is all that ca.crt may hold.

    The API server would let in anybody with a certificate from an issuer in that file, and the controller manager
    does not start with more than one.
    """
    return certificates.normalise(given["cert"])[0]


def key_hash(given: Mapping[str, str]) -> str:
    """The hash of the CA's public key, as kubeadm writes it."""
    return "sha256:" + hashlib.sha256(certificates.parse(given["cert"]).public_key).hexdigest()


def check_same(given: Mapping[str, str], in_use: str | None, holder: str) -> None:
    """Refuse a CA other than the one `in_use`, if there is one. `holder` says who has that, as in "the backup"."""
    if not in_use or (theirs := certificates.parse(in_use)) == (ours := certificates.parse(given["cert"])):
        return
    other = "another certificate for this key" if theirs.public_key == ours.public_key else "another CA"
    raise PortsideError(
        f"{holder} has {other}, and a cluster's CA cannot be replaced. "
        "Remove the setting to keep that one. To use this one, reset the hosts and build a new cluster."
    )


def check_dates(given: Mapping[str, str], is_in_use: bool, now: float) -> list[str]:
    """Refuse a CA that is not valid for the coming year. For one that a cluster has already, it returns a warning."""
    reason, end = certificates.why_not_valid(given["cert"], now), certificates.not_after(given["cert"])
    if not reason and end >= now + _YEAR:
        return []
    reason = reason or f"ends within a year, on {certificates.date(end)}"
    if is_in_use:
        return [f"the CA {reason}. The cluster works only while it is valid, so move to a new one with a new CA."]
    raise PortsideError(
        f"the CA {reason}. A new cluster needs one that is valid now and for at least a year. "
        "If your cluster already runs on it, remove the setting."
    )
