#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: node_proxy
short_description: Set a node's proxy and CAs for systemd services, the package manager and later tasks
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Stores the settings on the node, where the other modules of this collection find them.
  - Writes C(/etc/kubernetes/proxy.env), a drop-in for each service, the settings of apt or dnf,
    and the plugin behind C(kubectl proxied). Puts O(ca_certificates) in the system's trust store.
  - Restarts a running service only if its process started with other proxy variables or CAs than it should have.
  - Needs nothing but Python's standard library, so it can be the first task on a bare host.
options:
  state:
    description: V(absent) removes the files and the stored settings.
    type: str
    choices: [present, absent]
    default: present
  services:
    description: The systemd services that get the proxy. Defaults to the stored list, at first containerd and kubelet.
    type: list
    elements: str
  cluster_no_proxy:
    description:
      - What the cluster must reach directly. It is stored apart from O(no_proxy).
      - If omitted, the stored entries stay, and those of the cluster that the node is in are added.
    type: raw
  check_urls:
    description:
      - Before changed settings are stored, each proxy is asked once for one of these URLs.
      - The task fails, with nothing changed, if the proxy is unreachable or rejects the credentials.
      - It also fails if one of these URLs, or a download mirror, needs a CA that would be dropped.
    type: list
    elements: str
  allow_irreversible:
    description: Drop a CA that is still needed, with a warning, as after a leak of its key.
    type: bool
    default: false
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.proxy
  - portside.k8s.options.mirrors
"""

EXAMPLES = r"""
- name: Use the company proxy
  portside.k8s.node_proxy:
    http_proxy: http://proxy.example.com:3128
    https_proxy: http://proxy.example.com:3129
    no_proxy: [.corp.example.com, 192.0.2.0/24, 10.0.0.10-10.0.0.50]
    proxy_username: svc
    proxy_password: "{{ vault_proxy_password }}"
    ca_certificates: ["{{ lookup('ansible.builtin.file', 'proxy-ca.crt') }}"]
    check_urls: [https://registry.k8s.io/v2/]

- name: Stop using a proxy
  portside.k8s.node_proxy:
    state: absent
"""

RETURN = r"""
http_proxy:
  description: The proxy for HTTP, without credentials. Empty if there is none.
  returned: success
  type: str
https_proxy:
  description: The proxy for HTTPS, without credentials. Empty if there is none.
  returned: success
  type: str
no_proxy:
  description: The effective list, which is the user's entries and then the cluster's.
  returned: success
  type: list
  elements: str
no_proxy_limits:
  description: Where curl or the host's package manager cannot follow the user's entries, one sentence each.
  returned: success
  type: list
  elements: str
restarted:
  description: The services that were restarted.
  returned: success
  type: list
  elements: str
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import DOWNLOAD_OPTIONS, Module
from ..module_utils._ops.proxy import node_proxy

OPTIONS = {
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "services": {"type": "list", "elements": "str"},
    "cluster_no_proxy": {"type": "raw"},
    "check_urls": {"type": "list", "elements": "str"},
    "allow_irreversible": {"type": "bool", "default": False},
    **DOWNLOAD_OPTIONS,
}
MODULE = Module(OPTIONS, node_proxy.plan, locks=True)

if __name__ == "__main__":
    MODULE.run()
