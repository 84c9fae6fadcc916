#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: cluster_verify
short_description: Wait until a cluster works, and fail if it does not
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Waits for the nodes and the add-ons, and then judges the cluster's health as M(portside.k8s.cluster_info) does.
    It asks each public port of each node from this host.
  - Where our Traefik has a node selector, only the nodes that it runs on are asked.
  - Any HTTP answer counts, as an ingress controller answers 404 for a host that it does not know.
options:
  nodes:
    description: The nodes to check. Defaults to all. What is wrong with another is a warning.
    type: list
    elements: str
    default: []
  http_port:
    description: The port to ask over HTTP, if any.
    type: int
  https_port:
    description: The port to ask over HTTPS, if any. Its certificate is not checked.
    type: int
  write_probes:
    description: Also try a write, and start a pod where one is needed, as M(portside.k8s.cluster_info) can.
    type: bool
    default: false
    version_added: 0.2.0
  spread_dns:
    description: If CoreDNS's pods all run on one node, have one of them made again, which moves it.
    type: bool
    default: false
  require_network:
    description: With V(false), a cluster that has no pod network yet gives a warning and is not checked.
    type: bool
    default: true
  kubelet_config:
    description: Fields of a KubeletConfiguration that each node's C(/configz) must show.
    type: raw
  node_kubelet_config:
    description: By node name, the fields that it must show over those.
    type: dict
  wait_timeout:
    description: Seconds to wait for each condition.
    type: int
    default: 300
  sealed:
    description: Not for playbooks. The action plugin moves options that may hold a secret into it.
    type: str
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.override
  - portside.k8s.options.kubeconfig
"""

EXAMPLES = r"""
- name: Check the cluster
  portside.k8s.cluster_verify:
    http_port: 80
    https_port: 443
"""

RETURN = r"""
answers:
  description: Each URL that was asked, with its HTTP status.
  returned: success
  type: dict
  sample: {"http://192.0.2.10:80/": 404}
node_ports:
  description: The cluster's node ports in use, as M(portside.k8s.kube_apply) lists them.
  returned: success
  type: list
  elements: dict
overrides:
  description: Each value that does not take effect, with its C(path), C(wanted), C(actual) and C(reason).
  returned: success
  type: list
  elements: dict
not_checked:
  description: What could not be tried, and why.
  returned: success
  type: list
  elements: str
traffic:
  description: For this collection's roles, the pods between which M(portside.k8s.node_health) tries the way.
  returned: success
  type: dict
verified:
  description: False in check mode, and where there is no pod network.
  returned: success
  type: bool
"""

from ..module_utils._module import KUBECONFIG_OPTIONS, OVERRIDE_OPTIONS, PROBE_OPTIONS, SEALED_OPTIONS, Module
from ..module_utils._ops.health import cluster_verify

OPTIONS = {
    "nodes": {"type": "list", "elements": "str", "default": []},
    "spread_dns": {"type": "bool", "default": False},
    "require_network": {"type": "bool", "default": True},
    "wait_timeout": {"type": "int", "default": 300},
    "kubelet_config": {"type": "raw"},
    "node_kubelet_config": {"type": "dict"},
    **PROBE_OPTIONS,
    **SEALED_OPTIONS,
    **OVERRIDE_OPTIONS,
    **KUBECONFIG_OPTIONS,
}
MODULE = Module(OPTIONS, cluster_verify.plan)

if __name__ == "__main__":
    MODULE.run()
