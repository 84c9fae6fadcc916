#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: node_upgrade
short_description: Take a node through one stage of an upgrade
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - The stages are V(fetch), V(check), V(kubeadm), V(install) and V(restart), in that order. Each can be run again.
    On a node that has the version, none does anything.
  - Pull RV(images) with M(portside.k8s.image_pull) before V(check), drain the node before V(kubeadm), and run
    M(portside.k8s.node_prepare) before V(restart). Control planes go first, one at a time.
    C(portside.k8s.upgrade) does all that.
  - The node's programs must come from M(portside.k8s.node_prepare).
options:
  stage:
    description:
      - V(inspect) checks the running flags by name, and refuses the edits by hand that kubeadm would drop from a
        static pod or the kubelet's configuration. Run it on all nodes first, to learn that before any of them fetches.
      - V(fetch) does the same, and downloads the programs without installing them.
      - V(check) has the new programs judge a control plane's flags and configuration.
      - V(kubeadm) runs C(kubeadm upgrade), V(install) installs the programs, and V(restart) starts the new kubelet.
    type: str
    choices: [inspect, fetch, check, kubeadm, install, restart]
    required: true
  kubernetes_version:
    description: The full version to upgrade to.
    type: str
    required: true
  versions:
    description: Other versions for C(containerd), C(runc) and C(cni_plugins).
    type: dict
  checksums:
    description: SHA-256 digests by component, used in place of the published checksum files.
    type: dict
  config:
    description: kubeadm's documents, of which only the ClusterConfiguration's images and feature gates are read.
    type: raw
  images:
    description: The images that the node will need. Those of etcd and CoreDNS may lack their tag.
    type: list
    elements: str
    default: []
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.proxy
  - portside.k8s.options.mirrors
  - portside.k8s.options.offline
  - portside.k8s.options.override
"""

EXAMPLES = r"""
- name: Fetch the next version
  portside.k8s.node_upgrade:
    stage: fetch
    kubernetes_version: 1.36.1
"""

RETURN = r"""
pending:
  description: Whether the node had something left to upgrade.
  returned: success
  type: bool
images:
  description: O(images), each with its tag. Empty but for a V(fetch) that is carried out.
  returned: success
  type: list
  elements: str
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import DOWNLOAD_OPTIONS, OFFLINE_OPTIONS, OVERRIDE_OPTIONS, Module
from ..module_utils._ops.lifecycle import node_upgrade

OPTIONS = {
    "stage": {
        "type": "str",
        "choices": ["inspect", "fetch", "check", "kubeadm", "install", "restart"],
        "required": True,
    },
    "kubernetes_version": {"type": "str", "required": True},
    "versions": {"type": "dict"},
    "checksums": {"type": "dict"},
    "config": {"type": "raw"},
    "images": {"type": "list", "elements": "str", "default": []},
    **OVERRIDE_OPTIONS,
    **DOWNLOAD_OPTIONS,
    **OFFLINE_OPTIONS,
}
MODULE = Module(OPTIONS, node_upgrade.plan, locks=True)

if __name__ == "__main__":
    MODULE.run()
