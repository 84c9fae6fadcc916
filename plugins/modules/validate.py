#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: validate
short_description: Check the inventory's settings without contacting a host
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Reads the C(portside_) variables of every host in C(control_plane) and C(workers), also under C(--limit).
  - Fails with all problems at once. Runs on the controller; use C(run_once).
options:
  confirm:
    description: What is about to happen. The task then fails unless C(portside_confirm) is true.
    type: str
  per_host:
    description:
      - With V(false), what all hosts share is returned once, as C(every_host), and C(hosts) has only the rest.
      - C(no_proxy) is then without each host's own name and address.
    type: bool
    default: true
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
    - The effective settings with secrets masked, as C(cluster) and as C(hosts) by name.
    - Keys are the variables' names without their prefix. What only a host can tell is null.
  returned: success
  type: dict
"""
