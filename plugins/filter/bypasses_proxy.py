# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
name: bypasses_proxy
short_description: Say whether a URL is reached directly
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Matches as containerd, the kubelet, kubectl and this collection's modules do. No name is resolved.
  - As on every node, V(localhost) and V(127.0.0.1) count as listed.
positional: no_proxy
options:
  _input:
    description: An HTTP or HTTPS URL.
    type: str
    required: true
  no_proxy:
    description: A list, or a string with commas, in any form that P(portside.k8s.no_proxy#filter) takes.
    type: raw
    required: true
"""

EXAMPLES = r"""
# true
is_direct: "{{ 'https://192.0.2.10/file' | portside.k8s.bypasses_proxy(['192.0.2.0/24']) }}"
"""

RETURN = r"""
_value:
  description: Whether an entry matches the URL.
  type: bool
"""

from ..module_utils._model.base import urls, values
from ..module_utils._model.base.values import Json
from ..module_utils._model.proxy import no_proxy as model


def bypasses_proxy(url: object, no_proxy: object) -> bool:
    parts = urls.parse(values.text(url))
    return model.bypasses([*model.LOOPBACK, *model.normalise(no_proxy)], parts.host, parts.port)


class FilterModule:
    def filters(self) -> Json:
        return {"bypasses_proxy": bypasses_proxy}
