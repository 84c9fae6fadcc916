"""keepalived's files for an address that follows a ready API server."""

from __future__ import annotations

import ipaddress

from ..base import addresses
from ..base.units import HEADER

UNIT = "portside-vip.service"
CONFIGURATION = "/etc/keepalived/portside.conf"
# SELinux lets keepalived run what is in this folder.
CHECK = "/usr/libexec/keepalived/portside-check"
PID_FILE = "/run/keepalived-portside.pid"
PACKAGES = ("keepalived", "curl")


def configuration(address: str, interface: str) -> str:
    """keepalived's configuration, which is the same on every control plane.

    All priorities are equal, so the address stays where it is until that server is no longer ready. With no server
    ready, one host still holds it, which `kubeadm init` needs. It names no peer, so that no file changes when a control
    plane comes or goes. Two may then take the address in the same instant, and the loser's announcement may be the
    last, so the winner repeats its own a second later.
    """
    floating = ipaddress.ip_address(address)
    return f"""\
{HEADER}global_defs {{
  vrrp_version 3
  vrrp_priority -20
  vrrp_garp_master_delay 1
  vrrp_garp_lower_prio_delay 1
  vrrp_garp_master_refresh 10
  script_user root
  enable_script_security
}}
vrrp_script api_server {{
  script {CHECK}
  interval 1
  timeout 5
  fall 1
  rise 2
  weight 50
  init_fail
}}
vrrp_instance portside {{
  state BACKUP
  interface {interface}
  virtual_router_id {int(floating) % 255 + 1}
  priority 100
  advert_int 0.5
  virtual_ipaddress {{
    {floating}/{floating.max_prefixlen}
  }}
  track_script {{
    api_server
  }}
}}
"""


def check(curl: str, own_address: str) -> str:
    """The script with which keepalived asks this node's API server whether it is ready."""
    url = f"https://{addresses.join_host_port(own_address, addresses.API_PORT)}/readyz"
    options = "--disable --silent --fail --insecure --globoff --noproxy '*' --max-time 2 --output /dev/null"
    return f"#!/bin/sh\n{HEADER}exec {curl} {options} '{url}'\n"


def unit(keepalived: str) -> str:
    """The unit of our own keepalived daemon. The host's keepalived and its configuration stay the user's."""
    return f"""\
{HEADER}[Unit]
Description=The floating address of the Kubernetes API
Wants=network-online.target
After=network-online.target
StartLimitIntervalSec=0

[Service]
ExecStart={keepalived} --dont-fork --vrrp --use-file={CONFIGURATION} \\
  --pid={PID_FILE} --vrrp_pid=/run/keepalived-portside-vrrp.pid
Restart=always
RestartSec=2

[Install]
WantedBy=multi-user.target
"""
