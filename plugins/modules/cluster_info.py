#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: cluster_info
short_description: Report a cluster's health, versions, certificates, node ports and drift
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Works on any kubeadm cluster, from any host that has kubectl and a kubeconfig.
    It changes nothing unless O(write_probes) is set.
  - It reads the nodes, the control plane's pods, kubeadm's ConfigMaps and the add-ons, and has the API server reach
    each kubelet.
  - As root on one of the cluster's control planes, it also reads etcd's alarms and size, and that host's manifests,
    processes and certificates. From a pod there it tries DNS, and TCP to a pod on each other node.
  - An unhealthy cluster is a result and not a failure, even when its API server is down.
  - Warns of each disagreement, each stray manifest, and each certificate that has under 30 days left.
options:
  write_probes:
    description:
      - Also make and delete a ConfigMap, and a pause pod on each node that has no pod of Traefik's or CoreDNS's.
      - Nothing stays, so the task reports no change. In check mode, no probe runs.
    type: bool
    default: false
    version_added: 0.2.0
  http_port:
    description: The port to ask over HTTP on each node that runs the ingress, if any.
    type: int
    version_added: 0.2.0
  https_port:
    description: The same over HTTPS. Its certificate is not checked.
    type: int
    version_added: 0.2.0
  node_findings:
    description: Results of M(portside.k8s.node_health), whose C(problems) and C(not_checked) join the verdict.
    type: list
    elements: dict
    default: []
    version_added: 0.2.0
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.kubeconfig
"""

EXAMPLES = r"""
- name: Stop unless the cluster is healthy and free of drift
  portside.k8s.cluster_info:
  register: cluster
  failed_when: not cluster.healthy or cluster.disagreements | length > 0
"""

RETURN = r"""
healthy:
  description: Whether RV(problems) is empty.
  returned: success
  type: bool
problems:
  description: What does not work, and each certificate that has expired.
  returned: success
  type: list
  elements: str
  sample: [Node w2 is not Ready. Kubelet stopped posting node status.]
versions:
  description: The API server's version, and each node's kubelet and runtime. Null where unknown.
  returned: success
  type: dict
  sample: {server: v1.34.3, nodes: {w1: {kubelet: v1.34.3, runtime: "containerd://2.2.1"}}}
nodes:
  description: The registered nodes.
  returned: success
  type: list
  elements: dict
  sample: [{name: w1, ready: true, control_plane: false, schedulable: true, address: 192.0.2.21}]
certificates:
  description:
    - This host's certificates, the kubeconfig's, and as V(apiserver-served) the one that the API server presents.
    - C(days_left) is negative once a certificate has expired.
  returned: success
  type: list
  elements: dict
  sample: [{name: apiserver, path: /etc/kubernetes/pki/apiserver.crt, expires: "2027-03-01T09:30:00Z", days_left: 364}]
node_port_range:
  description: The API server's range. Null where neither its process nor its pod could be read.
  returned: success
  type: str
  sample: 30000-32767
node_ports:
  description: The node ports in use, lowest first.
  returned: success
  type: list
  elements: dict
  sample: [{namespace: default, service: web, name: http, protocol: TCP, node_port: 30080, health_check: false}]
disagreements:
  description:
    - Each flag on which kubeadm's ConfigMap, the manifest and the process disagree. A side is the list of the flag's
      values, which is empty where it is unset, or null where that side is unknown.
    - C(component) is V(etcd), V(apiserver), V(controller_manager), V(scheduler) or V(kubelet).
    - For a kubelet, C(name) is a field's dotted path, C(process) is its value in C(/configz), and C(manifest) is null.
  returned: success
  type: list
  elements: dict
  sample: [{component: apiserver, node: cp1, name: profiling, configmap: [], manifest: ["false"], process: ["false"]}]
stray_manifests:
  description: Other files among this host's manifests that define a control-plane pod.
  returned: success
  type: list
  elements: str
  sample: [/etc/kubernetes/manifests/kube-apiserver.yaml.bak]
not_checked:
  description: What could not be read, compared or tried, and why.
  returned: success
  type: list
  elements: str
report:
  description: A summary to print, one line an entry.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import KUBECONFIG_OPTIONS, PROBE_OPTIONS, Module
from ..module_utils._ops.health import cluster_info

OPTIONS = {
    "node_findings": {"type": "list", "elements": "dict", "default": []},
    **PROBE_OPTIONS,
    **KUBECONFIG_OPTIONS,
}
MODULE = Module(OPTIONS, cluster_info.plan)

if __name__ == "__main__":
    MODULE.run()
