#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: on_node
short_description: Internal. The action that seals a module's secrets and runs it on a node
version_added: 0.2.0
author: Portside maintainers (!UNKNOWN)
description:
  - No task calls it. C(meta/runtime.yml) makes it the action of each module that has none of its own.
  - In this collection's roles, C(from_plan) makes it add the options that the module's step takes from the plan.
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.internal
"""

EXAMPLES = r"""
# A task like this one runs through portside.k8s.on_node:
- name: Set the proxy
  portside.k8s.node_proxy:
    from_plan: true
"""

RETURN = r"""
changes:
  description: What the module has changed. In this collection's roles, the action prints each.
  returned: success
  type: list
  elements: str
"""
