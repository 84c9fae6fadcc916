#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: kubeadm_join
short_description: Join a host to a cluster, as a worker or a further control plane
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Generates a v1beta4 configuration, validates it with kubeadm, and runs C(kubeadm join). Finishes an interrupted one.
  - A member of the cluster is left as it is. A member of another cluster is refused.
  - Proxy options are stored as M(portside.k8s.node_proxy) does. kubeadm itself gets no proxy variable.
  - Needs kubeadm, kubectl, the kubelet, containerd and PyYAML, as M(portside.k8s.node_prepare) installs them.
options:
  endpoint:
    description: The API endpoint, as C(HOST) or C(HOST:PORT).
    type: str
  token:
    description: A bootstrap token.
    type: str
  ca_cert_hashes:
    description: Hashes of the cluster CA's public key, with or without C(sha256:).
    type: list
    elements: str
  cluster_id:
    description: As M(portside.k8s.join_credentials) returns it. Without it, the node is known by its CA alone.
    type: str
    version_added: 0.2.0
  control_plane:
    description:
      - Join as a control plane, with an etcd member. Join those one at a time.
      - Defaults to whether O(certificate_key) or C(controlPlane) in O(config) is given.
    type: bool
  certificate_key:
    description: The key to the uploaded CAs, as M(portside.k8s.join_credentials) returns it.
    type: str
  handover:
    description:
      - As M(portside.k8s.join_credentials) returns it. Without it, the files that flags name and the key
        that encrypts Secrets must be on the host already, and C(portside.k8s.site) takes the node for somebody else's.
    type: str
  taints:
    description:
      - Taints that the node registers with, each C(key=value:Effect) or C(key:Effect), so that no pod lands first.
      - They apply only to the join. M(portside.k8s.node_marks) changes them later.
    type: raw
    version_added: 0.2.0
  config:
    description: A JoinConfiguration, as YAML text or a mapping. It is read only when the host joins.
    type: raw
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.node
  - portside.k8s.options.proxy
"""

EXAMPLES = r"""
- name: Join with what join_credentials returned
  portside.k8s.kubeadm_join:
    endpoint: "{{ credentials.endpoint }}"
    token: "{{ credentials.token }}"
    ca_cert_hashes: "{{ credentials.ca_cert_hashes }}"
"""

RETURN = r"""
node_name:
  description: The node's name.
  returned: success
  type: str
kubeadm_warnings:
  description: The warnings that kubeadm printed.
  returned: success
  type: list
  elements: str
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import NODE_OPTIONS, PROXY_OPTIONS, Module
from ..module_utils._ops.membership import kubeadm_join

OPTIONS = {
    "endpoint": {"type": "str"},
    "token": {"type": "str", "no_log": True},
    "ca_cert_hashes": {"type": "list", "elements": "str"},
    "cluster_id": {"type": "str"},
    "control_plane": {"type": "bool"},
    "certificate_key": {"type": "str", "no_log": True},
    "handover": {"type": "str", "no_log": True},
    "config": {"type": "raw"},
    "taints": {"type": "raw"},
    **NODE_OPTIONS,
    **PROXY_OPTIONS,
}
MODULE = Module(OPTIONS, kubeadm_join.plan, locks=True)

if __name__ == "__main__":
    MODULE.run()
