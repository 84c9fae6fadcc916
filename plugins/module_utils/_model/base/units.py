"""The text of systemd units and other plain configuration on a node."""

from __future__ import annotations

HEADER = "# Written by portside.k8s. The next run undoes any edit.\n"
BIN = "/usr/local/bin"
CNI_BIN = "/opt/cni/bin"
CNI_FOLDER = "/etc/cni/net.d"
KUBELET_FOLDER = "/etc/kubernetes/kubelet.conf.d"
# It sorts last, and so wins over a package's drop-ins and the user's.
KUBELET_COMMAND_DROP_IN = "/etc/systemd/system/kubelet.service.d/zz-portside-command.conf"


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

# Pods inherit the limit. systemd's default is 1024, and it takes the host's hard limit if that is lower than this.
OPEN_FILES = f"{HEADER}[Service]\nLimitNOFILE=1048576\n"


def kubelet(has_own_fields: bool) -> str:
    """The kubelet's unit. On a node that `has_own_fields`, it also reads the folder that has them."""
    return f"""\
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
ExecStart={_kubelet_command(has_own_fields)}
Restart=always
RestartSec=2

[Install]
WantedBy=multi-user.target
"""


def kubelet_over_drop_ins(has_own_fields: bool) -> str:
    """The drop-in that starts our kubelet, where another drop-in replaces the command of our unit."""
    of_rpm = "EnvironmentFile=-/etc/sysconfig/kubelet"
    return f"{HEADER}[Service]\n{of_rpm}\nExecStart=\nExecStart={_kubelet_command(has_own_fields)}\n"


def their_kubelet_with_own_fields(command: str) -> str:
    """The drop-in that has somebody else's command line also read the folder with the node's own fields."""
    program, _, arguments = command.partition(" ")
    return f"{HEADER}[Service]\nExecStart=\nExecStart={program} --config-dir={KUBELET_FOLDER} {arguments}\n"


def _kubelet_command(has_own_fields: bool) -> str:
    own = f" --config-dir={KUBELET_FOLDER}" if has_own_fields else ""
    return f"""\
{BIN}/kubelet --config=/var/lib/kubelet/config.yaml{own} \\
  --kubeconfig=/etc/kubernetes/kubelet.conf --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf \\
  $KUBELET_KUBEADM_ARGS $KUBELET_EXTRA_ARGS"""


SWAP_OFF_FIRST = f"""\
{HEADER}[Service]
ExecStartPre=/bin/sh -c 'if grep -q ^/ /proc/swaps; then swapoff --all; fi'
"""
