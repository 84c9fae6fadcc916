#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: backup_info
short_description: Check a backup against its checksums, and say what it is of
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Runs on the controller, and changes nothing. It fails on an archive that is damaged, or that it cannot decrypt.
options:
  src:
    description: An archive of M(portside.k8s.cluster_backup), on the controller.
    type: path
    required: true
  identity:
    description:
      - For an encrypted archive, the file on the controller that has its private key. It may be a vault.
      - By default C(portside_backup_identity).
    type: raw
    version_added: 0.2.0
extends_documentation_fragment:
  - portside.k8s.options
"""

EXAMPLES = r"""
- name: Check last night's backup
  portside.k8s.backup_info:
    src: backups/nightly.tar.gz
  run_once: true
"""

RETURN = r"""
path:
  description: The archive's absolute path.
  returned: success
  type: str
backup:
  description: Its C(created) time, C(kubernetes_version), C(cluster_name), networks and C(nodes).
  returned: success
  type: dict
"""
