#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: diagnosis
short_description: Internal. Print what node_diagnose found, as a table
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Prints a row for each node and URL, the cause of each failure, what differs from the stored settings,
    and the hosts that the proxy must allow. Runs on the controller; use C(run_once).
options:
  registered:
    description: The variable in which each host of the play has the result of M(portside.k8s.node_diagnose).
    type: str
    required: true
  bundle:
    description:
      - Also write the support bundle, from what O(portside.k8s.node_diagnose#module:bundle) made the nodes return.
      - It goes to C(portside_support_bundle), or to C(bundles/) in C(portside_artifacts_dir).
      - It replaces no file but an earlier bundle, and is added to the C(.gitignore) of its folder.
    type: bool
    default: false
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.internal
"""

EXAMPLES = r"""
- name: Print the table
  portside.k8s.diagnosis:
    registered: found
  run_once: true
"""

RETURN = r"""
problems:
  description: How many requests failed, processes differ and nodes could not be asked.
  returned: success
  type: int
bundle:
  description: The path of the archive on the controller.
  returned: with O(bundle)
  type: str
"""
