#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: node_drain
short_description: Cordon a node and move its pods elsewhere, or open it again
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Evicts pods within their disruption budgets. The last ready replica of a workload waits up to 90 s for another.
  - DaemonSets' and static pods stay. What evicted pods had in C(emptyDir) volumes is lost.
  - A warning names each such volume, and each pod that no controller would make again. Check mode has them too.
  - A node that cannot be drained is uncordoned again. The only node of a cluster is not drained.
options:
  node_name:
    description: The node.
    type: str
    required: true
  state:
    description: V(open) uncordons a node that this module cordoned, and no other.
    type: str
    choices: [drained, open]
    default: drained
  timeout:
    description: Seconds to wait for the pods to go.
    type: int
    default: 300
  force:
    description: Also evict the pods that no controller would make again.
    type: bool
    default: false
  for_change:
    description: For the roles. If the node is still cordoned at the next C(portside.k8s.site), that uncordons it.
    type: bool
    default: false
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.kubeconfig
"""

EXAMPLES = r"""
- name: Drain a worker
  portside.k8s.node_drain:
    node_name: w1
"""

RETURN = r"""
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import KUBECONFIG_OPTIONS, Module
from ..module_utils._ops.membership import drain

OPTIONS = {
    "node_name": {"type": "str", "required": True},
    "state": {"type": "str", "choices": ["drained", "open"], "default": "drained"},
    "timeout": {"type": "int", "default": 300},
    "force": {"type": "bool", "default": False},
    "for_change": {"type": "bool", "default": False},
    **KUBECONFIG_OPTIONS,
}
MODULE = Module(OPTIONS, drain.plan)

if __name__ == "__main__":
    MODULE.run()
