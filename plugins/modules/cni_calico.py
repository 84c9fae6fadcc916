#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: cni_calico
short_description: Install Calico with the cluster's pod network
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Fetches C(calico.yaml) through the proxy, makes the pod network its pool, and has it use each node's own address.
  - Objects that a later release drops are removed. A cluster that has another of our pod networks is refused.
options:
  pod_cidr:
    description: The pods' network, or an IPv4 and an IPv6 one.
    type: raw
    required: true
  version:
    description: Calico's release.
    type: str
    default: 3.32.1
  src:
    description: A URL, or a file on the host, to use in place of C(calico.yaml).
    type: str
  checksum:
    description: A SHA-256 digest that the manifest must have.
    type: str
  images:
    description: References for C(calico_node), C(calico_cni) and C(calico_kube_controllers).
    type: dict
  mtu:
    description: The MTU of new pods. By default it follows from that of the node.
    type: int
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.tolerations
  - portside.k8s.options.kubeconfig
  - portside.k8s.options.wait
  - portside.k8s.options.proxy
  - portside.k8s.options.mirrors
  - portside.k8s.options.offline
"""

EXAMPLES = r"""
- name: Install Calico for dual stack
  portside.k8s.cni_calico:
    pod_cidr: [10.244.0.0/16, "fd00:244::/56"]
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

from ..module_utils._addons.calico import operation
from ..module_utils._addons.calico.description import CALICO
from ..module_utils._module import (
    DOWNLOAD_OPTIONS,
    KUBECONFIG_OPTIONS,
    OFFLINE_OPTIONS,
    TOLERATION_OPTIONS,
    WAIT_OPTIONS,
    Module,
)

OPTIONS = {
    "pod_cidr": {"type": "raw", "required": True},
    "mtu": {"type": "int"},
    "version": {"type": "str", "default": CALICO.version},
    "src": {"type": "str"},
    "checksum": {"type": "str"},
    "images": {"type": "dict"},
    **TOLERATION_OPTIONS,
    **KUBECONFIG_OPTIONS,
    **DOWNLOAD_OPTIONS,
    **OFFLINE_OPTIONS,
    **WAIT_OPTIONS,
}
MODULE = Module(OPTIONS, operation.plan)

if __name__ == "__main__":
    MODULE.run()
