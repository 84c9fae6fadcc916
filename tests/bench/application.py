"""Ten unchanged charts, and the loss of the ingress's address. `python -m tests.bench.application` runs it alone."""

from __future__ import annotations

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.bench.cluster import ROUNDS, THREE, Figures, fresh_lab
from tests.lab import lab
from tests.lab.shell import LabError, run
from tests.support import application, cluster, life, playbooks

CHARTS = 10
_INSIDE = "--in-the-lab"


def measure() -> dict[str, Figures]:
    with fresh_lab(THREE):
        command = lab.as_controller("python", "-m", "tests.bench.application", _INSIDE)
        return dict(json.loads(run(*command, timeout=1800)))


def _in_the_lab() -> dict[str, Figures]:
    """As the controller, which alone reaches the nodes. The application's pods stay on cp1, which stays up."""
    on_workers = "{{ {'edge': 'yes'} if 'workers' in group_names else {} }}"
    settings = {
        "node_labels": on_workers,
        "ingress_node_selector": {"edge": "yes"},
        "node_taints": "{{ ['edge:NoSchedule'] if 'workers' in group_names else [] }}",
        "schedule_on_control_planes": True,
        "ingress_vip": application.VIP,
        "ingress_tcp_services": {5432: "default/hello:80"},
    }

    def rerun(manifests: list[object]) -> float:
        cluster.site(**settings, manifests=manifests).succeeded()
        runs = [cluster.site(**settings, manifests=manifests).succeeded() for _ in range(ROUNDS)]
        if any(count for each in runs for count in each.changed.values()):
            raise LabError(f"A rerun changed something:\n{runs[-1].output}")
        return float(statistics.median(each.seconds for each in runs))

    def longest_gap(stopped: str | None) -> float:
        with life.polling(f"http://{application.VIP}/") as web, life.polling(f"http://{application.VIP}:5432/") as tcp:
            if stopped:
                cluster.labctl("stop", stopped)
            time.sleep(10)
        if stopped:
            cluster.labctl("start", stopped)
            playbooks.eventually(lambda: cluster.assert_ingress_answers(stopped), 180)
            time.sleep(5)  # keepalived's checks must pass too
        return float(max(web.gap, tcp.gap))

    with tempfile.TemporaryDirectory() as folder:
        application.push(Path(folder), "1.0.0")
    without = rerun([application.DEMO])
    releases = [{**application.shop(), "release": f"shop-{number}"} for number in range(CHARTS)]
    charts = {"ours": rerun([application.DEMO, *releases]), "baseline": without}
    gaps = [longest_gap(application.holders(THREE)[0]) for _ in range(ROUNDS)]
    return {"charts_10": charts, "ingress_vip": {"ours": max(gaps), "baseline": longest_gap(None)}}


if __name__ == "__main__":
    print(json.dumps(_in_the_lab() if _INSIDE in sys.argv else measure(), indent=2))
