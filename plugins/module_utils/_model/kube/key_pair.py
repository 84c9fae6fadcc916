"""A certificate with its key, or the name of a Secret that has both. No error here repeats the text."""

from __future__ import annotations

import re
import textwrap

from ..base import addresses, values
from ..base.errors import PortsideError, about
from ..proxy import certificates

_KEY = re.compile(r"-----BEGIN ((?:[A-Z]+ )?PRIVATE KEY)-----((?:[^-]|-(?!-))*)-----END \1-----")


def normalise(value: object) -> str | dict[str, str]:
    """Parse a default certificate, into "namespace/secret" or into the PEM texts `cert` and `key`."""
    if isinstance(value, str) and (match := re.fullmatch(r"\s*([\w.-]{1,63})/([\w.-]{1,253})\s*", value)):
        return "/".join(map(addresses.dns_name, match.groups()))
    return pem_texts(value, "namespace/secret, or a mapping")


def pem_texts(value: object, expected: str = "a mapping") -> dict[str, str]:
    """Parse the PEM texts `cert` and `key`. `expected` names the setting's forms in an error."""
    given = values.mapping(value) if not isinstance(value, str) or re.match(r"\s*(\{|cert:|key:)", value) else {}
    if set(given) != {"cert", "key"}:
        raise PortsideError(f"expected {expected} with the PEM texts cert and key.")
    with about("cert"):
        cert = certificates.pem_text(given["cert"])
    with about("key"):
        key = certificates.pem_text(given["key"])
    if "PRIVATE KEY" in cert and "PRIVATE KEY" not in key and "BEGIN CERTIFICATE" in key:
        raise PortsideError("cert has the key, and key has the certificate. Swap them.")
    with about("cert"):
        chain = certificates.normalise(_KEY.sub("", cert))
        if not chain:
            raise PortsideError("there is no certificate in it.")
    with about("key"):
        return {"cert": "".join(chain), "key": _key(key)}


def check_dates(chain: str, in_use: str | None, now: float) -> list[str]:
    """Refuse a certificate that is out of date, unless the ingress has it already. Returns the warnings."""
    first, *issuers = certificates.normalise(chain)
    warnings = [
        f"certificate {number} of the chain {reason}, so clients may refuse it. Get the current chain from your CA."
        for number, pem in enumerate(issuers, start=2)
        if (reason := certificates.why_not_valid(pem, now))
    ]
    if reason := certificates.why_not_valid(first, now):
        problem = f"the certificate {reason}, so clients refuse it. Give one that is valid now."
        if not (in_use or "").startswith(first):
            raise PortsideError(problem)
        warnings.append(problem)
    return warnings


def _key(text: str) -> str:
    match = _KEY.search(text)
    if not match:
        raise PortsideError("it has no PRIVATE KEY block. Give the PEM text and not a file's name.")
    if "ENCRYPTED" in match[1] or "Proc-Type" in match[2]:
        raise PortsideError("it has a passphrase. Remove that with `openssl pkey`, and keep the key in Ansible Vault.")
    body = textwrap.fill(re.sub(r"\s|\\[rn]", "", match[2]), 64)
    return f"-----BEGIN {match[1]}-----\n{body}\n-----END {match[1]}-----\n"
