#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: cni_bridge
short_description: Give a node a pod network made of the standard CNI plugins and static routes
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Needs no image. All nodes must share one subnet, and the network between them must pass pod addresses.
  - Run it on every node, and again on every node when one joins. A systemd unit restores the routes at boot.
options:
  pod_cidr:
    description: The cluster's pod network, or an IPv4 and an IPv6 one.
    type: raw
    required: true
  nodes:
    description:
      - Every node with its C(address) and C(pod_cidr), as M(portside.k8s.cluster_nodes) returns them.
      - Dual stack needs C(addresses) and C(pod_cidrs).
    type: list
    elements: dict
    required: true
  only_members:
    description: Leave a host that is not among O(nodes) alone, where the task would otherwise fail.
    type: bool
    default: false
  mtu:
    description: The MTU of new pods. By default it follows from that of the node.
    type: int
extends_documentation_fragment:
  - portside.k8s.options
"""

EXAMPLES = r"""
- name: Configure the pod network
  portside.k8s.cni_bridge:
    pod_cidr: 10.244.0.0/16
    nodes: "{{ cluster.nodes }}"
"""

RETURN = r"""
pod_subnet:
  description: This node's part of the pod network; with dual stack, both with a comma between them.
  returned: when the host is among the nodes
  type: str
routes:
  description: Each other node's pod subnet, with that node's address.
  returned: when the host is among the nodes
  type: dict
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._addons.bridge import operation
from ..module_utils._module import Module

OPTIONS = {
    "pod_cidr": {"type": "raw", "required": True},
    "mtu": {"type": "int"},
    "nodes": {"type": "list", "elements": "dict", "required": True},
    "only_members": {"type": "bool", "default": False},
}
MODULE = Module(OPTIONS, operation.plan)

if __name__ == "__main__":
    MODULE.run()
