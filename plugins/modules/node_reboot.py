#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: node_reboot
short_description: Internal. Get a node ready for its reboot, and wait for it afterwards
version_added: 0.2.0
author: Portside maintainers (!UNKNOWN)
description:
  - It does not reboot. The role C(portside.k8s.reboot) calls it around M(ansible.builtin.reboot).
options:
  stage:
    description:
      - V(check) fails unless the other members of etcd are healthy, and returns the pods that must come back.
      - V(leave) hands a floating address over, and V(stay) takes part again if there was no reboot.
      - V(return) waits until the node, those pods and etcd are well.
    type: str
    choices: [check, leave, stay, return]
    required: true
  since:
    description: What the stage V(leave) returned.
    type: str
  pods:
    description: What the stage V(check) returned.
    type: list
    elements: str
    default: []
extends_documentation_fragment:
  - portside.k8s.options
"""

EXAMPLES = r"""
- name: Check that the cluster can spare the node
  portside.k8s.node_reboot:
    stage: check
"""

RETURN = r"""
pods:
  description: The static pods and the DaemonSets that are ready on the node.
  returned: in the stage check
  type: list
  elements: str
since:
  description: The time on the node.
  returned: in the stage leave
  type: str
"""

from ..module_utils._module import Module
from ..module_utils._ops.lifecycle import node_reboot

OPTIONS = {
    "stage": {"type": "str", "choices": ["check", "leave", "stay", "return"], "required": True},
    "since": {"type": "str"},
    "pods": {"type": "list", "elements": "str", "default": []},
}
MODULE = Module(OPTIONS, node_reboot.plan, locks=True, constraints={"required_if": [("stage", "return", ["since"])]})

if __name__ == "__main__":
    MODULE.run()
