#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: node_rollback
short_description: Undo a node's changes since its checkpoint, or keep them
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - With C(checkpoint), M(portside.k8s.kubeadm_init), M(portside.k8s.kubelet_config) and M(portside.k8s.node_prepare)
    keep the way back for each change that they finish. This module takes that way, or forgets it.
  - A change that is no longer safe to undo stays, with a warning. Run it on one node at a time.
options:
  state:
    description: What becomes of the changes.
    type: str
    choices: [undone, kept]
    required: true
extends_documentation_fragment:
  - portside.k8s.options
"""

EXAMPLES = r"""
- name: Go back, as the change failed on another node
  portside.k8s.node_rollback:
    state: undone
"""

RETURN = r"""
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import Module
from ..module_utils._ops.control_plane import node_rollback

OPTIONS = {"state": {"type": "str", "choices": ["undone", "kept"], "required": True}}
MODULE = Module(OPTIONS, node_rollback.plan, locks=True)

if __name__ == "__main__":
    MODULE.run()
