#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: node_certificates
short_description: Report and renew a node's certificates, also expired ones
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - V(renew) runs on all control planes, then V(restart) on one at a time, then V(rejoin) on the workers.
    C(portside.k8s.certificates) does all that. No CA is renewed.
options:
  stage:
    description:
      - V(report) changes nothing.
      - V(renew) has kubeadm renew a control plane's files, unless it did so within a day and none is due.
        It also replaces that kubelet's certificate, if it has expired.
      - V(restart) restarts the pods that still run with the old ones.
      - V(rejoin) has the cluster certify a kubelet whose certificate has expired.
      - V(serving) has a kubelet with C(serverTLSBootstrap) ask for a new serving certificate, unless it did so within
        a day. C(kubectl logs) fails on that node until the request is approved.
    type: str
    choices: [report, renew, restart, rejoin, serving]
    default: report
  token:
    description: A bootstrap token, for V(rejoin).
    type: str
  sealed:
    description: Not for playbooks. The action plugin moves options that may hold a secret into it.
    type: str
extends_documentation_fragment:
  - portside.k8s.options
"""

EXAMPLES = r"""
- name: Read when they expire
  portside.k8s.node_certificates:
  register: found
"""

RETURN = r"""
certificates:
  description: Each with its C(name), C(path), C(expires) and C(days_left), after any change.
  returned: success
  type: list
  elements: dict
report:
  description: The same, a line each.
  returned: success
  type: list
  elements: str
kubelet_expired:
  description: Whether the kubelet's certificate has expired.
  returned: success
  type: bool
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import SEALED_OPTIONS, Module
from ..module_utils._ops.lifecycle import node_certificates

OPTIONS = {
    "stage": {"type": "str", "choices": ["report", "renew", "restart", "rejoin", "serving"], "default": "report"},
    "token": {"type": "str", "no_log": True},
    **SEALED_OPTIONS,
}
MODULE = Module(OPTIONS, node_certificates.plan, locks=True)

if __name__ == "__main__":
    MODULE.run()
