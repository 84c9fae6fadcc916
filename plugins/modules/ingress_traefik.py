#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: ingress_traefik
short_description: Run Traefik on the public ports of the nodes
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Runs Traefik as a DaemonSet in the namespace C(portside-ingress), not as root and with no capabilities.
  - Its IngressClass C(traefik) is the default one.
  - A running Traefik is replaced only after a trial pod has started with the new settings. That rollout is awaited
    whatever O(wait) says, and rolled back if it fails.
  - Run it again when nodes join, as it puts their addresses into the status of Ingresses.
options:
  state:
    description: V(absent) deletes the objects that this module made. The namespace stays, with all else in it.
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
  mode:
    description: V(host_port) needs a CNI that maps ports. V(node_port) needs both ports in the node port range.
    type: str
    choices: [host_port, node_port]
    default: host_port
  redirect_https:
    description: Redirect every HTTP request to O(https_port).
    type: bool
    default: false
  gateway_api:
    description: Serve the Gateway C(portside-ingress/traefik). M(portside.k8s.gateway_api) must have run.
    type: bool
    default: false
  extra_args:
    description: Traefik's flags, as a mapping of names to values or as a list of C(--name=value).
    type: raw
  labels:
    description: Further labels for its pods and objects.
    type: raw
  node_selector:
    description: Labels of the nodes to run on. Defaults to every node.
    type: raw
  default_certificate:
    description:
      - A mapping with the PEM texts C(cert) and C(key), or a TLS Secret as C(namespace/name).
      - One that has expired or is not valid yet is refused, unless the ingress has it already.
    type: raw
  vip:
    description:
      - The floating address, for the status of Ingresses. M(portside.k8s.ingress_vip) holds it.
      - With it, a pod that is replaced serves for 5 s more, in which the address moves.
    type: str
  tcp_services:
    description: 'Further public ports, each with its Service, like V({5432: "shop/postgres:5432"}).'
    type: raw
  udp_services:
    description: The same for UDP.
    type: raw
  proxied:
    description: Give Traefik the host's proxy and CAs, from a Secret, and a folder for ACME. Backends go direct.
    type: bool
    default: false
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.tolerations
  - portside.k8s.options.kubeconfig
  - portside.k8s.options.wait
  - portside.k8s.options.proxy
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
addresses:
  description: The addresses that go into the status of Ingresses.
  returned: when it is installed in a cluster
  type: list
  elements: str
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._addons.traefik import operation
from ..module_utils._addons.traefik.description import TRAEFIK
from ..module_utils._module import KUBECONFIG_OPTIONS, PROXY_OPTIONS, TOLERATION_OPTIONS, WAIT_OPTIONS, Module

OPTIONS = {
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "version": {"type": "str", "default": TRAEFIK.version},
    "image": {"type": "str"},
    "http_port": {"type": "int", "default": 80},
    "https_port": {"type": "int", "default": 443},
    "mode": {"type": "str", "choices": ["host_port", "node_port"], "default": "host_port"},
    "redirect_https": {"type": "bool", "default": False},
    "gateway_api": {"type": "bool", "default": False},
    "extra_args": {"type": "raw"},
    "labels": {"type": "raw"},
    "node_selector": {"type": "raw"},
    "default_certificate": {"type": "raw"},
    "vip": {"type": "str"},
    "tcp_services": {"type": "raw"},
    "udp_services": {"type": "raw"},
    "proxied": {"type": "bool", "default": False},
    **PROXY_OPTIONS,
    **TOLERATION_OPTIONS,
    **KUBECONFIG_OPTIONS,
    **WAIT_OPTIONS,
}
MODULE = Module(OPTIONS, operation.plan)

if __name__ == "__main__":
    MODULE.run()
