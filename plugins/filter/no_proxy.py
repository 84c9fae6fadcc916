# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
name: no_proxy
short_description: Normalise a no_proxy list
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Lowers the case, drops repeats, turns V(*.example.com) into V(.example.com) and a range into the fewest CIDRs.
  - An entry that would match nothing, such as V(192.168.*), is an error that names the right form.
options:
  _input:
    description: A list, or a string with commas.
    type: raw
    required: true
"""

EXAMPLES = r"""
# a.example.com,10.0.0.0/30
no_proxy: "{{ 'A.example.com, 10.0.0.0-10.0.0.3' | portside.k8s.no_proxy | join(',') }}"
"""

RETURN = r"""
_value:
  description: The entries, in their order.
  type: list
  elements: str
"""

from ..module_utils._model.base.values import Json
from ..module_utils._model.proxy import no_proxy


class FilterModule:
    def filters(self) -> Json:
        return {"no_proxy": no_proxy.normalise}
