#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: image_import
short_description: Internal. Give a node the images of the offline bundle
version_added: 0.2.0
author: Portside maintainers (!UNKNOWN)
description:
  - Sends only the layers that the node lacks, and pins each image, so that the kubelet does not delete it.
options:
  unpin_others:
    description: Take our pin off the images that the inventory no longer needs.
    type: bool
    default: false
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.internal
  - portside.k8s.options.offline
"""

EXAMPLES = r"""
- name: Import the images
  portside.k8s.image_import:
    from_plan: true
"""

RETURN = r"""
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import OFFLINE_OPTIONS, Module
from ..module_utils._ops.node import image_import

OPTIONS = {"unpin_others": {"type": "bool", "default": False}, **OFFLINE_OPTIONS}
MODULE = Module(OPTIONS, image_import.plan, locks=True)

if __name__ == "__main__":
    MODULE.run()
