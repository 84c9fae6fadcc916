#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: secret_encryption
short_description: Take one of several API servers through a stage of encrypting Secrets
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Each stage must be through on every control plane before the next begins. C(portside.k8s.site) sees to that.
  - To encrypt, the stages are V(read), V(write), and V(rewrite) once. To stop, V(read), V(rewrite) once, and V(drop).
  - For a single control plane, O(portside.k8s.kubeadm_init#module:encrypt_secrets) does all of it.
options:
  stage:
    description:
      - V(read) knows the key and writes without it. V(write) writes with it. V(drop) forgets it.
      - V(rewrite) stores every Secret again.
    type: str
    choices: [read, write, rewrite, drop]
    required: true
  key_file:
    description:
      - The content of C(/etc/kubernetes/pki/portside-encryption.json) on the control plane that had the key first.
      - Defaults to this host's, or else to a new key.
    type: str
  sealed:
    description: Not for playbooks. The action plugin moves options that may hold a secret into it.
    type: str
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.irreversible
"""

EXAMPLES = r"""
- name: Make a key, and let this API server read with it
  portside.k8s.secret_encryption:
    stage: read
"""

RETURN = r"""
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import SEALED_OPTIONS, Module
from ..module_utils._ops.control_plane import encrypt_secrets

OPTIONS = {
    "stage": {"type": "str", "choices": ["read", "write", "rewrite", "drop"], "required": True},
    "key_file": {"type": "str", "no_log": True},
    "allow_irreversible": {"type": "bool", "default": False},
    **SEALED_OPTIONS,
}
MODULE = Module(OPTIONS, encrypt_secrets.plan, locks=True)

if __name__ == "__main__":
    MODULE.run()
