#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: work_left
short_description: Internal. List the steps of portside.k8s.site that have work to do
version_added: 0.2.0
author: Portside maintainers (!UNKNOWN)
description:
  - Runs on the controller after M(portside.k8s.survey); use C(run_once).
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.internal
"""

EXAMPLES = r"""
- name: List the steps
  portside.k8s.work_left:
  run_once: true
"""

RETURN = r"""
steps:
  description: The task files to run, in their order, each as C(ROLE/NAME).
  returned: success
  type: list
  elements: str
changes_hosts:
  description: Whether any of them changes a host.
  returned: success
  type: bool
"""
