#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: survey
short_description: Internal. Find out at once which steps of portside.k8s.site have nothing to do on a host
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Each step is planned as its module would plan it. One without changes must also pass its read-backs at first try.
  - It changes no setting, and finds nothing in check mode. M(portside.k8s.work_left) reads its result.
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.internal
"""

EXAMPLES = r"""
- name: Survey the hosts
  portside.k8s.survey:
  register: _k8s_survey
"""

RETURN = r"""
unchanged:
  description: The result of each call that has nothing to do.
  returned: on a cluster to which no node is added
  type: dict
done:
  description: The steps whose calls are all among those.
  returned: on a cluster to which no node is added
  type: list
  elements: str
"""
