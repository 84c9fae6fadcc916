#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: node_diagnose
short_description: Ask from a node for every URL that its settings need
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Reads the host's C(portside_) variables, and asks for each download, package source, image and manifest
    on the way that they prescribe. A rejected password is sent once.
  - Compares the running containerd, kubelet and control-plane pods with the node's stored settings.
  - Changes nothing, and needs nothing but Python's standard library. M(portside.k8s.diagnosis) prints the results.
options:
  quick:
    description:
      - Ask once for each site, and only if the next run of C(portside.k8s.site) has to fetch something
        or changes the way out.
      - The task then fails on what would stop that run, and returns no report.
    type: bool
    default: false
  bundle:
    description: Also return the node's logs, configuration and state, without secrets, for the support bundle.
    type: bool
    default: false
  cluster_no_proxy:
    description: What the cluster must reach directly. By default the settings and the node decide.
    type: raw
  wanted:
    description: Not for playbooks. The action plugin fills it with the host's settings.
    type: raw
  sealed:
    description: Not for playbooks. The action plugin moves options that may hold a secret into it.
    type: str
extends_documentation_fragment:
  - portside.k8s.options
"""

EXAMPLES = r"""
- name: Ask for every URL
  portside.k8s.node_diagnose:
  register: found
"""

RETURN = r"""
requests:
  description: One row for each URL. C(proxy) is null where the request went direct.
  returned: unless O(quick)
  type: list
  elements: dict
  sample:
    - for: kubeadm
      url: https://dl.k8s.io/release/v1.36.1/bin/linux/amd64/kubeadm
      proxy: http://proxy.example.com:3128
      rule: https_proxy
      outcome: ok
      detail: ""
hosts_to_allow:
  description: The hosts that are asked through a proxy, and those that upstream is known to redirect to.
  returned: unless O(quick)
  type: list
  elements: str
differences:
  description: Where a process or the inventory differs from the stored settings.
  returned: unless O(quick)
  type: list
  elements: dict
  sample: [{where: containerd, difference: "NO_PROXY, no_proxy: lacks .svc"}]
bundle:
  description: Each file's name in the bundle, with its text. Where the rest fails, C(msg) says why.
  returned: with O(bundle)
  type: dict
no_proxy_limits:
  description: Where curl or the host's package manager cannot follow the user's C(no_proxy), one sentence each.
  returned: unless O(quick)
  type: list
  elements: str
"""

from ..module_utils._module import SEALED_OPTIONS, Module
from ..module_utils._ops.proxy import node_diagnose

OPTIONS = {
    "quick": {"type": "bool", "default": False},
    "bundle": {"type": "bool", "default": False},
    "cluster_no_proxy": {"type": "raw"},
    "wanted": {"type": "raw"},
    **SEALED_OPTIONS,
}
MODULE = Module(OPTIONS, node_diagnose.plan)

if __name__ == "__main__":
    MODULE.run()
