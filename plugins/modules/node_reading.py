#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: node_reading
short_description: Internal. Read how somebody else has set up a node
version_added: 0.2.0
author: Portside maintainers (!UNKNOWN)
description:
  - Reads the node's programs, proxy, kubelet and containerd, and on a control plane its pods and the cluster.
  - It changes nothing. Its result holds secrets, so use C(no_log). What it cannot read is part of the result.
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.internal
"""

EXAMPLES = r"""
- name: Read the node
  portside.k8s.node_reading:
  no_log: true
  register: found
"""

RETURN = r"""
reading:
  description: What M(portside.k8s.adoption) turns into settings.
  returned: success
  type: dict
"""

from ..module_utils._module import Module
from ..module_utils._ops.adoption import node_reading

MODULE = Module({}, node_reading.plan)

if __name__ == "__main__":
    MODULE.run()
