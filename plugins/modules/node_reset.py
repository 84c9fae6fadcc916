#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: node_reset
short_description: Take a node out of its cluster and remove what this collection installed
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Runs C(kubeadm reset), B(which deletes a control plane's etcd data).
  - Removes CNI interfaces, routes and packet-filter rules, our programs and units, and the proxy settings.
  - Distribution packages stay, and so do kernel modules and sysctl values until the next boot.
options:
  leave_etcd:
    description:
      - Takes a control plane's member out of etcd first, for a cluster that lives on without it.
      - It is refused where that would cost etcd its quorum. Run it on one host at a time.
    type: bool
    default: false
extends_documentation_fragment:
  - portside.k8s.options
"""

EXAMPLES = r"""
- name: Wipe the node
  portside.k8s.node_reset:
"""

RETURN = r"""
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import Module
from ..module_utils._ops.membership import node_reset

OPTIONS = {"leave_etcd": {"type": "bool", "default": False}}
MODULE = Module(OPTIONS, node_reset.plan, locks=True)

if __name__ == "__main__":
    MODULE.run()
