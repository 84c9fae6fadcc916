"""A user's folder on the controller, with hosts that run nothing."""

import base64
import json
import subprocess

from ansible_collections.portside.k8s.plugins.module_utils._host.lifecycle import backup_file
from tests.support.playbooks import playbook

# It reports success for every module without running it, and hands out the archive that lies beside it.
CONNECTION = """\
import pathlib, shutil
from ansible.plugins.connection import ConnectionBase

DOCUMENTATION = "{name: pretend, short_description: Run nothing, options: {}}"

class Connection(ConnectionBase):
    transport = "pretend"
    def _connect(self): return self
    def close(self): pass
    def put_file(self, source, target): pass
    def fetch_file(self, source, target): shutil.copy(pathlib.Path(__file__).with_name("archive"), target)
    def exec_command(self, command, in_data=None, sudoable=True):
        return 0, b'{"changed": true}' if "AnsiballZ" in command and "chmod" not in command else b"dir=/none", b""
"""
NO_SSH = {"portside_kubernetes_version": "1.34.3", "ansible_ssh_executable": "false"}
FOLDER = "{{ k8s_plan.cluster.artifacts_dir }}"


def inventory(path, **hosts):
    """cp* are control planes."""
    groups = {"control_plane": {"hosts": {}}, "workers": {"hosts": {}}}
    for name, address in hosts.items():
        groups["control_plane" if name.startswith("cp") else "workers"]["hosts"][name] = {"ansible_host": address}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(groups))
    return path


def run(name, source, *arguments, environment=None, **settings):
    variables = {**NO_SSH, **{f"portside_{key}": value for key, value in settings.items()}}
    return playbook(name, "-i", source, *arguments, variables=variables, environment=environment)


def kubeconfig(address):
    cluster = {"server": f"https://{address}:6443", "certificate-authority-data": f"CA of {address}"}
    return json.dumps({"clusters": [{"name": "kubernetes", "cluster": cluster}]})


def build(address):
    """The task with which site.yml writes the artifacts of a cluster of one node."""
    own = {"node_name": "cp1", "node_address": address, "http_proxy": "", "https_proxy": ""}
    plan = {
        "cluster": "{{ k8s_plan.cluster | combine({'control_plane_endpoint': '" + address + ":6443'}) }}",
        "hosts": {"cp1": {**own, "no_proxy": [], "cluster_no_proxy": []}},
        "control_plane": "cp1",
        "parts": ["proxy", "control_plane", "cni", "ingress"],
        "inventory_hosts": ["cp1"],
    }
    encoded = base64.b64encode(kubeconfig(address).encode()).decode()
    return {"portside.k8s.artifacts": {"path": FOLDER, "plan": plan, "kubeconfig": encoded}}


def reset():
    return {"portside.k8s.artifacts": {"path": FOLDER, "state": "absent"}}


def back_up(dest=f"{FOLDER}/backups/"):
    return {"portside.k8s.cluster_backup": {"dest": str(dest)}}


def play(scratch, source, *tasks, arguments=(), **settings):
    """Check the inventory, and run the tasks once. `scratch` takes the play and its connection."""
    plugins = scratch / "connection_plugins"
    plugins.mkdir(parents=True, exist_ok=True)
    (plugins / "pretend.py").write_text(CONNECTION)
    keys = ("created", "kubernetes_version", "pod_cidr", "service_cidr", "cluster_domain", "ca_cert_hash", "nodes")
    held = {f"/etc/kubernetes/pki/{name}": plugins / "pretend.py" for name in ("ca.crt", "sa.key", "etcd/ca.crt")}
    backup_file.write(plugins / "archive", dict.fromkeys(keys, 1), plugins / "pretend.py", held)
    document = {
        "hosts": "control_plane[0]",
        "gather_facts": False,
        "connection": "pretend",
        "vars": {
            "k8s_plan": "{{ checked.settings }}",
            "ansible_python_interpreter": "/none",
            "ansible_remote_tmp": "/none",
        },
        "tasks": [{"portside.k8s.validate": None, "register": "checked"}, *tasks],
    }
    (scratch / "play.yml").write_text(json.dumps([document]))
    return run(scratch / "play.yml", source, *arguments, **settings)


def git(folder, *words):
    own = ("-c", "core.excludesFile=/dev/null")
    return subprocess.run(["git", *own, *words], cwd=folder, capture_output=True, text=True, check=True).stdout
