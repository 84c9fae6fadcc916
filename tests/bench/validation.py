"""validate.yml on large inventories, against an empty play. `python -m tests.bench.validation` runs it alone."""

from __future__ import annotations

import ipaddress
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from tests.lab import layout
from tests.lab.shell import LabError

ROUNDS = 3
EMPTY_PLAY = [{"hosts": "all", "gather_facts": False, "tasks": []}]
_OBJECTS = """{% for number in range(500) %}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings-{{ number }}, namespace: default}
data: {proxy: "{{ portside_http_proxy }}", number: "{{ number }}"}
{% endfor %}
"""
_SHARED = {
    "vault_proxy_password": "p@ss%w0rd",
    "portside_kubernetes_version": "1.36.1",
    "portside_http_proxy": "http://proxy.example.com:3128",
    "portside_https_proxy": "{{ portside_http_proxy }}",
    "portside_proxy_username": "svc",
    "portside_proxy_password": "{{ vault_proxy_password }}",
    "portside_no_proxy": [f".site{number}.example.com" for number in range(20)],
    "portside_node_cidrs": "172.16.0.0/16",
    "portside_node_name": "{{ inventory_hostname }}",
    "portside_pod_cidr": "10.128.0.0/10",
    "portside_control_plane_endpoint": "api.example.com",
    "portside_registry_mirrors": {"docker.io": "https://mirror.example.com"},
    "portside_apiserver_args": {"event-ttl": "2h", "profiling": False},
    "portside_kubelet_config": {"maxPods": 200},
    **{f"unrelated_{number}": f"value {number}" for number in range(13)},
}


def inventory(count: int) -> dict[str, object]:
    """Each host has 30 variables: three of its own, and three that are templates."""

    def own(number: int) -> dict[str, object]:
        address = str(ipaddress.ip_address("172.16.0.10") + number)
        return {
            "ansible_host": address,
            "portside_node_address": address,
            "portside_node_labels": {"rack": number % 40},
        }

    workers = {f"w{number}": own(number) for number in range(1, count)}
    return {"all": {"vars": _SHARED}, "control_plane": {"hosts": {"cp1": own(0)}}, "workers": {"hosts": workers}}


def with_lookup(workers: int) -> dict[str, object]:
    """The cluster's 500 manifests come from one template."""
    manifests = "{{ lookup('ansible.builtin.template', inventory_dir ~ '/objects.j2') | from_yaml_all | list }}"
    return {**inventory(workers + 1), "all": {"vars": {**_SHARED, "portside_manifests": manifests}}}


def cost(playbook: Path, hosts: Path) -> tuple[float, float]:
    """Seconds, and the MiB of the largest process."""
    command: list[str | Path] = [layout.VENV_BIN / "ansible-playbook", "-i", hosts, playbook]
    environment = {**os.environ, "ANSIBLE_COLLECTIONS_PATH": str(layout.PROJECT / "collections")}
    with tempfile.TemporaryFile("w+") as output:
        started = time.monotonic()
        child = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        elapsed = time.monotonic() - started
        if child.returncode:
            output.seek(0)
            raise LabError(f"{playbook.name} failed:\n{output.read()[-2000:]}")
    return elapsed, usage.ru_maxrss / 1024


def measure() -> dict[str, float]:
    validate = layout.PROJECT / "playbooks/validate.yml"
    with tempfile.TemporaryDirectory() as folder:
        empty, small, large = (Path(folder, name) for name in ("empty.yml", "500.yml", "5000.yml"))
        for path, content in ((empty, EMPTY_PLAY), (small, inventory(500)), (large, inventory(5000))):
            path.write_text("---\n" + json.dumps(content, indent=1))
        runs = {"empty_500": (empty, small), "validate_500": (validate, small), "validate_5000": (validate, large)}
        Path(folder, "objects.j2").write_text(_OBJECTS)
        for workers in (15, 150):
            (path := Path(folder, f"lookup-{workers}.yml")).write_text("---\n" + json.dumps(with_lookup(workers)))
            runs[f"lookup_{workers}"] = (validate, path)
        rounds = [{name: cost(*run) for name, run in runs.items()} for _ in range(ROUNDS)]
    seconds = {name: statistics.median(costs[name][0] for costs in rounds) for name in runs}
    return {**seconds, **{f"{name}_mib": max(costs[name][1] for costs in rounds) for name in runs}}


if __name__ == "__main__":
    print(", ".join(f"{name} {figure:.3g}" for name, figure in measure().items()))
