"""Services on the lab's node ports, and requests to them from the controller."""

import json
import subprocess
from functools import partial

import pytest

from tests.support.cluster import NODES, curl, kubectl
from tests.support.playbooks import eventually


def service(name, node_port=None, port_name="http", **spec):
    port = {"name": port_name, "port": 80, "targetPort": 8080, **({"nodePort": node_port} if node_port else {})}
    body = {"type": "NodePort", "selector": {"app": "hello"}, "ports": [port], **spec}
    return {"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": body}


def create(item):
    return json.loads(kubectl("create", "-f", "-", "-o", "json", stdin=json.dumps(item)))


def assert_cannot_get(*numbers):
    for number in numbers:
        with pytest.raises(AssertionError, match="already allocated"):
            create(service("refused", number))


def assert_answers(port, *hosts, scheme="http", seconds=60):
    for address in (NODES.get(host, host) for host in hosts):
        assert eventually(partial(curl, f"{scheme}://{address}:{port}/"), seconds).startswith("Hello from")


def is_silent(host, port):
    asking = ["curl", "-s", "--max-time", "2", f"http://{NODES[host]}:{port}/"]
    return subprocess.run(asking, capture_output=True).returncode in (7, 28)
