# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
name: setting
short_description: One of the current host's settings, normalised
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Returns the value of a C(portside_) variable in its normal form, or its default.
  - Secrets are B(not) masked. The roles use it for the values that must not pass through a task's result.
options:
  _terms:
    description: Names of settings, without their prefix.
    type: list
    elements: str
    required: true
  host:
    description: Read another host's inventory variables instead.
    type: str
"""

EXAMPLES = r"""
- name: Show the user's no_proxy entries
  ansible.builtin.debug:
    msg: "{{ lookup('portside.k8s.setting', 'no_proxy') }}"
"""

RETURN = r"""
_raw:
  description: One value for each name.
  type: list
  elements: raw
"""

from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.lookup import LookupBase

from ..module_utils._model.base.errors import PREFIX, PortsideError, message_of
from ..plugin_utils.inventory.reading.reader import Reader, for_module
from ..plugin_utils.runner import lookup


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: Any = None, **options: Any) -> list[Any]:
        if "host" in options:
            other = variables["hostvars"][options["host"]]
            variables = {PREFIX + name: other[PREFIX + name] for name in terms if PREFIX + name in other}
        reader = Reader(*lookup.templating(self))
        try:
            return [for_module(variables, reader, name) for name in terms]
        except PortsideError as error:
            raise AnsibleError(message_of(error)) from None
