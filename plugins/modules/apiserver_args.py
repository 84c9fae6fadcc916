#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: apiserver_args
short_description: Change the flags and the proxy of a running API server
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Runs on a kubeadm control plane. Changes the static pod, waits until the new process has the flags and is ready,
    then updates the C(kubeadm-config) ConfigMap, so that an upgrade keeps them.
  - The server's own binary checks the flags first. A server that does not come up is rolled back.
  - A file that a flag names is mounted, and the server restarts when its content has changed.
  - Flags that were added to the manifest by hand are kept and reported.
  - Proxy options, laid over the node's stored ones, become the server's own proxy. O(use_proxy=true) gives it the
    node's, and O(use_proxy=false) removes it. Without any proxy option, the server's proxy is left alone.
  - Needs kubeadm, kubectl and PyYAML.
options:
  args:
    description: Flag names, each with a value or a list of values. With O(state=absent), a list of names will do.
    type: raw
  state:
    description: V(absent) removes what is named. A flag that kubeadm sets goes back to kubeadm's value.
    type: str
    choices: [present, absent]
    default: present
  exclusive:
    description: Remove every flag that is neither in O(args) nor kubeadm's own. The node port range stays.
    type: bool
    default: false
  volumes:
    description: Host paths to mount, with the keys C(name), C(hostPath), C(mountPath), C(readOnly) and C(pathType).
    type: list
    elements: dict
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.node_ports
  - portside.k8s.options.proxy
  - portside.k8s.options.exposure
  - portside.k8s.options.override
  - portside.k8s.options.irreversible
"""

EXAMPLES = r"""
- name: Allow low node ports, and keep events longer
  portside.k8s.apiserver_args:
    node_port_range: 80-32767
    args:
      event-ttl: 2h

- name: Let the server reach an OIDC provider through a proxy
  portside.k8s.apiserver_args:
    https_proxy: http://proxy.example.com:3128

- name: Remove a flag
  portside.k8s.apiserver_args:
    state: absent
    args: [event-ttl]
"""

RETURN = r"""
args:
  description: Every flag of the server, each with its list of values. Secrets are masked.
  returned: when the host has an API server
  type: dict
unmanaged:
  description: The flags on which the manifest and the ConfigMap disagree.
  returned: when the host has an API server
  type: list
  elements: str
restarted:
  description: Whether the server was restarted.
  returned: when the host has an API server
  type: bool
overrides:
  description: Each value that does not take effect, with its C(path), C(wanted), C(actual) and C(reason).
  returned: success
  type: list
  elements: dict
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import CHANGE_OPTIONS, EXPOSURE_OPTIONS, NODE_PORT_OPTIONS, PROXY_OPTIONS, Module
from ..module_utils._ops.control_plane import apiserver_args

OPTIONS = {
    "args": {"type": "raw"},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "exclusive": {"type": "bool", "default": False},
    "volumes": {"type": "list", "elements": "dict"},
    **NODE_PORT_OPTIONS,
    **PROXY_OPTIONS,
    **EXPOSURE_OPTIONS,
    **CHANGE_OPTIONS,
}
MODULE = Module(OPTIONS, apiserver_args.plan, locks=True)

if __name__ == "__main__":
    MODULE.run()
