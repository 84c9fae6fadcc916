#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: node_remove
short_description: Take live or dead nodes out of the cluster
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Runs on a control plane that stays. Drains each node that is alive, deletes it, and removes its etcd member.
  - First takes the nodes' addresses out of the status of Ingresses and Gateways.
  - Refuses to lose etcd's quorum, and a name that the cluster never had. M(portside.k8s.node_reset) wipes the host.
options:
  nodes:
    description: The nodes' names. An etcd member that never started goes by its address.
    type: list
    elements: str
    required: true
  may_be_absent:
    description: Those of O(nodes) that the cluster need not know.
    type: list
    elements: str
    default: []
  keep_nodes:
    description: Remove only the etcd members.
    type: bool
    default: false
  drain_timeout:
    description: Seconds to wait for each node's pods to go.
    type: int
    default: 300
extends_documentation_fragment:
  - portside.k8s.options
"""

EXAMPLES = r"""
- name: Remove a dead control plane
  portside.k8s.node_remove:
    nodes: [cp3]
"""

RETURN = r"""
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import Module
from ..module_utils._ops.membership import node_remove

OPTIONS = {
    "nodes": {"type": "list", "elements": "str", "required": True},
    "may_be_absent": {"type": "list", "elements": "str", "default": []},
    "keep_nodes": {"type": "bool", "default": False},
    "drain_timeout": {"type": "int", "default": 300},
}
MODULE = Module(OPTIONS, node_remove.plan, locks=True)

if __name__ == "__main__":
    MODULE.run()
