#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
from __future__ import annotations

DOCUMENTATION = r"""
module: kubelet_certificates
short_description: Approve the kubelets' requests for their serving certificates
version_added: 0.2.0
author: Portside maintainers (!UNKNOWN)
description:
  - For kubelets with C(serverTLSBootstrap). It approves a request only if one of O(nodes) sent it, for its own name
    and addresses, and then waits until the API server reaches each of those kubelets.
options:
  nodes:
    description: Each node's name, with the list of its addresses.
    type: dict
    required: true
  wait_timeout:
    description: Seconds to wait for the kubelets.
    type: int
    default: 120
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.kubeconfig
"""

EXAMPLES = r"""
- name: Approve the requests of two nodes
  portside.k8s.kubelet_certificates:
    nodes:
      cp1: [192.0.2.11]
      w1: [192.0.2.21]
"""

RETURN = r"""
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import KUBECONFIG_OPTIONS, Module
from ..module_utils._ops.node import kubelet_certificates

OPTIONS = {
    "nodes": {"type": "dict", "required": True},
    "wait_timeout": {"type": "int", "default": 120},
    **KUBECONFIG_OPTIONS,
}
MODULE = Module(OPTIONS, kubelet_certificates.plan)

if __name__ == "__main__":
    MODULE.run()
