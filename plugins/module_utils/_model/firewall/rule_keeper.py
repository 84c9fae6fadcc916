"""A service that repairs what firewalld flushes.

Debian 12's firewalld, and any with direct rules or the iptables backend, empties every iptables table when it reloads
or restarts. kube-proxy and the pod networks write their rules again. Nothing does so for host ports, and so for the
ingress, until the pod is made anew.
"""

from __future__ import annotations

from ..._addons.bridge import configuration as bridge
from ..base.units import BIN, CNI_BIN, HEADER

UNIT = "portside-rule-keeper.service"
PROGRAM = f"{BIN}/portside-rule-keeper"

UNIT_TEXT = f"""\
{HEADER}[Unit]
Description=Packet rules of pods, after firewalld has flushed them
After=firewalld.service
PartOf=firewalld.service

[Service]
ExecStart={PROGRAM}
Restart=always
RestartSec=5

[Install]
WantedBy=firewalld.service
"""

# firewalld itself runs on that Python. The CNI library keeps what each pod's plugins were given and what they returned.
PROGRAM_TEXT = f"""\
#!/usr/bin/python3
{HEADER}import base64, json, os, pathlib, shutil, subprocess


def output(*words):
    return subprocess.run(words, capture_output=True, text=True, timeout=60).stdout if shutil.which(words[0]) else ""


def map_ports(pod):
    network = json.loads(base64.b64decode(pod["config"]))
    namespace = next(each["sandbox"] for each in pod["result"]["interfaces"] if each.get("sandbox"))
    call = dict(CNI_COMMAND="ADD", CNI_CONTAINERID=pod["containerId"], CNI_NETNS=namespace, CNI_IFNAME=pod["ifName"])
    for plugin in network["plugins"]:
        if plugin["type"] == "portmap":
            plugin.update(name=network["name"], cniVersion=network["cniVersion"], prevResult=pod["result"])
            plugin.update(runtimeConfig=dict(portMappings=pod["capabilityArgs"]["portMappings"]))
            environment = dict(os.environ, CNI_PATH="{CNI_BIN}", **call)
            given = dict(input=json.dumps(plugin), env=environment, stdout=subprocess.PIPE, text=True, timeout=60)
            done = subprocess.run(["{CNI_BIN}/portmap"], **given)
            print("host ports of", pod["containerId"], done.stdout if done.returncode else "restored", flush=True)


def repair():
    if not os.path.exists("/run/containerd/containerd.sock"):
        return
    output("firewall-cmd", "--state")  # it answers only when it has finished flushing
    rules = output("iptables-save") + output("ip6tables-save")
    if "{bridge.RULE_COMMENT}" not in rules:
        output("systemctl", "--no-block", "try-restart", "{bridge.UNIT}")
    running = output("ctr", "--namespace=k8s.io", "tasks", "list", "--quiet").split()
    for name in (name for name in running if name not in rules):
        for path in pathlib.Path("/var/lib/cni/results").glob("*-" + name + "-eth0"):
            pod = json.loads(path.read_text())
            if pod.get("capabilityArgs", dict()).get("portMappings"):
                map_ports(pod)


match = "--match=type=signal,interface=org.fedoraproject.FirewallD1,member=Reloaded"
with subprocess.Popen(["busctl", "monitor", "--json=short", match], stdout=subprocess.PIPE) as reloads:
    try:
        repair()
        for _ in reloads.stdout:
            repair()
    finally:
        reloads.kill()
"""
