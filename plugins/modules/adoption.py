#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: adoption
short_description: Internal. Turn what node_reading has found into settings, and report on them
version_added: 0.2.0
author: Portside maintainers (!UNKNOWN)
description:
  - Runs on the controller, for C(portside.k8s.adopt). It changes no host.
options:
  stage:
    description:
      - V(check) checks the inventory and C(portside_adopt_output), before any host is contacted.
      - V(hosts) lists the other nodes of the task's control plane, and how Ansible logs in to that.
      - V(write) refuses a cluster that cannot be adopted, or else writes the settings and the inventory.
      - V(secrets) returns the values that the settings refer to. Use C(no_log), as for V(hosts).
      - V(report) sums up the dry run of those settings. It fails if that has, and C(portside_take_over) is set.
    type: str
    required: true
    choices: [check, hosts, write, secrets, report]
  registered:
    description: For V(report), the variables in which each host has the results of the dry run.
    type: list
    elements: str
    default: []
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.internal
"""

EXAMPLES = r"""
- name: Write the settings
  portside.k8s.adoption:
    stage: write
  run_once: true
"""

RETURN = r"""
notes:
  description: The sections of the report, for M(portside.k8s.summary).
  returned: from V(write) and V(report)
  type: dict
"""
