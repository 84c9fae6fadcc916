"""Whether a server can use a certificate and a key. OpenSSL reads those only from a file."""

from __future__ import annotations

import ssl

from .._model import key_pair
from .._model.errors import PortsideError
from . import files


def checked(value: object) -> str | dict[str, str]:
    found = key_pair.normalise(value)
    if isinstance(found, dict):
        with files.private(found["cert"] + found["key"]) as path:
            try:
                ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(path)
            except ssl.SSLError as error:
                raise PortsideError(
                    f"the key is damaged, or not that of the first certificate ({error.reason or 'unreadable'})."
                ) from None
    return found
