#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: hosts_entry
short_description: Put the host's own name in /etc/hosts
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - sudo looks the host's name up at each call, which takes 20 s and more where DNS does not answer.
  - M(portside.k8s.node_facts) calls this module when sudo is too slow for Ansible.
    M(portside.k8s.node_prepare) later gives the entry the node's address, and M(portside.k8s.node_reset) removes it.
extends_documentation_fragment:
  - portside.k8s.options
"""

EXAMPLES = r"""
- name: Keep sudo from waiting for DNS
  portside.k8s.hosts_entry:
  vars:
    ansible_ssh_timeout: 120
"""

RETURN = r"""
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import Module
from ..module_utils._ops.node import hosts_entry

MODULE = Module({}, hosts_entry.plan)

if __name__ == "__main__":
    MODULE.run()
