"""Inventories through validate.yml, and through the same code in this process."""

import json

from ansible.parsing.dataloader import DataLoader
from ansible.template import Templar

from ansible_collections.portside.k8s.plugins.module_utils._model.base import values
from ansible_collections.portside.k8s.plugins.plugin_utils.cluster import planning
from ansible_collections.portside.k8s.plugins.plugin_utils.inventory import effective, inventory, report
from ansible_collections.portside.k8s.plugins.plugin_utils.inventory.problems import Problems
from ansible_collections.portside.k8s.plugins.plugin_utils.inventory.reading.reader import Reader
from tests.support.playbooks import playbook

INI = "[control_plane]\ncp1\n[workers]\nw1\nw2\n[all:vars]\nportside_kubernetes_version=v1.34.3\n"
MACHINE = {
    "system": "Debian 13",
    "families": ["debian"],
    "has_apt": True,
    "has_systemd": True,
    "product_uuid": "",
    "architecture": "x86_64",
    "kernel": "6.12.0",
    "kernel_modules": ["overlay", "br_netfilter", "vxlan", "nft_queue"],
    "switched_off_modules": {},
    "has_modules_to_install": False,
    "cgroup_version": 2,
    "cgroup_controllers": ["cpu", "cpuset", "memory", "pids"],
    "has_packaged_kubelet": False,
    "cores": 2,
    "memory": 2**31,
    "disks": {
        folder: {"free": 2**33, "total": 2**34}
        for folder in ("/var/lib/containerd", "/var/lib/kubelet", "/usr/local/bin")
    },
}


def validated(folder, text, *arguments, name="hosts.ini", **settings):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    output = folder / "settings.json"
    output.unlink(missing_ok=True)
    variables = {f"portside_{key}": value for key, value in {**settings, "validate_output": str(output)}.items()}
    run = playbook("playbooks/validate.yml", "-i", folder / name, *arguments, variables=variables)
    run.settings = json.loads(output.read_text()) if output.exists() else None
    return run


def read(hosts=None, **settings):
    """cp* are control planes, and each host has the `settings` unless `hosts` gives it its own."""

    def variables(own):
        given = {"kubernetes_version": "1.34.3", **settings, **own}
        return {key if key.startswith("ansible_") else f"portside_{key}": value for key, value in given.items()}

    return with_variables({host: variables(own) for host, own in {"cp1": {}, "w1": {}, **(hosts or {})}.items()})


def with_variables(hosts):
    """Like `read`, from each host's variables."""
    planes = [name for name in hosts if name.startswith("cp")]
    groups = {"all": list(hosts), "control_plane": planes, "workers": [name for name in hosts if name not in planes]}
    reader = Reader(Templar(), DataLoader(), every_node=hosts.values)
    found = inventory.read(groups, hosts.__getitem__, reader, Problems(groups))
    effective.check(found)
    return found


def typed(folder, text, hosts=None):
    """Like `read`, with the settings as YAML in a file that Ansible's loader reads. They are without their prefix."""
    (path := folder / "all.yml").write_bytes(text.encode())
    return read(hosts, **DataLoader().load_from_file(str(path), trusted_as_template=True))


def said(found):
    """The problems and the warnings of an inventory, each as one text."""
    return "\n".join(found.problems.lines()), "\n".join(found.problems.warnings.lines())


def effective_settings(hosts=None, **settings):
    """The cluster's and w1's, as validate.yml reports them."""
    found = read(hosts, **settings)
    found.problems.raise_any()
    printed = report.complete(found)
    return {**printed["cluster"], **printed["hosts"]["w1"]}


def host_facts(host, address, differing):
    """Those of a sound, bare host."""
    bare = {"role": None, "ca_cert_hash": None, "fixed": None, "cni": None, "containerd": None, "swap": []}
    bare |= {"cluster_no_proxy": [], "endpoint_addresses": [], "serving": False, "settings_revision": None}
    bare |= {"cni_file": None, "cluster_cni": None, "source_ports": {"source_range": "32768-60999"}, "listeners": {}}
    bare |= {"node_labels": {}, "ingress_vip": None, "ingress_vip_answers": False}
    bare |= {"problems": [], "unreachable": [], "other_networks": [], "ready_nodes": [], "is_joining": False}
    bare |= {"answers": False, "nodes": [], "etcd_members": [], "endpoint": None, "member_since": None, "expiring": []}
    bare |= {"kubelet_version": None, "upgrading_to": None, "is_interrupted": False, "encryption": None}
    bare |= {"has_vip": False, "vip_answers": False, "has_checkpoint": False, "kubelet_patch": None, "pod_subnets": []}
    bare |= {"encryption_keys": [], "keeps_encryption": False}
    bare |= {"is_prepared": bool(differing.get("role"))}
    bare |= {"has_run_kubeadm": bool(differing.get("role")), "mtu": 1500, "resolves_only_on_loopback": False}
    bare["leftovers"] = {"cni_files": [], "interfaces": [], "kubeadm_files": [], "etcd_folder": None}
    bare["setup"] = {"mounts": {}, "dangling_links": [], "other_units": [], "overrides": {}, "kubelet_flags": []}
    bare["setup"] |= {"has_fapolicyd": False, "unusable_sysctls": []}
    network = f"{address.rpartition('.')[0]}.0/24"
    own = {"name": host, "address": address, "network": network, "addresses": [address], "networks": [network]}
    own |= {"all_addresses": [address], "mac": "", "clock": [-1, 1], "machine": {**MACHINE, "machine_id": host}}
    return values.merged({**bare, **own}, differing)


def plan(facts=None, in_play=("cp1", "w1"), **settings):
    """What site.yml makes of two sound, bare hosts. `facts` has what differs, by host."""
    addresses = {"cp1": "192.0.2.1", "w1": "198.51.100.1"}
    found = {host: host_facts(host, address, (facts or {}).get(host, {})) for host, address in addresses.items()}
    checked = read(ansible_port=2222, **settings)
    checked.problems.raise_any()
    return vars(planning.plan(checked, found, list(in_play)))
