#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: proxy_namespaces
short_description: Give pods the host's proxy and CAs
version_added: 0.2.0
author: Portside maintainers (!UNKNOWN)
description:
  - Keeps the Secret C(portside-proxy), for C(envFrom), and the ConfigMap C(portside-ca), with the key C(ca.crt).
  - Warns of the workloads that still run with an earlier version of either.
options:
  namespaces:
    description: All namespaces that have the two. One that is missing is made, and any other loses them.
    type: raw
    required: true
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.kubeconfig
  - portside.k8s.options.proxy
  - portside.k8s.options.mirrors
"""

EXAMPLES = r"""
- name: Let the shop's pods reach the internet
  portside.k8s.proxy_namespaces:
    namespaces: [shop]
"""

RETURN = r"""
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import DOWNLOAD_OPTIONS, KUBECONFIG_OPTIONS, Module
from ..module_utils._ops.proxy import proxy_namespaces

OPTIONS = {"namespaces": {"type": "raw", "required": True}, **KUBECONFIG_OPTIONS, **DOWNLOAD_OPTIONS}
MODULE = Module(OPTIONS, proxy_namespaces.plan)

if __name__ == "__main__":
    MODULE.run()
