#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: cluster_backup
short_description: Back up etcd, the CAs and the encryption keys to the controller
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Runs on a control plane, and leaves nothing there. The archive has mode 0600, and is checked once it has arrived.
  - B(Whoever can read the archive has the cluster), and all its Secrets.
  - The archive is added to the C(.gitignore) of its folder. A path that git tracks, or that AWX deletes, is refused.
options:
  dest:
    description:
      - A file on the controller. A backup that is there already gets its time added to its name.
      - In a folder, or a path that ends in C(/), the archive gets a name with the time.
    type: path
    required: true
  recipients:
    description:
      - Public keys of age or SSH, to which the archive is encrypted as it arrives.
      - By default C(portside_backup_recipients). It needs the program C(age) on the controller.
    type: raw
    version_added: 0.2.0
  keep:
    description:
      - How many archives of this cluster stay under O(dest), with the new one, or V(all).
      - By default C(portside_backup_keep). The oldest are deleted once the new one is complete.
    type: raw
    version_added: 0.2.0
extends_documentation_fragment:
  - portside.k8s.options
"""

EXAMPLES = r"""
- name: Back up
  portside.k8s.cluster_backup:
    dest: backups/
  run_once: true
"""

RETURN = r"""
path:
  description: The archive.
  returned: success
  type: str
deleted:
  description: The older archives that were deleted, or would be in check mode.
  returned: success
  type: list
  elements: str
  version_added: 0.2.0
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import Module
from ..module_utils._ops.lifecycle import cluster_backup

OPTIONS = {"dest": {"type": "path", "required": True}, "recipients": {"type": "raw"}, "keep": {"type": "raw"}}
MODULE = Module(OPTIONS, cluster_backup.plan, locks=True)

if __name__ == "__main__":
    MODULE.run()
