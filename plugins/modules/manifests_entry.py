#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: manifests_entry
short_description: Internal. Apply one entry of the manifests
version_added: 0.2.0
author: Portside maintainers (!UNKNOWN)
description:
  - Does what M(portside.k8s.kube_apply) or M(portside.k8s.helm_release) does, and keeps a record of what it has made.
options:
  manifest:
    description: The entry, with the content of each file that it names.
    type: raw
    required: true
  label:
    description: The entry's name in messages.
    type: str
    required: true
  unenforced_policies:
    description: What to do about a new NetworkPolicy that nothing would enforce.
    type: str
    choices: [allow, warn, refuse]
    default: warn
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
- name: Apply the first entry
  portside.k8s.manifests_entry:
    from_plan: true
    entry: 0
"""

RETURN = r"""
applied:
  description: A reference to each object and release of the entry.
  returned: when there is a cluster
  type: list
  elements: dict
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
from ..module_utils._ops.kube import unenforced
from ..module_utils._ops.manifests import manifests_entry

OPTIONS = {
    "manifest": {"type": "raw", "required": True},
    "label": {"type": "str", "required": True},
    "unenforced_policies": {"type": "str", "choices": list(unenforced.CHOICES), "default": unenforced.WARN},
    **KUBECONFIG_OPTIONS,
    **DOWNLOAD_OPTIONS,
    **OFFLINE_OPTIONS,
    **HELM_OPTIONS,
    **WAIT_OPTIONS,
}
MODULE = Module(OPTIONS, manifests_entry.plan)

if __name__ == "__main__":
    MODULE.run()
