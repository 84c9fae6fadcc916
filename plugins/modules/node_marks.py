#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: node_marks
short_description: Set the labels and taints of nodes
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Run it once for all nodes. It removes only what it set earlier, which it records in each Node's annotations
    C(portside.k8s/labels) and C(portside.k8s/taints). What already had the wanted value stays somebody else's.
  - It never removes kubeadm's control-plane label or taint. It refuses another value for a label that the kubelet
    sets, such as C(kubernetes.io/hostname).
options:
  nodes:
    description:
      - Each node's name, with a mapping of C(labels) and C(taints). An omitted one is left alone, and an empty one
        removes ours.
      - C(labels) is a mapping, or C(key=value) texts.
      - C(taints) is a list of C(key=value:Effect) or C(key:Effect) texts, or of mappings with C(key), C(value) and
        C(effect).
    type: dict
    required: true
  wait_timeout:
    description: Seconds to wait for a node that is not registered yet.
    type: int
    default: 60
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.kubeconfig
"""

EXAMPLES = r"""
- name: Keep w1 for GPU jobs, and take our taints off w2
  portside.k8s.node_marks:
    nodes:
      w1:
        labels: {example.com/gpu: true}
        taints: ["example.com/gpu=true:NoSchedule"]
      w2:
        taints: []
"""

RETURN = r"""
changes:
  description: One entry for each node that changed.
  returned: success
  type: list
  elements: str
  sample: [update the labels and taints of w1]
"""

from ..module_utils._module import KUBECONFIG_OPTIONS, Module
from ..module_utils._ops.node import node_marks

OPTIONS = {
    "nodes": {"type": "dict", "required": True},
    "wait_timeout": {"type": "int", "default": 60},
    **KUBECONFIG_OPTIONS,
}
MODULE = Module(OPTIONS, node_marks.plan)

if __name__ == "__main__":
    MODULE.run()
