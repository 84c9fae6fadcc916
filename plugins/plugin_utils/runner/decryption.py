"""Decrypt with the vault passwords of this run."""

from __future__ import annotations

from ansible.errors import AnsibleError
from ansible.parsing.vault import VaultLib, VaultSecretsContext

from ...module_utils._model.base.errors import PortsideError

HEADER = b"$ANSIBLE_VAULT;"
CANNOT_DECRYPT = "Ansible cannot decrypt it. Give the right vault password, as with --ask-vault-pass."


def most_bytes(of_content: int) -> int:
    """The size of a vault with that many bytes in it: it is in hex twice over, and has line ends and a header."""
    return 5 * of_content + 1024


def decrypt(data: bytes) -> bytes:
    run = VaultSecretsContext.current(optional=True)
    try:
        return bytes(VaultLib(run.secrets if run else []).decrypt(data))
    except AnsibleError:
        raise PortsideError(CANNOT_DECRYPT) from None
