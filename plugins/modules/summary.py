#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: summary
short_description: Internal. Print what the run has changed, and its warnings
version_added: 0.2.0
author: Portside maintainers (!UNKNOWN)
description:
  - Covers the tasks of this collection's roles since the last summary. Runs on the controller; use C(run_once).
options:
  notes:
    description: Further lines by their title, each a text or a list of texts. An empty one is left out.
    type: dict
    default: {}
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.internal
"""

EXAMPLES = r"""
- name: Summary
  portside.k8s.summary:
  run_once: true
"""

RETURN = r"""
summary:
  description: What was printed, by its title.
  returned: success
  type: dict
"""
