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
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import run_module
from ..module_utils._ops import tokens

OPTIONS = {
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "ttl": {"type": "str", "default": "15m"},
    "token_id": {"type": "str", "no_log": False},
}


def main() -> None:
    run_module(OPTIONS, tokens.plan, required_if=[("state", "absent", ["token_id"])])


if __name__ == "__main__":
    main()
