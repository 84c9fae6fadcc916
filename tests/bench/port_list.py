"""What the longest usual port list costs, on etcd and kube-apiserver as plain processes that write to disk."""

from __future__ import annotations

import json
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.lab import layout, pki
from tests.support import servers

sys.path.insert(0, str(layout.PROJECT / "collections"))

from ansible_collections.portside.k8s.plugins.module_utils._host.kube.kubectl import Kubectl
from ansible_collections.portside.k8s.plugins.module_utils._model.ports import ports
from ansible_collections.portside.k8s.plugins.module_utils._ops.plan import Plan
from ansible_collections.portside.k8s.plugins.module_utils._ops.ports import node_ports

LIST = "80,443,30000-32767"


def measure() -> dict[str, float]:
    figures: dict[str, float] = {}
    with tempfile.TemporaryDirectory(dir=layout.HOME) as name:
        folder = Path(name)
        pki.make_ca(folder / "ca.crt")

        @contextmanager
        def server(figure: str, allowed: str) -> Iterator[Kubectl]:
            flag, started = f"--service-node-port-range={ports.enclosing(allowed)}", time.monotonic()
            with servers.api_server(folder, folder / "ca.crt", flag, fsync=True) as kubeconfig:
                figures[figure] = time.monotonic() - started
                yield Kubectl(str(kubeconfig))

        def converge(figure: str, kubectl: Kubectl, allowed: str) -> None:
            plan, started = Plan(), time.monotonic()
            node_ports.converge(plan, kubectl, {"range": allowed, "reserved": "", "cluster": ""}, ports.enclosing(LIST))
            plan.execute()
            figures[figure] = time.monotonic() - started

        with server("first_start", LIST):
            pass
        with server("start_without", LIST) as kubectl:
            converge("hold", kubectl, LIST)
            converge("unchanged", kubectl, LIST)
            figures["etcd_mib"] = (folder / "etcd/member/snap/db").stat().st_size / 2**20
            figures["services_mib"] = len(json.dumps(kubectl.services(), separators=(",", ":"))) / 2**20
        with server("start_with", LIST) as kubectl:
            converge("add_one_port", kubectl, f"8080,{LIST}")
            converge("remove", kubectl, ports.DEFAULT_RANGE)
        with server("start_after", ports.DEFAULT_RANGE):
            pass
    return figures


if __name__ == "__main__":
    os.environ["PATH"] = f"{layout.VENV_BIN}:{os.environ['PATH']}"
    print(json.dumps(measure(), indent=2))
