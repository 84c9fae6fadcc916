#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: control_plane_hardening
short_description: Internal. Prepare a control plane for the hardening profile
version_added: 0.2.0
author: Portside maintainers (!UNKNOWN)
description:
  - The profile's flags and files themselves are options of M(portside.k8s.kubeadm_init).
options:
  list_pods:
    description: Warn of the pods that Pod Security would reject, unless this API server enforces it already.
    type: bool
    default: false
  keep_encryption:
    description: Whether this host records that Secrets stay encrypted once the profile is off.
    type: bool
    required: true
extends_documentation_fragment:
  - portside.k8s.options
"""

EXAMPLES = r"""
- name: List the pods that the profile would reject
  portside.k8s.control_plane_hardening:
    list_pods: true
    keep_encryption: true
"""

RETURN = r"""
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import Module
from ..module_utils._ops.hardening import control_plane_hardening

OPTIONS = {
    "list_pods": {"type": "bool", "default": False},
    "keep_encryption": {"type": "bool", "required": True},
}
MODULE = Module(OPTIONS, control_plane_hardening.plan, locks=True)

if __name__ == "__main__":
    MODULE.run()
