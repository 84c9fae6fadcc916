#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: key_rotation
short_description: Internal. Take one API server through a stage of replacing the key of Secrets
version_added: 0.2.0
author: Portside maintainers (!UNKNOWN)
description:
  - Each stage must be through on every control plane before the next begins. C(portside.k8s.rotate_key) sees to that.
options:
  stage:
    description:
      - V(make) returns this host's key of that name, or a new one, and changes nothing.
      - V(read) knows the key and writes with the old one. V(write) writes with it.
      - V(rewrite) stores every Secret again. V(drop) forgets all other keys.
    type: str
    choices: [make, read, write, rewrite, drop]
    required: true
  name:
    description: The new key's name.
    type: str
    required: true
  secret:
    description: What V(make) has returned. The other stages need it.
    type: str
extends_documentation_fragment:
  - portside.k8s.options
"""

EXAMPLES = r"""
- name: Make a key
  portside.k8s.key_rotation:
    stage: make
    name: key2
  register: made
  no_log: true
"""

RETURN = r"""
secret:
  description: The key, in base64.
  returned: for the stage V(make)
  type: str
"""

from ..module_utils._module import Module
from ..module_utils._ops.control_plane import key_rotation

OPTIONS = {
    "stage": {"type": "str", "choices": ["make", "read", "write", "rewrite", "drop"], "required": True},
    "name": {"type": "str", "required": True},
    "secret": {"type": "str", "no_log": True},
}
MODULE = Module(OPTIONS, key_rotation.plan, locks=True)

if __name__ == "__main__":
    MODULE.run()
