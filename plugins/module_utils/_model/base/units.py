"""The text of systemd units and other plain configuration on a node."""

from __future__ import annotations

HEADER = "# Written by portside.k8s. The next run undoes any edit.\n"
BIN = "/usr/local/bin"
CNI_BIN = "/opt/cni/bin"
CNI_FOLDER = "/etc/cni/net.d"

KERNEL_MODULES = ("overlay", "br_netfilter")
SYSCTLS = {
    "net.ipv4.ip_forward": "1",
    "net.bridge.bridge-nf-call-iptables": "1",
    "net.bridge.bridge-nf-call-ip6tables": "1",
}


def is_ours(text: str | None) -> bool:
    """Whether a file's text starts with our header."""
    return (text or "").startswith(HEADER)


CONTAINERD = f"""\
{HEADER}[Unit]
Description=containerd
After=network.target local-fs.target dbus.service

[Service]
ExecStart={BIN}/containerd
Type=notify
# Containers have cgroups of their own, and outlive a restart of the daemon.
Delegate=yes
KillMode=process
Restart=always
RestartSec=2
OOMScoreAdjust=-999
TasksMax=infinity
LimitNPROC=infinity
LimitCORE=infinity

[Install]
WantedBy=multi-user.target
"""

KUBELET = f"""\
{HEADER}[Unit]
Description=kubelet
Wants=network-online.target containerd.service
After=network-online.target containerd.service
StartLimitIntervalSec=0
# kubeadm writes this file, then starts the unit.
ConditionPathExists=/var/lib/kubelet/config.yaml

[Service]
EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
EnvironmentFile=-/etc/default/kubelet
ExecStart={BIN}/kubelet --config=/var/lib/kubelet/config.yaml \\
  --kubeconfig=/etc/kubernetes/kubelet.conf --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf \\
  $KUBELET_KUBEADM_ARGS $KUBELET_EXTRA_ARGS
Restart=always
RestartSec=2

[Install]
WantedBy=multi-user.target
"""

SWAP_OFF_FIRST = f"""\
{HEADER}[Service]
ExecStartPre=/bin/sh -c 'if grep -q ^/ /proc/swaps; then swapoff --all; fi'
"""
