#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: gateway_api
short_description: Install Gateway API's definitions
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Fetches the standard channel through the proxy, or the experimental one where the cluster has that.
  - Fetches nothing if the cluster has this release or a later one.
options:
  version:
    description: The oldest release that will do.
    type: str
    default: 1.5.1
  checksum:
    description: A SHA-256 digest that the download must have.
    type: str
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.kubeconfig
  - portside.k8s.options.proxy
  - portside.k8s.options.mirrors
  - portside.k8s.options.offline
"""

EXAMPLES = r"""
- name: Make HTTPRoutes possible
  portside.k8s.gateway_api:
"""

RETURN = r"""
objects:
  description: Each object, with C(result) as one of V(created), V(updated), V(applied), V(deleted) and V(unchanged).
  returned: success
  type: list
  elements: dict
  sample: [{kind: Deployment, name: web, namespace: default, result: created}]
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._addons.gateway_api import operation
from ..module_utils._addons.gateway_api.description import GATEWAY_API
from ..module_utils._module import DOWNLOAD_OPTIONS, KUBECONFIG_OPTIONS, OFFLINE_OPTIONS, Module

OPTIONS = {
    "version": {"type": "str", "default": GATEWAY_API.version},
    "checksum": {"type": "str"},
    **KUBECONFIG_OPTIONS,
    **DOWNLOAD_OPTIONS,
    **OFFLINE_OPTIONS,
}
MODULE = Module(OPTIONS, operation.plan)

if __name__ == "__main__":
    MODULE.run()
