#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: node_take_over
short_description: Internal. Mark a node that plain kubeadm has set up as ours
version_added: 0.2.0
author: Portside maintainers (!UNKNOWN)
description:
  - On a control plane it records the values that cannot change, as a first build does. Nothing restarts.
options:
  init:
    description: On a control plane, the options that M(portside.k8s.kubeadm_init) will get.
    type: raw
  sealed:
    description: The action moves options that may hold a secret into it.
    type: str
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.internal
"""

EXAMPLES = r"""
- name: Mark the node as ours
  portside.k8s.node_take_over:
    from_plan: true
"""

RETURN = r"""
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import SEALED_OPTIONS, Module
from ..module_utils._ops.adoption import node_take_over

OPTIONS = {"init": {"type": "raw"}, **SEALED_OPTIONS}
MODULE = Module(OPTIONS, node_take_over.plan, locks=True)

if __name__ == "__main__":
    MODULE.run()
