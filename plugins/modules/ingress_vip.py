#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: ingress_vip
short_description: Float an address between the nodes whose ingress is ready
version_added: 0.2.0
author: Portside maintainers (!UNKNOWN)
description:
  - Runs keepalived as C(portside-ingress-vip.service). Run it on each node of M(portside.k8s.ingress_traefik).
  - The nodes must share a subnet that passes VRRP's multicast.
  - Needs keepalived and curl, which O(portside.k8s.node_prepare#module:extra_packages) installs.
options:
  address:
    description: A free address in the nodes' subnet. Defaults to the one that the host shares already.
    type: str
  state:
    description:
      - V(standby) hands the address to another node if one is ready, until V(present) or a reboot.
      - V(absent) hands it over, and removes the service.
    type: str
    choices: [present, standby, absent]
    default: present
extends_documentation_fragment:
  - portside.k8s.options
"""

EXAMPLES = r"""
- name: Float the ingress's address
  portside.k8s.ingress_vip:
    address: 192.0.2.80
"""

RETURN = r"""
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._addons.traefik import operation_vip
from ..module_utils._module import Module

OPTIONS = {
    "address": {"type": "str"},
    "state": {"type": "str", "choices": ["present", "standby", "absent"], "default": "present"},
}
MODULE = Module(OPTIONS, operation_vip.plan, locks=True)

if __name__ == "__main__":
    MODULE.run()
