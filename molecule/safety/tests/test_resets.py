"""Staging and production share an inventory's folder, and a host of one is listed in the other."""

import json
import re

import pytest

from tests.lab.layout import INVENTORY, address
from tests.support.cluster import fingerprints, kubectl, labctl, on, run, site

STAGING = INVENTORY.with_name("staging.yml")


def write_staging(*workers):
    """Production is the scenario's cluster. Staging has cp2."""
    content = json.loads(INVENTORY.read_text())
    hosts = {name: each for group in content["all"]["children"].values() for name, each in group["hosts"].items()}
    content["all"]["children"] = {
        "control_plane": {"hosts": {"cp2": {"ansible_host": address("cp2")}}},
        "workers": {"hosts": {name: hosts[name] for name in workers}},
    }
    STAGING.write_text(json.dumps(content))


def of_staging(name, *arguments, **settings):
    return run(f"playbooks/{name}.yml", *arguments, inventory=STAGING, confirm=True, **settings)


@pytest.fixture(scope="module", autouse=True)
def blank_host():
    production = INVENTORY.read_text()
    labctl("up", "cp2")
    INVENTORY.write_text(production)


def test_a_blank_staging_does_not_reset_productions_hosts():
    write_staging("cp1", "w1")
    before = fingerprints(["cp1", "w1"])
    of_staging("reset").failed_with(
        "cp1: it belongs to the cluster kubernetes at", "w1: it belongs", "cluster is on cp2"
    )
    assert fingerprints(["cp1", "w1"]) == before


def test_no_playbook_of_a_running_staging_clears_productions_control_plane(tmp_path):
    write_staging()
    site(inventory=STAGING).succeeded()
    of_staging("backup", snapshot=str(tmp_path / "staging.tar.gz")).succeeded()
    write_staging("cp1")
    before, production = fingerprints(["cp1", "cp2"]), on("cp1", "grep -o '10.99.*' /etc/kubernetes/admin.conf").strip()
    for refused in (
        of_staging("reset"),
        of_staging("reset", "--limit", "cp1"),
        of_staging("remove_node", remove_nodes="cp1"),
        of_staging("restore", snapshot=str(tmp_path / "staging.tar.gz")),
    ):
        refused.failed_with(f"at {production} (CA", "at 10.99.0.12:6443 (CA", "No host was changed")
    assert fingerprints(["cp1", "cp2"]) == before


def test_a_host_that_is_named_is_reset_with_staging_and_production_keeps_its_kubeconfig():
    write_staging("w2")
    of_staging("reset", also_reset="w2").succeeded()
    assert [on(host, "ls /etc/kubernetes || true") for host in ("cp2", "w2")] == ["", ""]
    assert kubectl("get", "node", "cp1", "-oname") == "node/cp1\n"


def map_a_port_as_podman_does(host):
    address = {
        "interfaces": [{"name": "eth0", "sandbox": "/none"}],
        "ips": [{"interface": 0, "address": "10.88.0.2/16"}],
    }
    ports = {"portMappings": [{"hostPort": 8088, "containerPort": 80, "protocol": "tcp"}]}
    plugin = {"cniVersion": "1.0.0", "name": "podman", "type": "portmap", "prevResult": address, "runtimeConfig": ports}
    call = "CNI_COMMAND=ADD CNI_CONTAINERID=theirs CNI_NETNS=/none CNI_NETNS_OVERRIDE=1 CNI_IFNAME=eth0 CNI_PATH=/none"
    on(host, f"{call} /opt/cni/bin/portmap", stdin=json.dumps(plugin))


def test_a_reset_leaves_the_hosts_own_programs_static_pods_packet_rules_and_containerd_data():
    map_a_port_as_podman_does("w1")
    on("w1", "ctr namespaces create moby")
    on("w1", "mkdir -p /etc/kubernetes/manifests; echo '# theirs' >/etc/kubernetes/manifests/theirs.yaml")
    assert "delete etcd's data in /var/lib/etcd" in run("playbooks/reset.yml", "--check", "--diff", confirm=True).text
    assert "w1: /var/lib/containerd stays" in run("playbooks/reset.yml", confirm=True).succeeded().text
    assert on("w1", "cat /usr/local/bin/kubectl /opt/cni/bin/bridge") == "theirs\n" * 2
    assert on("w1", "stat -c %a /usr/local/bin/kubectl; readlink /usr/local/bin/runc") == "750\n/bin/true\n"
    assert on("w1", "find /etc/kubernetes -type f") == "/etc/kubernetes/manifests/theirs.yaml\n"
    assert on("w1", "grep -rl moby /var/lib/containerd/io.containerd.metadata.v1.bolt")
    rules = on("w1", "iptables-save -t nat")
    assert ("-j CNI-HOSTPORT-DNAT" in rules, re.findall("--to-destination (.*)", rules)) == (True, ["10.88.0.2:80"])
    assert on("cp1", "ls -d /var/lib/etcd /var/lib/containerd/* || true; iptables-save | grep CNI- || true") == ""
