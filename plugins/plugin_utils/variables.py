"""Ansible's variables as plain values."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from ansible.errors import AnsibleError, AnsibleUndefinedVariable
from ansible.template import Templar

from ..module_utils._model.errors import PortsideError


def plain(value: object) -> Any:
    """Decrypted, and free of Ansible's tagged types."""
    return json.loads(json.dumps(value, default=str))


def resolve(templar: Templar, variables: Mapping[str, Any], name: str) -> Any:
    """Templated and plain. Ansible's own errors would quote a secret's line."""
    try:
        return plain(templar.template(variables.get(name)))
    except AnsibleUndefinedVariable as error:
        missing = re.search(r"'\w+' is undefined|has no attribute '\w+'", str(error))
        raise PortsideError(f"it refers to something undefined{f': {missing[0]}' if missing else ''}.") from None
    except AnsibleError:
        raise PortsideError(
            "Ansible cannot template or decrypt it. Mark text with {{, {% or {# as !unsafe; check the vault password."
        ) from None
