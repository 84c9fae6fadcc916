#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: cluster_plan
short_description: Internal. Combine the inventory with the hosts' facts, and refuse what cannot work
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Runs on the controller after M(portside.k8s.node_facts); use C(run_once). It changes nothing.
  - Refuses machines that cannot be nodes, clones, clashing addresses and names, hosts of another cluster, changes that
    a running cluster cannot take, and what M(portside.k8s.node_peers) has found. It reports all problems at once.
options:
  purpose:
    description:
      - What to plan for. V(build) is for the roles that build and change a cluster, in any play.
      - V(site) is the same for C(portside.k8s.site), which has tags and overlaps its steps.
      - V(adopt) is like V(build), for a cluster that is not ours yet.
      - V(reboot), V(backup) and V(operate) only find the members of the cluster as it is.
    type: str
    choices: [site, build, upgrade, restore, reset, adopt, remove, reboot, verify, backup, operate]
    default: build
  unreachable:
    description: Hosts outside the play that did not answer.
    type: list
    elements: str
    default: []
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.internal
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
  description: Each host's settings with its name and address filled in. C(desired_state.py) has the other keys.
  returned: success
  type: dict
"""
