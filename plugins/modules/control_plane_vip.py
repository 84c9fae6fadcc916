#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: control_plane_vip
short_description: Float an address between the control planes whose API server is ready
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Runs keepalived as C(portside-vip.service), beside any keepalived of the host's own. Run it on each control plane.
  - The control planes must share a subnet that passes VRRP's multicast.
  - Needs keepalived and curl, which O(portside.k8s.node_prepare#module:extra_packages) installs.
options:
  address:
    description: A free address in the control planes' subnet. Needed with O(state=present).
    type: str
  node_address:
    description: The address of this host's API server, or a CIDR to choose it from. Defaults to the node's.
    type: str
  state:
    description: V(absent) hands the address over, and removes the service.
    type: str
    choices: [present, absent]
    default: present
extends_documentation_fragment:
  - portside.k8s.options
"""

EXAMPLES = r"""
- name: Float the API's address
  portside.k8s.control_plane_vip:
    address: 192.0.2.100
"""

RETURN = r"""
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import Module
from ..module_utils._ops.control_plane import floating_address

OPTIONS = {
    "address": {"type": "str"},
    "node_address": {"type": "str"},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
}
MODULE = Module(
    OPTIONS, floating_address.plan, locks=True, constraints={"required_if": [("state", "present", ["address"])]}
)

if __name__ == "__main__":
    MODULE.run()
