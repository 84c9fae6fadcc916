#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: cluster_restore
short_description: Take a host through one stage of restoring a backup
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - V(unpack) runs on the control plane that will start the cluster, V(clear) on every node that is to join anew,
    and V(install) on that control plane again. M(portside.k8s.kubeadm_init) then builds on the restored data.
    C(portside.k8s.restore) does all that.
options:
  stage:
    description:
      - V(unpack) checks the archive, pulls the images and has etcd read the snapshot. It stops nothing.
      - V(clear) B(takes the host out of its cluster), and keeps its programs and images.
      - V(install) puts the data, the CAs and the keys in place.
    type: str
    choices: [unpack, clear, install]
    required: true
  src:
    description: The archive, on the controller. Needed for V(unpack).
    type: path
  identity:
    description:
      - For an encrypted archive, the file on the controller that has its private key. It may be a vault.
      - By default C(portside_backup_identity).
    type: raw
    version_added: 0.2.0
  kubernetes_version:
    description: The backup's version. Needed for V(unpack).
    type: str
  config:
    description: kubeadm's documents, for the images and etcd's folder.
    type: raw
  nodes:
    description: The names of the nodes that the cluster will have. Any other is deleted from it. Needed for V(install).
    type: list
    elements: str
  kept_nodes:
    description: Those of O(nodes) that are not cleared, and go on running.
    type: list
    elements: str
    default: []
  supplied_paths:
    description: For V(install), the paths of C(portside_control_plane_files). What the backup has there becomes ours.
    type: list
    elements: str
    default: []
    version_added: 0.2.0
  control_plane:
    description: For V(clear), that the host is to be a control plane. It is refused if another etcd has its folder.
    type: bool
    default: false
  sealed:
    description: Not for playbooks. The action plugin moves options that may hold a secret into it.
    type: str
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.node
"""

EXAMPLES = r"""
- name: Unpack the backup
  portside.k8s.cluster_restore:
    stage: unpack
    src: backups/nightly.tar.gz
    kubernetes_version: 1.36.1
"""

RETURN = r"""
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import NODE_OPTIONS, SEALED_OPTIONS, Module
from ..module_utils._ops.lifecycle import cluster_restore

OPTIONS = {
    "stage": {"type": "str", "choices": ["unpack", "clear", "install"], "required": True},
    "src": {"type": "path"},
    "identity": {"type": "raw"},
    "kubernetes_version": {"type": "str"},
    "config": {"type": "raw"},
    "nodes": {"type": "list", "elements": "str"},
    "kept_nodes": {"type": "list", "elements": "str", "default": []},
    "supplied_paths": {"type": "list", "elements": "str", "default": []},
    "control_plane": {"type": "bool", "default": False},
    **NODE_OPTIONS,
    **SEALED_OPTIONS,
}
MODULE = Module(
    OPTIONS,
    cluster_restore.plan,
    locks=True,
    constraints={"required_if": [("stage", "unpack", ["src", "kubernetes_version"]), ("stage", "install", ["nodes"])]},
)

if __name__ == "__main__":
    MODULE.run()
