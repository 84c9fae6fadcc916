#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: network_policies
short_description: Internal. Install or remove kube-network-policies
version_added: 0.2.0
author: Portside maintainers (!UNKNOWN)
description:
  - It enforces NetworkPolicies for flannel and the bridge network. A cluster that has another enforcer is refused.
options:
  state:
    description: V(absent) deletes the objects that we have made.
    type: str
    choices: [present, absent]
    default: present
  version:
    description: Its release.
    type: str
    default: 1.1.1
  image:
    description: Another image. One without a tag gets that of the release.
    type: str
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.internal
  - portside.k8s.options.kubeconfig
  - portside.k8s.options.wait
"""

EXAMPLES = r"""
- name: Set up kube-network-policies
  portside.k8s.network_policies:
    from_plan: true
"""

RETURN = r"""
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._addons.kube_network_policies import operation
from ..module_utils._addons.kube_network_policies.description import NETWORK_POLICIES
from ..module_utils._module import KUBECONFIG_OPTIONS, WAIT_OPTIONS, Module

OPTIONS = {
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "version": {"type": "str", "default": NETWORK_POLICIES.version},
    "image": {"type": "str"},
    **KUBECONFIG_OPTIONS,
    **WAIT_OPTIONS,
}
MODULE = Module(OPTIONS, operation.plan)

if __name__ == "__main__":
    MODULE.run()
