#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: kubelet_config
short_description: Change the kubelet's configuration on one node
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Changes fields of C(/var/lib/kubelet/config.yaml), restarts the kubelet and watches the node.
    If the kubelet exits, or the node becomes NotReady or comes under pressure, the old file is put back.
  - It leaves kubeadm's ConfigMap alone, and warns where the node differs from it.
    M(portside.k8s.kubeadm_init) changes the ConfigMap, and returns the patch for the other nodes.
  - C(portside.k8s.site) takes these fields back, with a warning for each,
    and C(portside.k8s.upgrade) refuses to drop them.
  - Run it with C(serial=1), so that a failure stops at one node. Needs kubeadm, kubectl and PyYAML.
options:
  config:
    description:
      - Fields of a KubeletConfiguration. A field that is V(null) is removed.
      - A field that an earlier call set and this one lacks goes back to the ConfigMap's value.
    type: raw
    required: true
  sealed:
    description: Not for playbooks. The action plugin moves options that may hold a secret into it.
    type: str
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.checkpoint
"""

EXAMPLES = r"""
- name: Allow more pods on this node
  portside.k8s.kubelet_config:
    config:
      maxPods: 200
"""

RETURN = r"""
needs_drain:
  description: The changed fields that need a drained node, such as C(cpuManagerPolicy). Check mode has them too.
  returned: when the kubelet restarts
  type: list
  elements: str
restarted:
  description: Whether the kubelet was restarted with a new configuration.
  returned: success
  type: bool
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import CHECKPOINT_OPTIONS, SEALED_OPTIONS, Module
from ..module_utils._ops.node import kubelet_config

OPTIONS = {"config": {"type": "raw", "required": True}, **CHECKPOINT_OPTIONS, **SEALED_OPTIONS}
MODULE = Module(OPTIONS, kubelet_config.plan, locks=True)

if __name__ == "__main__":
    MODULE.run()
