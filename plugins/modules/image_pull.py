#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: image_pull
short_description: Have a node pull images ahead of their use
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Gives the node a short-lived pod in C(kube-system) that names the images and runs none of them.
options:
  node_name:
    description: The node.
    type: str
    required: true
  images:
    description: The images' references, each with a tag or a digest.
    type: list
    elements: str
    required: true
  timeout:
    description: Seconds to wait.
    type: int
    default: 1800
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.kubeconfig
"""

EXAMPLES = r"""
- name: Pull the next kube-proxy
  portside.k8s.image_pull:
    node_name: w1
    images: [registry.k8s.io/kube-proxy:v1.36.1]
"""

RETURN = r"""
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import KUBECONFIG_OPTIONS, Module
from ..module_utils._ops.node import image_pull

OPTIONS = {
    "node_name": {"type": "str", "required": True},
    "images": {"type": "list", "elements": "str", "required": True},
    "timeout": {"type": "int", "default": 1800},
    **KUBECONFIG_OPTIONS,
}
MODULE = Module(OPTIONS, image_pull.plan)

if __name__ == "__main__":
    MODULE.run()
