#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: node_prepare
short_description: Make a Debian, Ubuntu or RHEL-family host ready for kubeadm
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Installs base packages, containerd, runc, the CNI plugins, kubeadm, kubelet and kubectl, and the kubelet's unit.
  - Sets kernel modules, sysctls and swap, and adds the node's name to C(/etc/hosts) if it is not there.
  - Can open the cluster's ports in an active ufw or firewalld.
  - Every download is checked before any is installed.
  - Proxy options hold for this task alone. M(portside.k8s.node_proxy) stores them.
  - Needs nothing but Python's standard library.
options:
  kubernetes_version:
    description: The full version, with or without C(v).
    type: str
    required: true
  containerd:
    description:
      - Upstream's release, the distribution's package, or the one that the host has.
      - V(existing) changes only those of its settings that Kubernetes needs, and backs its file up.
    type: str
    choices: [upstream, package, existing]
    default: upstream
  containerd_config:
    description: Merged into containerd's configuration. A key that containerd would ignore is an error.
    type: raw
  versions:
    description: Other versions for C(containerd), C(runc), C(cni_plugins) and C(crictl).
    type: dict
  checksums:
    description: SHA-256 digests by component, used in place of the published checksum files.
    type: dict
  image_repository:
    description: Where the pause image comes from.
    type: str
    default: registry.k8s.io
  pause_image:
    description: The pause image itself, in place of that in O(image_repository). Without a tag it gets kubeadm's.
    type: str
  registry_mirrors:
    description:
      - Registries, or V(*) for all others, each with the mirrors that containerd asks before the registry itself.
      - A mirror is a URL, or a mapping with C(url), C(username) and C(password).
      - If omitted, the mirrors stay as they are. V({}) removes ours.
    type: raw
  node_port_range:
    description:
      - The cluster's node ports, which are added to C(net.ipv4.ip_local_reserved_ports). Other entries there stay.
      - If omitted, that list stays as it is.
    type: raw
  extra_packages:
    description: Packages to install beside the base ones. Their names are those of the host's distribution.
    type: list
    elements: str
    default: []
  sysctls:
    description: Sysctls to set, also at each boot. One that only an earlier call had gets its old value back.
    type: raw
  kernel_modules:
    description: Modules to load, also at each boot.
    type: raw
  kubelet_config:
    description:
      - Fields of a KubeletConfiguration that this node has over the cluster's. If omitted, they stay as they are.
      - A running kubelet restarts. Drain the node first if check mode returns RV(needs_drain).
    type: raw
  pod_resolver:
    description: Give the kubelet a C(resolv.conf) of its own if the host's has no name server that a pod can reach.
    type: bool
    default: false
  cni:
    description: The pod network, whose interfaces NetworkManager is told to leave alone.
    type: str
  crictl:
    description: Install and configure crictl. If it cannot be fetched, that is a warning.
    type: bool
    default: false
  control_plane:
    description: Give root a kubeconfig and an C(etcdctl), unless the host has them.
    type: bool
    default: false
  hardening:
    description:
      - With V(cis), kubeadm's files and the kubelet's unit get the modes and owners that the CIS benchmark asks for.
      - V(none) gives etcd's folder back to root. The rest of the profile is the work of C(portside.k8s.site).
    type: str
    choices: [none, cis]
  etcd_folder:
    description: Where this host keeps etcd's data, or will. With O(hardening=cis), it belongs to the user C(etcd).
    type: str
  swap:
    description: V(disable) turns swap off, also after a reboot. V(allow) leaves it. V(fail) refuses a host that swaps.
    type: str
    choices: [disable, allow, fail]
    default: disable
  firewall:
    description:
      - V(open) adds what O(firewall_for) needs, and O(node_port_range), to an active ufw or firewalld, for good.
        What we added earlier and is no longer needed goes.
      - With V(ignore), or if omitted, the firewall stays as it is.
    type: str
    choices: [open, ignore]
  firewall_for:
    description: The node and its cluster. Needed with O(firewall=open).
    type: dict
    suboptions:
      node_networks:
        description: The CIDRs that may reach the kubelet, etcd and the pod network's tunnels.
        type: raw
        required: true
      exclusive:
        description: With V(false), the networks of earlier runs stay beside these.
        type: bool
        default: true
      pod_cidr:
        description: The pods' network, or an IPv4 and an IPv6 one.
        type: raw
        required: true
      cni:
        description: V(flannel), V(calico) or V(bridge). Any other gets the ports of both flannel and Calico.
        type: str
        default: flannel
      add_ons:
        description: Further add-ons of this collection whose ports are opened between the nodes, by name.
        type: list
        elements: str
        default: []
      cni_ports:
        description: Further ports to open between the nodes, each like V(51820/udp).
        type: list
        elements: str
        default: []
      control_plane:
        description: Also open the API server and etcd.
        type: bool
        default: false
      control_plane_vip:
        description: The floating address. With it, a control plane admits VRRP.
        type: str
      ingress_vip:
        description: The ingress's floating address, if this node shares it. With it, the node admits VRRP.
        type: str
      public_ports:
        description: TCP ports to open to everyone, such as those of the ingress.
        type: raw
      public_udp_ports:
        description: The same for UDP.
        type: raw
      reserved_ports:
        description: Ports in O(node_port_range) that stay closed.
        type: raw
      kubelet_port:
        description: The port that the kubelet serves on.
        type: int
        default: 10250
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.checkpoint
  - portside.k8s.options.node
  - portside.k8s.options.proxy
  - portside.k8s.options.mirrors
  - portside.k8s.options.offline
"""

EXAMPLES = r"""
- name: Prepare the host
  portside.k8s.node_prepare:
    kubernetes_version: 1.36.1
"""

RETURN = r"""
needs_drain:
  description: The changed fields of the kubelet that need a drained node.
  returned: when the kubelet restarts with other fields
  type: list
  elements: str
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._model.firewall import openings
from ..module_utils._model.releases import versions
from ..module_utils._module import CHECKPOINT_OPTIONS, DOWNLOAD_OPTIONS, NODE_OPTIONS, OFFLINE_OPTIONS, Module
from ..module_utils._ops.node import node_prepare

FIREWALL_OPTIONS = {
    "node_networks": {"type": "raw", "required": True},
    "exclusive": {"type": "bool", "default": True},
    "pod_cidr": {"type": "raw", "required": True},
    "cni": {"type": "str", "default": "flannel"},
    "add_ons": {"type": "list", "elements": "str", "default": []},
    "cni_ports": {"type": "list", "elements": "str", "default": []},
    "control_plane": {"type": "bool", "default": False},
    "control_plane_vip": {"type": "str"},
    "ingress_vip": {"type": "str"},
    "public_ports": {"type": "raw"},
    "public_udp_ports": {"type": "raw"},
    "reserved_ports": {"type": "raw"},
    "kubelet_port": {"type": "int", "default": openings.KUBELET_PORT},
}
OPTIONS = {
    "kubernetes_version": {"type": "str", "required": True},
    "containerd": {"type": "str", "choices": ["upstream", "package", "existing"], "default": "upstream"},
    "containerd_config": {"type": "raw"},
    "versions": {"type": "dict"},
    "checksums": {"type": "dict"},
    "image_repository": {"type": "str", "default": versions.DEFAULT_IMAGE_REPOSITORY},
    "pause_image": {"type": "str"},
    "registry_mirrors": {"type": "raw"},
    "node_port_range": {"type": "raw"},
    "extra_packages": {"type": "list", "elements": "str", "default": []},
    "sysctls": {"type": "raw"},
    "kernel_modules": {"type": "raw"},
    "kubelet_config": {"type": "raw"},
    "pod_resolver": {"type": "bool", "default": False},
    "cni": {"type": "str"},
    "crictl": {"type": "bool", "default": False},
    "control_plane": {"type": "bool", "default": False},
    "hardening": {"type": "str", "choices": ["none", "cis"]},
    "etcd_folder": {"type": "str"},
    "swap": {"type": "str", "choices": ["disable", "allow", "fail"], "default": "disable"},
    "firewall": {"type": "str", "choices": ["open", "ignore"]},
    "firewall_for": {"type": "dict", "options": FIREWALL_OPTIONS},
    **CHECKPOINT_OPTIONS,
    **NODE_OPTIONS,
    **DOWNLOAD_OPTIONS,
    **OFFLINE_OPTIONS,
}
MODULE = Module(OPTIONS, node_prepare.plan, locks=True)

if __name__ == "__main__":
    MODULE.run()
