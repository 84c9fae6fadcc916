#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: network_policy_rules
short_description: Internal. Check or remove a node's packet rules of kube-network-policies
version_added: 0.2.0
author: Portside maintainers (!UNKNOWN)
description:
  - It follows M(portside.k8s.network_policies), on every node.
options:
  state:
    description: V(present) waits until its pod gets the packets. V(absent) removes the rules once the pod has gone.
    type: str
    choices: [present, absent]
    default: present
  wait_timeout:
    description: The seconds to wait for the pod.
    type: int
    default: 300
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.internal
"""

EXAMPLES = r"""
- name: Check the packet rules
  portside.k8s.network_policy_rules:
    from_plan: true
"""

RETURN = r"""
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._addons.kube_network_policies import operation_rules
from ..module_utils._module import Module

OPTIONS = {
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "wait_timeout": {"type": "int", "default": 300},
}
MODULE = Module(OPTIONS, operation_rules.plan)

if __name__ == "__main__":
    MODULE.run()
