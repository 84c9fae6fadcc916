#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: node_peers
short_description: Internal. Find out whether new nodes and the other nodes reach each other
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Run it on every node, after M(portside.k8s.node_facts). M(portside.k8s.cluster_plan) judges what it finds.
  - A new worker tries the API server's port and the kubelet's port of the next workers in the inventory.
    A control plane tries the kubelet's port of each new worker, and a new one the API and etcd ports of the others.
  - Nothing has to listen yet, as a host that says that its port is closed was reached. It changes nothing.
options:
  needed:
    description: With V(false), it only forgets what an earlier call has found.
    type: bool
    default: true
  peers:
    description: The action fills it with the connections to try.
    type: list
    elements: dict
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.internal
"""

EXAMPLES = r"""
- name: Try the connections between the nodes
  portside.k8s.node_peers:
"""

RETURN = r"""
unreachable_peers:
  description: Each connection that failed, with the peer's C(name), C(address) and C(port), and the C(reason).
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._module import Module
from ..module_utils._ops.health import node_peers

OPTIONS = {"needed": {"type": "bool", "default": True}, "peers": {"type": "list", "elements": "dict"}}
MODULE = Module(OPTIONS, node_peers.plan)

if __name__ == "__main__":
    MODULE.run()
