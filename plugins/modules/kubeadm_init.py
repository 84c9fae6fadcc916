#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: kubeadm_init
short_description: Build the first control plane with kubeadm, or change any running one
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Generates a v1beta4 configuration, validates it with kubeadm, and runs C(kubeadm init). Finishes an interrupted one.
  - On a running cluster it applies flags, files, volumes, O(cert_sans), O(corefile), O(encrypt_secrets), the kubelet's
    and kube-proxy's configuration, O(token), O(schedulable) and the proxy options. A change that fails is rolled back.
    Any other value that differs from the cluster is refused before a change is made.
  - What an earlier call set and this one lacks is taken back. An option that is omitted takes back nothing.
  - Proxy options are stored as M(portside.k8s.node_proxy) does. kubeadm itself gets no proxy variable.
  - Needs kubeadm, kubectl, the kubelet, containerd and PyYAML, as M(portside.k8s.node_prepare) installs them.
options:
  kubernetes_version:
    description: The full version. Defaults to that of the host's kubeadm, and is never resolved online.
    type: str
  pod_cidr:
    description: The pods' network, or an IPv4 and an IPv6 one. A new cluster defaults to V(10.244.0.0/16).
    type: raw
  service_cidr:
    description: The same for Services. The first is the primary family. A new cluster defaults to V(10.96.0.0/12).
    type: raw
  cluster_name:
    description: A new cluster defaults to V(kubernetes).
    type: str
  cluster_domain:
    description: A new cluster defaults to V(cluster.local).
    type: str
  cluster_ca:
    description:
      - The CA for a new cluster, with the PEM texts C(cert) and C(key). By default kubeadm makes one.
      - Of a chain in C(cert), only the key's own certificate is used. It must be valid for at least a year.
      - A running cluster refuses any other than the one that it has.
    type: raw
    version_added: 0.2.0
  cert_sans:
    description: Further names and addresses for the API server's certificate.
    type: list
    elements: str
  control_plane_endpoint:
    description: C(HOST) or C(HOST:PORT) by which the API server is reached. Defaults to this node's address.
    type: str
  corefile:
    description: CoreDNS's configuration, in place of kubeadm's. An empty one brings kubeadm's back.
    type: str
  node_port_exempt:
    description: Services, as C(namespace/name), that are about to move, and so do not hold up a new range.
    type: list
    elements: str
  apiserver_args:
    description: API server flags, each with a value or a list of values. A file that a flag names is mounted.
    type: raw
  apiserver_args_exclusive:
    description: Also remove the flags that somebody else has added.
    type: bool
    default: false
  controller_manager_args:
    description: Flags of the controller manager, like O(apiserver_args).
    type: raw
  scheduler_args:
    description: Flags of the scheduler, like O(apiserver_args).
    type: raw
  etcd_args:
    description: Flags of the local etcd, like O(apiserver_args).
    type: raw
  control_plane_files:
    description:
      - Text files for flags to name, each with C(dest), either C(content) or C(src), a file on the controller,
        and optionally C(mode), by default V(0600).
      - A pod restarts when a file that it reads changes.
    type: raw
  apiserver_volumes:
    description: Host paths to mount, with the keys C(name), C(hostPath), C(mountPath), C(readOnly) and C(pathType).
    type: raw
  encrypt_secrets:
    description:
      - Whether Secrets are encrypted in etcd. Existing ones are stored again.
      - Turning it off needs O(allow_irreversible).
    type: bool
  proxy_components:
    description:
      - The pods that get the node's proxy and CAs, of V(apiserver), V(controller_manager) and V(scheduler).
      - The others, and kube-proxy, lose any proxy variable that kubeadm has captured.
      - Defaults to the stored list. If there is none, a cluster that somebody else built is left as it is.
    type: raw
  schedulable:
    description:
      - Whether workloads may run on this node. If omitted, kubeadm's taint is left alone.
      - Taints in O(config) take its place.
    type: bool
  token:
    description:
      - A bootstrap token that should exist. It is made again when it has expired.
      - With neither this nor O(token_ttl), the cluster is left without a token. See M(portside.k8s.join_credentials).
    type: str
  token_ttl:
    description: How long a token lasts once it is made, such as V(15m), or V(0) for ever. The default is a day.
    type: str
  config:
    description:
      - kubeadm documents, as YAML text, a mapping or a list.
      - Takes InitConfiguration, ClusterConfiguration, KubeletConfiguration and KubeProxyConfiguration.
      - An unknown field is an error, and so is a value that contradicts an option.
    type: raw
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.node
  - portside.k8s.options.node_ports
  - portside.k8s.options.proxy
  - portside.k8s.options.exposure
  - portside.k8s.options.override
  - portside.k8s.options.irreversible
  - portside.k8s.options.checkpoint
"""

EXAMPLES = r"""
- name: Build a control plane behind a proxy
  portside.k8s.kubeadm_init:
    https_proxy: http://proxy.example.com:3128
    proxy_username: svc
    proxy_password: "{{ vault_proxy_password }}"
    pod_cidr: 10.244.0.0/16
    node_port_range: 80-32767
    apiserver_args:
      event-ttl: 2h
    config:
      - kind: KubeletConfiguration
        maxPods: 200
"""

RETURN = r"""
endpoint:
  description: The API endpoint.
  returned: success
  type: str
  sample: 192.0.2.10:6443
ca_cert_hashes:
  description: What M(portside.k8s.kubeadm_join) needs to trust this cluster. Empty in check mode on a bare host.
  returned: success
  type: list
  elements: str
kubeconfig:
  description: The administrator's kubeconfig on the host.
  returned: success
  type: str
node_name:
  description: The node's name.
  returned: success
  type: str
kubelet_patch:
  description:
    - What M(portside.k8s.kubelet_config) must apply on the other nodes to follow O(config).
    - Secrets are masked. That module refuses a masked value, so put the true one back first.
  returned: when O(config) is given and the cluster runs
  type: dict
kubeadm_warnings:
  description: The warnings that kubeadm printed.
  returned: success
  type: list
  elements: str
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

from ..module_utils._module import (
    CHANGE_OPTIONS,
    CHECKPOINT_OPTIONS,
    EXPOSURE_OPTIONS,
    NODE_OPTIONS,
    NODE_PORT_OPTIONS,
    PROXY_OPTIONS,
    Module,
)
from ..module_utils._ops.kubeadm import kubeadm_init

OPTIONS = {
    "kubernetes_version": {"type": "str"},
    "pod_cidr": {"type": "raw"},
    "service_cidr": {"type": "raw"},
    "cluster_name": {"type": "str"},
    "cluster_domain": {"type": "str"},
    "cluster_ca": {"type": "raw"},
    "cert_sans": {"type": "list", "elements": "str"},
    "control_plane_endpoint": {"type": "str"},
    "corefile": {"type": "str"},
    "node_port_exempt": {"type": "list", "elements": "str"},
    **NODE_PORT_OPTIONS,
    "apiserver_args": {"type": "raw"},
    "apiserver_args_exclusive": {"type": "bool", "default": False},
    "controller_manager_args": {"type": "raw"},
    "scheduler_args": {"type": "raw"},
    "etcd_args": {"type": "raw"},
    "control_plane_files": {"type": "raw"},
    "apiserver_volumes": {"type": "raw"},
    "encrypt_secrets": {"type": "bool", "no_log": False},
    "proxy_components": {"type": "raw"},
    "schedulable": {"type": "bool"},
    "token": {"type": "str", "no_log": True},
    "token_ttl": {"type": "str", "no_log": False},
    "config": {"type": "raw"},
    **NODE_OPTIONS,
    **PROXY_OPTIONS,
    **EXPOSURE_OPTIONS,
    **CHANGE_OPTIONS,
    **CHECKPOINT_OPTIONS,
}
MODULE = Module(OPTIONS, kubeadm_init.plan, locks=True)

if __name__ == "__main__":
    MODULE.run()
