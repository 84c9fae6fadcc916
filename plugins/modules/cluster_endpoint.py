#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: cluster_endpoint
short_description: Move a running cluster to another API endpoint
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Run it on all control planes at once, and then on the workers. The old endpoint must go on working meanwhile.
  - A control plane adds the name to its certificate, and goes on only once the new endpoint leads to the cluster.
    It then updates kubeadm's ConfigMaps, kube-proxy and its kubeconfigs. A worker restarts its kubelet.
options:
  endpoint:
    description: C(HOST) or C(HOST:PORT).
    type: str
    required: true
extends_documentation_fragment:
  - portside.k8s.options
"""

EXAMPLES = r"""
- name: Move to the load balancer
  portside.k8s.cluster_endpoint:
    endpoint: k8s.example.com:6443
"""

RETURN = r"""
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import Module
from ..module_utils._ops.kubeadm import cluster_endpoint

OPTIONS = {"endpoint": {"type": "str", "required": True}}
MODULE = Module(OPTIONS, cluster_endpoint.plan, locks=True)

if __name__ == "__main__":
    MODULE.run()
