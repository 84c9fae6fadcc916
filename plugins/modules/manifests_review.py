#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: manifests_review
short_description: Internal. List or prune what has left the manifests
version_added: 0.2.0
author: Portside maintainers (!UNKNOWN)
description:
  - Compares what the entries have applied with the record of M(portside.k8s.manifests_entry).
  - Then it warns of each claim, LoadBalancer and autoscaler that nothing will serve.
options:
  applied:
    description: What each entry has returned under that name.
    type: list
    elements: list
    default: []
  kept:
    description: Further objects and releases that must stay.
    type: list
    elements: dict
    default: []
  prune:
    description: Delete what has left, if we have made it.
    type: bool
    default: false
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.internal
  - portside.k8s.options.kubeconfig
  - portside.k8s.options.wait
  - portside.k8s.options.proxy
  - portside.k8s.options.mirrors
  - portside.k8s.options.offline
  - portside.k8s.options.helm
"""

EXAMPLES = r"""
- name: List what is left of manifests that are all gone
  portside.k8s.manifests_review:
    applied: []
"""

RETURN = r"""
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import (
    DOWNLOAD_OPTIONS,
    HELM_OPTIONS,
    KUBECONFIG_OPTIONS,
    OFFLINE_OPTIONS,
    WAIT_OPTIONS,
    Module,
)
from ..module_utils._ops.manifests import manifests_review

OPTIONS = {
    "applied": {"type": "list", "elements": "list", "default": []},
    "kept": {"type": "list", "elements": "dict", "default": []},
    "prune": {"type": "bool", "default": False},
    **KUBECONFIG_OPTIONS,
    **DOWNLOAD_OPTIONS,
    **OFFLINE_OPTIONS,
    **HELM_OPTIONS,
    **WAIT_OPTIONS,
}
MODULE = Module(OPTIONS, manifests_review.plan)

if __name__ == "__main__":
    MODULE.run()
