#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: join_credentials
short_description: Make or revoke short-lived credentials for joining a node
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Runs on a control plane. Each call with O(state=present) makes a new token, and returns once it can be used.
  - The token is in the result, so B(set) C(no_log) B(on the task).
options:
  state:
    description: V(absent) revokes the token with O(token_id).
    type: str
    choices: [present, absent]
    default: present
  control_plane:
    description:
      - Also upload the cluster's CAs, encrypted, and return what a control plane needs to join.
      - They go when the token does. A cluster holds one upload, so this outdates an earlier RV(certificate_key).
    type: bool
    default: false
  ttl:
    description: How long the token lasts.
    type: str
    default: 15m
  token_id:
    description: The token to revoke, by its first six characters, which are no secret.
    type: str
extends_documentation_fragment:
  - portside.k8s.options
"""

EXAMPLES = r"""
- name: Make credentials
  portside.k8s.join_credentials:
    ttl: 10m
  register: credentials
  no_log: true

- name: Revoke them
  portside.k8s.join_credentials:
    state: absent
    token_id: "{{ credentials.token_id }}"
"""

RETURN = r"""
endpoint:
  description: The API endpoint.
  returned: when O(state=present)
  type: str
token:
  description: The bootstrap token. Null in check mode.
  returned: when O(state=present)
  type: str
token_id:
  description: The token's public part. Null in check mode.
  returned: when O(state=present)
  type: str
ca_cert_hashes:
  description: The hash of the cluster CA's public key. Empty in check mode.
  returned: when O(state=present)
  type: list
  elements: str
cluster_id:
  description: What tells this cluster from others with the same CA. Null if kubeadm has made the CA.
  returned: when O(state=present)
  type: str
  version_added: 0.2.0
certificate_key:
  description: The key to the uploaded CAs. Null in check mode.
  returned: with O(control_plane)
  type: str
handover:
  description: This control plane's files, encryption key and records, as one secret text. Null in check mode.
  returned: with O(control_plane)
  type: str
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import Module
from ..module_utils._ops.membership import tokens

OPTIONS = {
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "control_plane": {"type": "bool", "default": False},
    "ttl": {"type": "str", "default": "15m"},
    "token_id": {"type": "str", "no_log": False},
}
MODULE = Module(OPTIONS, tokens.plan, constraints={"required_if": [("state", "absent", ["token_id"])]})

if __name__ == "__main__":
    MODULE.run()
