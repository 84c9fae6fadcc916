#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: survey
short_description: Find out at once which steps of site.yml have nothing to do on a host
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - For this collection's playbooks. It reads the result of M(portside.k8s.cluster_plan) from the variable C(k8s_plan).
  - Each step is planned as its module would plan it. One without changes must also pass its read-backs at first try.
  - It changes no setting, and finds nothing in check mode. Register it as C(k8s_survey) for M(portside.k8s.as_planned).
extends_documentation_fragment:
  - portside.k8s.options
"""

EXAMPLES = r"""
- name: Survey the hosts
  portside.k8s.survey:
  register: k8s_survey
"""

RETURN = r"""
settled:
  description: Each step that has nothing to do, with its result.
  returned: success
  type: list
  elements: dict
is_whole:
  description: Whether that holds for every step that was surveyed.
  returned: success
  type: bool
"""
