"""Parse the settings of backups. No message shows a key, as it may be a private one."""

from __future__ import annotations

import re

from ...module_utils._model.base import values
from ...module_utils._model.base.errors import PortsideError

_PRIVATE_KEY = re.compile(r"(?i)AGE-SECRET-KEY-[A-Z0-9]|AGE-PLUGIN-[A-Z0-9-]+-1[A-Z0-9]{9}|PRIVATE KEY-----")
# The comment of an SSH key goes on to the end of the line, or to the next key.
_PUBLIC_KEY = re.compile(r"\b(age1[a-z0-9]+)|\b(ssh-(?:ed25519|rsa) +AAAA[\w+/=]+)(?:(?!\bage1|\bssh-\w+ +AAAA).)*")
# A comment, or what age-keygen prints before the key.
_NO_KEY = re.compile(r"(?im)(^|\s)#.*|public key:")


def recipients(value: object) -> list[str]:
    """Public keys from a list, a line or the text of a file. Whether each is valid is for age to say."""
    written = "\n".join(map(values.word, values.items(value)))
    if _PRIVATE_KEY.search(written):
        raise PortsideError(
            "it holds a private key, which does not belong in the inventory. "
            "Give the public one, as `age-keygen -y FILE` prints it."
        )
    written = _NO_KEY.sub("", written)
    keys = [" ".join((own or ssh).split()) for own, ssh in _PUBLIC_KEY.findall(written)]
    if not keys or re.search(r"\w", _PUBLIC_KEY.sub("", written)):
        raise PortsideError(
            "expected only public keys, which start with age1, ssh-ed25519 or ssh-rsa. "
            "For a file of them, write {{ lookup('file', 'FILE') }}."
        )
    return list(dict.fromkeys(keys))


def identity(value: object) -> str:
    """The path of the file that has the private key."""
    if _PRIVATE_KEY.search(str(value)):
        raise PortsideError("it holds the private key itself. Give the path of the file that has it.")
    return values.local_path(value)


def keep(value: object) -> int | str:
    """How many archives stay: a number, or "all"."""
    written = values.word(value).lower() if isinstance(value, (str, list)) else str(value)
    if written == "all":
        return written
    if not re.fullmatch(r"0*[1-9][0-9]{0,8}", written):
        raise PortsideError(f'"{written}" is not a number of archives. Write 1 or more, or all.')
    return int(written)
