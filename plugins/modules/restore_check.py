#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
from __future__ import annotations

DOCUMENTATION = r"""
module: restore_check
short_description: Internal. Refuse the settings that could not build a cluster on an unpacked backup
version_added: 0.2.0
author: Portside maintainers (!UNKNOWN)
description:
  - It runs between the stages C(unpack) and C(clear) of M(portside.k8s.cluster_restore),
    and stops nothing. When it refuses, it removes the unpacked backup.
options:
  init:
    description: The options that M(portside.k8s.kubeadm_init) will get.
    type: raw
    required: true
  cni:
    description: The pod network that the cluster is to have.
    type: str
    required: true
  public_ports:
    description: The ingress's ports, which no Service of the backup may have.
    type: list
    elements: int
    default: []
  manifest_urls:
    description: The manifests that will be fetched.
    type: raw
    default: []
  policy_problems:
    description: Why these hosts could not enforce NetworkPolicies, should the backup's cluster do that.
    type: list
    elements: str
    default: []
  sealed:
    description: The action moves options that may hold a secret into it.
    type: str
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.internal
"""

EXAMPLES = r"""
- name: Check the settings against the backup
  portside.k8s.restore_check:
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
from ..module_utils._ops.lifecycle import restore_check

OPTIONS = {
    "init": {"type": "raw", "required": True},
    "cni": {"type": "str", "required": True},
    "public_ports": {"type": "list", "elements": "int", "default": []},
    "manifest_urls": {"type": "raw", "default": []},
    "policy_problems": {"type": "list", "elements": "str", "default": []},
    **SEALED_OPTIONS,
}
MODULE = Module(OPTIONS, restore_check.plan)

if __name__ == "__main__":
    MODULE.run()
