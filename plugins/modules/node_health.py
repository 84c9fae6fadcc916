#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
from __future__ import annotations

DOCUMENTATION = r"""
module: node_health
short_description: Internal. Try DNS and the way to other nodes from a pod of this node
version_added: 0.2.0
author: Portside maintainers (!UNKNOWN)
description:
  - For this collection's roles. It adds what only a node itself can try to the judgement of
    M(portside.k8s.cluster_info) and M(portside.k8s.cluster_verify). Changes nothing.
options:
  source:
    description: The address of a pod on this node, from which to send.
    type: str
  targets:
    description:
      - The pods to reach by TCP, each with its C(node), its C(addresses) and its C(port).
      - Without this option, no traffic is tried.
    type: list
    elements: dict
  has_dns:
    description: Whether the cluster has a DNS to ask.
    type: bool
    default: true
  report_problems:
    description: Return the problems in place of waiting for them to end, and add the CAs that have expired.
    type: bool
    default: false
  wait_timeout:
    description: Seconds to wait for the traffic to pass.
    type: int
    default: 150
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.internal
"""

EXAMPLES = r"""
- name: Reach a pod on w2
  portside.k8s.node_health:
    source: 10.244.1.2
    targets:
      - {node: w2, addresses: [10.244.2.2], port: 8000}
"""

RETURN = r"""
problems:
  description: What does not work.
  returned: success
  type: list
  elements: str
not_checked:
  description: What could not be tried, and why.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._model.health import health
from ..module_utils._module import Module
from ..module_utils._ops.health import node_health

OPTIONS = {
    "source": {"type": "str"},
    "targets": {"type": "list", "elements": "dict"},
    "has_dns": {"type": "bool", "default": True},
    "report_problems": {"type": "bool", "default": False},
    "wait_timeout": {"type": "int", "default": health.CATCH_UP_SECONDS},
}
MODULE = Module(OPTIONS, node_health.plan)

if __name__ == "__main__":
    MODULE.run()
