#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: cni_flannel
short_description: Install flannel with the cluster's pod network
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Fetches flannel's release manifest through the proxy, sets the pod network and the node address in it as data,
    and applies it as M(portside.k8s.kube_apply) does. Objects that a later release drops are removed.
options:
  pod_cidr:
    description: The cluster's pod network, or an IPv4 and an IPv6 one.
    type: raw
    required: true
  version:
    description: flannel's release.
    type: str
    default: 0.28.9
  src:
    description: A URL, or a file on the host, to use in place of the release's manifest.
    type: str
  checksum:
    description: The manifest's SHA-256 digest. flannel publishes none for it.
    type: str
  image:
    description: flannel's image, in place of the manifest's. Without a tag it keeps the manifest's.
    type: str
  cni_plugin_image:
    description: The same for the image that installs flannel's CNI plugin.
    type: str
  mtu:
    description: The MTU of new pods. By default it follows from that of the node.
    type: int
  backend:
    description: How packets get to other nodes.
    type: str
    choices: [vxlan, host-gw, wireguard]
    default: vxlan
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
- name: Install flannel
  portside.k8s.cni_flannel:
    pod_cidr: 10.244.0.0/16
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

from ..module_utils._addons.flannel import manifest, operation
from ..module_utils._addons.flannel.description import FLANNEL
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
    "backend": {"type": "str", "choices": list(manifest.BACKENDS), "default": manifest.USUAL_BACKEND},
    "version": {"type": "str", "default": FLANNEL.version},
    "src": {"type": "str"},
    "checksum": {"type": "str"},
    "image": {"type": "str"},
    "cni_plugin_image": {"type": "str"},
    **TOLERATION_OPTIONS,
    **KUBECONFIG_OPTIONS,
    **DOWNLOAD_OPTIONS,
    **OFFLINE_OPTIONS,
    **WAIT_OPTIONS,
}
MODULE = Module(OPTIONS, operation.plan)

if __name__ == "__main__":
    MODULE.run()
