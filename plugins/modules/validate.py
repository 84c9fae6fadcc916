#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: validate
short_description: Internal. Check the inventory's settings without contacting a host
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Reads the C(portside_) variables of every host in C(control_plane) and C(workers), also under C(--limit).
  - Fails with all problems at once. Runs on the controller; use C(run_once).
options:
  confirm:
    description: What is about to happen. The task then fails unless C(portside_confirm) is true.
    type: str
  report:
    description: Print the settings that differ from their defaults, and a verdict.
    type: bool
    default: false
  installs:
    description: Whether the run goes on to install, so that C(portside_offline_bundle) must be fit for it.
    type: bool
    default: false
  has_tags:
    description: Whether the playbook has tags for its parts. If not, a task with the tag C(always) refuses them.
    type: bool
    default: false
  writes:
    description:
      - What the run goes on to write on the controller. The task fails if that cannot be written.
      - V(upgrade) and V(restore) stand for the artifacts and a backup, and V(reset) for the removal of the artifacts.
      - Under AWX, it also fails if a backup would be deleted with the job.
    type: list
    elements: str
    choices: [artifacts, backup, upgrade, restore, reset, bundle]
    default: []
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.internal
"""

EXAMPLES = r"""
- name: Check the inventory
  portside.k8s.validate:
  run_once: true
  register: checked
"""

RETURN = r"""
settings:
  description:
    - The cluster-wide settings with secrets masked, as C(cluster). Keys are the variables' names without their prefix.
  returned: success
  type: dict
"""
