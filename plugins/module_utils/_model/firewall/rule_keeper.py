"""A service that puts the pods' packet rules back after something has flushed them.

A restart of nftables.service does that, and so does a reload of Debian 12's firewalld. Most pod networks notice
it, and so does kube-proxy unless its mode is nftables. Nothing does for host ports, and so for the ingress.
kube-network-policies would let everything through until a policy or one of its pods changes.
"""

from __future__ import annotations

from ..._addons.bridge import configuration as bridge
from ..._addons.kube_network_policies import manifest as policies
from ..base.units import BIN, CNI_BIN, HEADER

UNIT = "portside-rule-keeper.service"
PROGRAM = f"{BIN}/portside-rule-keeper"
_CONTAINER = 'labels."io.kubernetes.pod.namespace"==kube-system,labels."io.kubernetes.container.name"=='
_KUBE_PROXY_FILE = "/var/lib/kube-proxy/config.conf"

# It stops with the kubelet, so that it restores nothing during a reset.
UNIT_TEXT = f"""\
{HEADER}[Unit]
Description=Packet rules of pods, after something has flushed them
PartOf=kubelet.service

[Service]
ExecStart={PROGRAM}
Restart=always
RestartSec=5

[Install]
WantedBy=kubelet.service
"""

# The package of PyYAML brings that Python. The CNI library keeps what each pod's plugins were given and returned.
PROGRAM_TEXT = f"""\
#!/usr/bin/python3
{HEADER}import base64, json, os, pathlib, shutil, subprocess, time


def output(*words):
    return subprocess.run(words, capture_output=True, text=True, timeout=60).stdout if shutil.which(words[0]) else ""


def ctr(*words):
    return output("ctr", "--namespace=k8s.io", *words)


def chain(name):
    return "".join(output(program, "-w", "-t", "nat", "-S", name) for program in ("iptables", "ip6tables"))


def namespace(pod):
    return next((each["sandbox"] for each in pod["result"]["interfaces"] if each.get("sandbox")), "")


def pods_with_host_ports():
    for path in pathlib.Path("/var/lib/cni/results").glob("*-eth0"):
        try:
            pod = json.loads(path.read_text())
            if pod["capabilityArgs"]["portMappings"] and os.path.exists(namespace(pod)):
                yield pod
        except (OSError, ValueError, KeyError):
            pass


def map_ports(pod):
    network = json.loads(base64.b64decode(pod["config"]))
    call = dict(CNI_COMMAND="ADD", CNI_CONTAINERID=pod["containerId"], CNI_NETNS=namespace(pod), CNI_IFNAME="eth0")
    for plugin in network["plugins"]:
        if plugin["type"] == "portmap" and plugin.get("backend") != "nftables":
            plugin.update(name=network["name"], cniVersion=network["cniVersion"], prevResult=pod["result"])
            plugin.update(runtimeConfig=dict(portMappings=pod["capabilityArgs"]["portMappings"]))
            environment = dict(os.environ, CNI_PATH="{CNI_BIN}", **call)
            given = dict(input=json.dumps(plugin), env=environment, stdout=subprocess.PIPE, text=True, timeout=60)
            done = subprocess.run(["{CNI_BIN}/portmap"], **given)
            print("host ports of", pod["containerId"], done.stdout if done.returncode else "restored", flush=True)


def repair():
    if os.path.exists("/etc/systemd/system/{bridge.UNIT}") and "{bridge.RULE_COMMENT}" not in chain("POSTROUTING"):
        if output("systemctl", "is-active", "{bridge.UNIT}").strip() == "active":
            output("systemctl", "restart", "{bridge.UNIT}")
    pods = list(pods_with_host_ports())
    rules = chain("CNI-HOSTPORT-DNAT") if pods else ""
    for pod in (pod for pod in pods if pod["containerId"] not in rules):
        if pod["containerId"] in ctr("tasks", "list", "--quiet"):
            map_ports(pod)


def restart(container):
    containers = ctr("containers", "list", "--quiet", '{_CONTAINER}' + container).split()
    for name, pid, _ in map(str.split, ctr("tasks", "list").splitlines()):
        # In another mode, kube-proxy has removed the table itself.
        if name in containers and (
            container != "kube-proxy" or "mode: nftables" in output("cat", "/proc/" + pid + "/root{_KUBE_PROXY_FILE}")
        ):
            ctr("tasks", "kill", name)


had_tables, seconds = set(), 0
while True:
    time.sleep(min(max(3, 20 * seconds), 30))  # with very many rules, looking at them is slow
    started = time.monotonic()
    repair()
    # Each of these tables has the name of the container that makes it.
    has_tables = set(output("nft", "list", "tables").split()) & set(["kube-proxy", "{policies.NAME}"])
    for table in had_tables - has_tables:
        restart(table)
    had_tables, seconds = has_tables, time.monotonic() - started
"""
