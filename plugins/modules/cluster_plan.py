#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: cluster_plan
short_description: Combine the inventory with the hosts' facts, and refuse what cannot work
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Runs on the controller after M(portside.k8s.node_facts); use C(run_once). It changes nothing.
  - Refuses machines that cannot be nodes, clones, clashing addresses and names, hosts of another cluster, changes that
    a running cluster cannot take, and what M(portside.k8s.node_peers) has found. It reports all problems at once.
options:
  purpose:
    description:
      - The playbook to plan for. V(operate) only finds a control plane, for a backup or for certificates.
      - By default it follows from the play's roles, and is V(site) in a play without any of this collection's.
    type: str
    choices: [site, upgrade, restore, remove, reset, verify, operate]
  silent:
    description: Hosts outside the play that did not answer.
    type: list
    elements: str
    default: []
  backup:
    description: What M(portside.k8s.backup_info) returned. By default, a restore reads C(portside_snapshot).
    type: dict
extends_documentation_fragment:
  - portside.k8s.options
"""

EXAMPLES = r"""
- name: Plan
  portside.k8s.cluster_plan:
  run_once: true
  register: k8s_plan
"""

RETURN = r"""
cluster:
  description: The cluster-wide settings, with secrets masked.
  returned: success
  type: dict
hosts:
  description: Each host's settings with its name and address filled in. Other keys are for this collection's roles.
  returned: success
  type: dict
"""
