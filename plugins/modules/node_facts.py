#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: node_facts
short_description: Report a host's node name, address, cluster membership and machine
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Reads the host and changes nothing. M(portside.k8s.cluster_plan) works from these facts.
  - Needs nothing but Python's standard library.
options:
  service_cidr:
    description: The Services' networks. The node needs an address of each of their families.
    type: raw
  control_plane_endpoint:
    description: An endpoint whose name is resolved on the host.
    type: str
  control_plane_vip:
    description: A floating address. A host that does not hold it yet finds out whether another answers there.
    type: str
  ingress_vip:
    description: The same for the ingress's floating address.
    type: str
  node_labels:
    description: Names of labels. A control plane reports their values on each node, unless they are ours.
    type: list
    elements: str
    default: []
  kernel_modules:
    description: Further modules to look for.
    type: list
    elements: str
    default: []
  sysctls:
    description: Sysctls to look for.
    type: list
    elements: str
    default: []
  etcd_folder:
    description: Where etcd would keep its data.
    type: str
    default: /var/lib/etcd
  report_problems:
    description: Do not fail over the node's name or address, but leave that to M(portside.k8s.cluster_plan).
    type: bool
    default: false
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.node
"""

EXAMPLES = r"""
- name: Find the address on the cluster's network
  portside.k8s.node_facts:
    node_address: 192.0.2.0/24

- name: Show it
  ansible.builtin.debug:
    var: ansible_facts.k8s_node.address
"""

RETURN = r"""
ansible_facts:
  description: The facts.
  returned: success
  type: dict
  contains:
    k8s_node:
      description:
        - Has C(name), C(address), C(network) and C(role). Its other keys are for M(portside.k8s.cluster_plan).
        - The role is V(control_plane), V(worker), V(initialising) after an interrupted init, or null.
      type: dict
"""

from ..module_utils._module import NODE_OPTIONS, Module
from ..module_utils._ops.health import node_facts

OPTIONS = {
    "service_cidr": {"type": "raw"},
    "control_plane_endpoint": {"type": "str"},
    "control_plane_vip": {"type": "str"},
    "ingress_vip": {"type": "str"},
    "node_labels": {"type": "list", "elements": "str", "default": []},
    "kernel_modules": {"type": "list", "elements": "str", "default": []},
    "sysctls": {"type": "list", "elements": "str", "default": []},
    "etcd_folder": {"type": "str", "default": "/var/lib/etcd"},
    "report_problems": {"type": "bool", "default": False},
    **NODE_OPTIONS,
}
MODULE = Module(OPTIONS, node_facts.plan)

if __name__ == "__main__":
    MODULE.run()
