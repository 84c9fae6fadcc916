#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: offline_bundle
short_description: Internal. Write one file with all that the inventory needs from outside
version_added: 0.2.0
author: Portside maintainers (!UNKNOWN)
description:
  - Writes the file C(portside_offline_bundle), and prints the packages that the hosts must have or reach.
  - Runs on the controller and contacts no host; use C(run_once).
  - Check mode fetches nothing, and says what the file lacks.
requirements:
  - crane or skopeo on the controller
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.internal
"""

EXAMPLES = r"""
- name: Write the bundle
  portside.k8s.offline_bundle:
  run_once: true
"""

RETURN = r"""
path:
  description: The file.
  returned: success
  type: str
packages:
  description: The names of the packages, for C(debian) and for C(red_hat).
  returned: success
  type: dict
"""
