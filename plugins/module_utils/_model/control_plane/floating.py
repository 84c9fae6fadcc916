"""keepalived's files for an address that follows a ready API server, or a ready ingress."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..base import addresses
from ..base.units import HEADER

PACKAGES = ("keepalived", "curl")
# While it exists, this node holds the ingress's address only if no other can. A reboot removes it.
STANDBY_FILE = "/run/portside-ingress-standby"
_CURL = "--disable --silent --fail --insecure --globoff --noproxy '*' --max-time 2"


@dataclass(frozen=True)
class Daemon:
    """One keepalived of ours. The host's own and its configuration stay the user's."""

    name: str
    title: str

    @property
    def unit(self) -> str:
        return f"{self.name}-vip.service"

    @property
    def configuration(self) -> str:
        return f"/etc/keepalived/{self.name}.conf"

    @property
    def check(self) -> str:
        """SELinux lets keepalived run what is in that folder."""
        return f"/usr/libexec/keepalived/{self.name}-check"

    @property
    def pid_file(self) -> str:
        return f"/run/keepalived-{self.name}.pid"


API, INGRESS = Daemon("portside", "the Kubernetes API"), Daemon("portside-ingress", "the ingress")
# With no server ready, one host still holds the address, which `kubeadm init` needs.
_FOR_API = {"api_server": (API.check, "fall 1", "rise 2", "weight 50", "init_fail")}
# Without a weight, a failed check gives the address up at once. Traefik goes on serving for longer than two checks.
_FOR_INGRESS = {
    "traefik": (INGRESS.check, "fall 2", "rise 2", "init_fail"),
    "in_service": (f'"{INGRESS.check} in-service"', "fall 1", "rise 1", "weight -50"),
}


def router_id(address: str) -> int:
    return int(ipaddress.ip_address(address)) % 255 + 1


def configuration(daemon: Daemon, address: str, interface: str) -> str:
    """keepalived's configuration, which is the same on every node.

    All priorities are equal, so the address stays where it is until that node is no longer ready. It names no peer, so
    that no file changes when a node comes or goes. Two may then take the address in the same instant, and the loser's
    announcement may be the last, so the winner repeats its own a second later.
    """
    floating, checks = ipaddress.ip_address(address), _FOR_API if daemon is API else _FOR_INGRESS
    scripts = "".join(
        "\n  ".join([f"vrrp_script {name} {{", f"script {script}", "interval 1", "timeout 5", *rules]) + "\n}\n"
        for name, (script, *rules) in checks.items()
    )
    tracked = "\n    ".join(checks)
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
{scripts}vrrp_instance {daemon.name} {{
  state BACKUP
  interface {interface}
  virtual_router_id {router_id(address)}
  priority 100
  advert_int 0.5
  virtual_ipaddress {{
    {floating}/{floating.max_prefixlen}
  }}
  track_script {{
    {tracked}
  }}
}}
"""


def address_in(text: str) -> str | None:
    """The address in a text of `configuration`."""
    return next(iter(re.findall(r"virtual_ipaddress \{\s*([^\s/]+)/", text)), None)


def api_check(curl: str, own_address: str) -> str:
    """The script with which keepalived asks this node's API server whether it is ready."""
    url = f"https://{addresses.join_host_port(own_address, addresses.API_PORT)}/readyz"
    return f"#!/bin/sh\n{HEADER}exec {curl} {_CURL} --output /dev/null '{url}'\n"


def ingress_check(curl: str, namespace: str, name: str, ports: Sequence[int]) -> str:
    """The script with which keepalived asks this node's pod of the ingress what its readiness probe asks.

    It finds the pod in the kubelet's folder, and so needs neither the API nor a port on the host. It tries each port
    that the probe may have, so that it holds during a rollout and after a rollback.
    """
    return f"""\
#!/bin/sh
{HEADER}if [ "$1" = in-service ]; then
  [ ! -e {STANDBY_FILE} ]
  exit
fi
for container in /var/lib/kubelet/pods/*/containers/{name}; do
  pod=${{container%/containers/*}}
  grep -qsx {namespace} "$pod"/volumes/kubernetes.io~projected/*/namespace || continue
  address=$(grep -s '[[:space:]]{name}-' "$pod/etc-hosts" | grep -v -m1 '{name}-trial$' | cut -f1)
  case $address in *:*) address="[$address]" ;; esac
  for port in ${{address:+{" ".join(map(str, ports))}}}; do
    [ "$({curl} {_CURL} "http://$address:$port/ping")" = OK ] && exit 0
  done
done
exit 1
"""


def unit(daemon: Daemon, keepalived: str) -> str:
    return f"""\
{HEADER}[Unit]
Description=The floating address of {daemon.title}
Wants=network-online.target
After=network-online.target
StartLimitIntervalSec=0

[Service]
ExecStart={keepalived} --dont-fork --vrrp --use-file={daemon.configuration} \\
  --pid={daemon.pid_file} --vrrp_pid=/run/keepalived-{daemon.name}-vrrp.pid
Restart=always
RestartSec=2

[Install]
WantedBy=multi-user.target
"""
