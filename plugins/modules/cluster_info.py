#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: cluster_info
short_description: Report a cluster's health, versions, certificates, node ports and drift
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Works on any kubeadm cluster, from any host that has kubectl and a kubeconfig. Changes nothing.
  - As root on one of the cluster's control planes, it also reads that host's manifests, processes and certificates.
  - An unhealthy cluster is a result and not a failure, even when its API server is down.
  - Warns of each disagreement, each stray manifest, and each certificate that has under 30 days left.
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
  description: What is not ready, and each certificate that has expired.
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
  description: What could not be read or compared, and why.
  returned: success
  type: list
  elements: str
report:
  description: A summary to print, one line an entry.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import KUBECONFIG_OPTIONS, run_module
from ..module_utils._ops import cluster_info

OPTIONS = KUBECONFIG_OPTIONS


def main() -> None:
    run_module(OPTIONS, cluster_info.plan)


if __name__ == "__main__":
    main()
