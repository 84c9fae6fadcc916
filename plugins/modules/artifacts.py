#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: artifacts
short_description: Internal. Keep the kubeconfig and a description of the cluster on the controller
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Writes C(admin.conf), C(cluster.json), C(proxy.env) and a C(.gitignore). Runs on the controller; use C(run_once).
  - Records the inventory in C(portside-owner.json), and refuses a folder that has another's record.
  - A file of those names that it did not write is neither replaced nor removed.
options:
  path:
    description: The folder.
    type: path
    required: true
  state:
    description: V(absent) removes those files, and the folder if it is then empty. The record stays with any backups.
    type: str
    choices: [present, absent]
    default: present
  plan:
    description: The result of M(portside.k8s.cluster_plan). It decides what is written.
    type: dict
    default: {}
  removed_nodes:
    description: Only take these nodes out of C(cluster.json).
    type: list
    elements: str
  node_ports:
    description: As M(portside.k8s.cluster_verify) returns them. With this option, only C(cluster.json) is written.
    type: list
    elements: dict
  kubeconfig:
    description: The kubeconfig's text, in base64.
    type: str
  proxy_url:
    description: Becomes the C(proxy-url) of the kubeconfig's clusters.
    type: str
  context:
    description: Becomes the name of the kubeconfig's context, cluster and user.
    type: str
    version_added: 0.2.0
  ca_chain:
    description: The cluster's CA and its issuers, as PEM, for the kubeconfig. Without it, the earlier file's stay.
    type: str
    version_added: 0.2.0
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.internal
"""

EXAMPLES = r"""
- name: Remove the artifacts
  portside.k8s.artifacts:
    path: inventory/.portside
    state: absent
  run_once: true
"""

RETURN = r"""
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""
