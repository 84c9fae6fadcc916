#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: cni_manifests
short_description: Install a pod network from your own manifests or charts
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Applies all sources as one set, and removes what has dropped out of it.
  - flannel's and Calico's manifests are recognised, and get the pod network and the node's address.
  - Any other can read C(POD_CIDR) and C(SERVICE_CIDR) from the ConfigMap C(kube-system/portside-network).
options:
  pod_cidr:
    description: The pods' network, or an IPv4 and an IPv6 one.
    type: raw
    required: true
  service_cidr:
    description: The same for Services.
    type: raw
    required: true
  sources:
    description:
      - A list of entries. Each has a C(src), which is a URL or a path on the host, or a C(definition), and may have a
        C(namespace).
      - Or it is a chart, with the options of M(portside.k8s.helm_release) from C(chart) to C(password).
    type: raw
    required: true
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.tolerations
  - portside.k8s.options.kubeconfig
  - portside.k8s.options.wait
  - portside.k8s.options.proxy
  - portside.k8s.options.mirrors
  - portside.k8s.options.offline
  - portside.k8s.options.helm
"""

EXAMPLES = r"""
- name: Install a published network
  portside.k8s.cni_manifests:
    pod_cidr: 10.244.0.0/16
    service_cidr: 10.96.0.0/12
    sources:
      - src: https://example.com/network.yaml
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

from ..module_utils._addons.manifests import operation
from ..module_utils._module import (
    DOWNLOAD_OPTIONS,
    HELM_OPTIONS,
    KUBECONFIG_OPTIONS,
    OFFLINE_OPTIONS,
    TOLERATION_OPTIONS,
    WAIT_OPTIONS,
    Module,
)

OPTIONS = {
    "pod_cidr": {"type": "raw", "required": True},
    "service_cidr": {"type": "raw", "required": True},
    "sources": {"type": "raw", "required": True},
    **TOLERATION_OPTIONS,
    **KUBECONFIG_OPTIONS,
    **DOWNLOAD_OPTIONS,
    **OFFLINE_OPTIONS,
    **HELM_OPTIONS,
    **WAIT_OPTIONS,
}
MODULE = Module(OPTIONS, operation.plan)

if __name__ == "__main__":
    MODULE.run()
