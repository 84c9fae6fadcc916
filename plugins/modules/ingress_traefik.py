#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: ingress_traefik
short_description: Run Traefik on host ports of every node
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Runs Traefik as a DaemonSet in the namespace C(portside-ingress), not as root and with no capabilities.
  - Its IngressClass C(traefik) is the default one. The CNI must map host ports.
options:
  state:
    description: V(absent) removes it.
    type: str
    choices: [present, absent]
    default: present
  version:
    description: Traefik's release.
    type: str
    default: 3.7.11
  image:
    description: Traefik's image, in place of Docker Hub's. Without a tag it gets that of O(version).
    type: str
  http_port:
    description: The public HTTP port.
    type: int
    default: 80
  https_port:
    description: The public HTTPS port.
    type: int
    default: 443
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.tolerations
  - portside.k8s.options.kubeconfig
  - portside.k8s.options.wait
"""

EXAMPLES = r"""
- name: Serve Ingresses on ports 80 and 443
  portside.k8s.ingress_traefik:
"""

RETURN = r"""
objects:
  description: Each object, with C(result) as one of V(created), V(updated), V(applied), V(deleted) and V(unchanged).
  returned: success
  type: list
  elements: dict
  sample: [{kind: Deployment, name: web, namespace: default, result: created}]
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._model import versions
from ..module_utils._module import KUBECONFIG_OPTIONS, TOLERATION_OPTIONS, WAIT_OPTIONS, run_module
from ..module_utils._ops import add_ons

OPTIONS = {
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "version": {"type": "str", "default": versions.DEFAULTS["traefik"]},
    "image": {"type": "str"},
    "http_port": {"type": "int", "default": 80},
    "https_port": {"type": "int", "default": 443},
    **TOLERATION_OPTIONS,
    **KUBECONFIG_OPTIONS,
    **WAIT_OPTIONS,
}


def main() -> None:
    run_module(OPTIONS, add_ons.plan_traefik)


if __name__ == "__main__":
    main()
