#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
from __future__ import annotations

DOCUMENTATION = r"""
module: etcd_maintenance
short_description: Give etcd room, and end the alarm that stops its writes
version_added: 0.2.0
author: Portside maintainers (!UNKNOWN)
description:
  - Runs on a control plane that has an etcd member.
    C(portside.k8s.defragment) uses it, and C(portside.k8s.site) where etcd is full.
options:
  defragment:
    description: Compact and defragment every member, one at a time. Each serves nobody while it is defragmented.
    type: bool
    default: false
  quota:
    description:
      - Restart this host's member with this C(quota-backend-bytes). An empty text removes that flag.
      - A full etcd cannot store it in kubeadm's ConfigMap, so give it to M(portside.k8s.kubeadm_init) afterwards.
    type: str
  end_alarm:
    description: End the alarm C(NOSPACE), if there is one. It fails while a member is over 90% of its quota.
    type: bool
    default: true
extends_documentation_fragment:
  - portside.k8s.options
"""

EXAMPLES = r"""
- name: Free the space that etcd no longer uses
  portside.k8s.etcd_maintenance:
    defragment: true
  run_once: true
"""

RETURN = r"""
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import Module
from ..module_utils._ops.control_plane import etcd_maintenance

OPTIONS = {
    "defragment": {"type": "bool", "default": False},
    "quota": {"type": "str"},
    "end_alarm": {"type": "bool", "default": True},
}
MODULE = Module(OPTIONS, etcd_maintenance.plan, locks=True)

if __name__ == "__main__":
    MODULE.run()
