#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: cluster_nodes
short_description: List the cluster's nodes with their pod subnets
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Changes nothing. Its result is what M(portside.k8s.cni_bridge) needs.
options:
  expect:
    description: Names of nodes to wait for.
    type: list
    elements: str
    default: []
  wait_timeout:
    description: Seconds to wait.
    type: int
    default: 120
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.kubeconfig
"""

EXAMPLES = r"""
- name: Wait for a new worker's pod subnet
  portside.k8s.cluster_nodes:
    expect: [w3]
  register: cluster
"""

RETURN = r"""
nodes:
  description: The nodes that have a pod subnet. C(addresses) and C(pod_cidrs) list those of both families.
  returned: success
  type: list
  elements: dict
  sample: [{name: w3, address: 192.0.2.23, pod_cidr: 10.244.3.0/24}]
"""

from ..module_utils._module import KUBECONFIG_OPTIONS, Module
from ..module_utils._ops.health import cluster_nodes

OPTIONS = {
    "expect": {"type": "list", "elements": "str", "default": []},
    "wait_timeout": {"type": "int", "default": 120},
    **KUBECONFIG_OPTIONS,
}
MODULE = Module(OPTIONS, cluster_nodes.plan)

if __name__ == "__main__":
    MODULE.run()
