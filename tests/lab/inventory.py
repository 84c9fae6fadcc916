"""The inventory of the running nodes. It adapts the product to the lab through public settings alone."""

from __future__ import annotations

import json
from pathlib import Path

from . import images, layout, pki
from .hosts import all_hosts
from .programs import debian_version
from .shell import write

# kubeadm's own Corefile uses a cache option that the lab's CoreDNS predates.
COREFILE = """\
.:53 {
    errors
    health
    ready
    kubernetes {{ portside_cluster_domain | default('cluster.local') }} in-addr.arpa ip6.arpa {
        pods insecure
        fallthrough in-addr.arpa ip6.arpa
    }
    forward . /etc/resolv.conf
    cache 30
    reload
}
"""
# Without ServerAliveInterval, a task waits for hours for a host that has crashed under it.
SSH_OPTIONS = "-o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=error -o ServerAliveInterval=60"


def refresh() -> Path:
    nodes = [host.name for host in all_hosts() if host.name != layout.GATEWAY and host.running]

    def group(prefix: str) -> dict[str, object]:
        return {"hosts": {name: {"ansible_host": layout.address(name)} for name in nodes if name.startswith(prefix)}}

    groups = {"control_plane": group("cp"), "workers": group("w")}
    layout.SSH_SOCKETS.mkdir(parents=True, exist_ok=True)
    # JSON is YAML, and labctl runs without PyYAML.
    write(layout.INVENTORY, json.dumps({"all": {"children": groups, "vars": _variables()}}, indent=2) + "\n")
    return layout.INVENTORY


def _variables() -> dict[str, object]:
    proxy = f"http://{layout.PROXY_HOST}:{layout.PROXY_PORT}"
    return {
        "ansible_user": layout.SSH_USER,
        "ansible_ssh_private_key_file": str(pki.SSH_KEY),
        "ansible_ssh_common_args": f"{SSH_OPTIONS} -o ControlPath={layout.SSH_SOCKETS}/%r@%h",
        "portside_kubernetes_version": layout.KUBERNETES,
        "portside_http_proxy": proxy,
        "portside_https_proxy": proxy,
        "portside_proxy_username": layout.PROXY_USER,
        "portside_proxy_password": layout.PROXY_PASSWORD,
        "portside_cni": "bridge",
        "portside_service_cidr": "10.112.0.0/12",  # the default one contains the lab's network
        "portside_versions": {
            "containerd": debian_version("containerd"),
            "runc": layout.RUNC,
            "cni_plugins": layout.CNI_PLUGINS,
            "traefik": layout.TRAEFIK,
        },
        "portside_cluster_config": {"etcd": {"local": {"imageTag": images.etcd_tag()}}},
        "portside_corefile": COREFILE,
        # Hosts see the machine's whole disk, and would evict pods when that is 85% full.
        "portside_kubelet_config": {
            "evictionHard": {"nodefs.available": "200Mi", "memory.available": "100Mi"},
            "imageGCHighThresholdPercent": 100,
        },
        # Hosts may neither size the kernel's connection table nor lower an OOM score.
        "portside_kube_proxy_config": {"conntrack": {"maxPerCore": 0}},
        "portside_containerd_config": {"plugins": {"io.containerd.grpc.v1.cri": {"restrict_oom_score_adj": True}}},
    }
