"""Twenty workers, and six nodes' bytes through the proxy. `python -m tests.bench.many_nodes` runs it alone."""

from __future__ import annotations

import json
import re
import statistics
import tempfile
import time
from pathlib import Path

from tests.bench.cluster import PING, ROUNDS, SIX, Figures, fresh_lab, play
from tests.lab import gateway, layout
from tests.lab.shell import LabError, say, write
from tests.support.offline import CONNECTED

TWENTY = ("cp1", *(f"w{number}" for number in range(1, 21)))
FORKS = "--forks=20"
SITE = "portside.k8s.site"
# squid logs a tunnel when it closes, and the lab's sites close an idle one after 2 s.
_IDLE_SECONDS = 5


def _settings(**given: object) -> tuple[str, str]:
    return "-e", json.dumps({f"portside_{name}": value for name, value in given.items()})


def _twenty_workers(folder: Path) -> dict[str, Figures]:
    write(folder / "ping.yml", json.dumps(PING))
    with fresh_lab(TWENTY):
        play(folder, SITE, FORKS)
        reruns, pings = [], []
        for _ in range(ROUNDS):
            seconds, output = play(folder, SITE, FORKS)
            if re.search(r"changed=[1-9]", output):
                raise LabError(f"A rerun changed something:\n{output}")
            reruns.append(seconds)
            pings.append(play(folder, "ping.yml", FORKS)[0])
        of_lab = json.loads(layout.INVENTORY.read_text())["all"]["vars"]["portside_kubelet_config"]
        in_batches, _ = play(folder, SITE, FORKS, *_settings(kubelet_config={**of_lab, "maxPods": 100}))
        singly, _ = play(folder, SITE, FORKS, *_settings(kubelet_config={**of_lab, "maxPods": 90}, serial=1))
    say(f"reruns {reruns}, pings {pings}, in batches {in_batches:.1f}, one at a time {singly:.1f}")
    return {
        "rerun_20": {"ours": statistics.median(reruns), "baseline": statistics.median(pings)},
        "kubelet_change_20": {"ours": in_batches, "baseline": singly},
    }


def _bytes_through_proxy() -> int:
    """Since the lab came up, without the distribution's packages."""
    time.sleep(_IDLE_SECONDS)
    rows = [line.split() for line in gateway.access_log().splitlines()]
    return sum(int(row[4]) for row in rows if layout.PACKAGE_MIRROR not in row[6])


def _six_from_a_bundle(folder: Path) -> Figures:
    bundle = _settings(offline_bundle=str(folder / "bundle.tar"))
    with fresh_lab(SIX):
        play(folder, "portside.k8s.offline_bundle", *bundle, *_settings(**CONNECTED))
        play(folder, SITE, *bundle)
        ours = _bytes_through_proxy()
    with fresh_lab(["cp1"]):
        play(folder, SITE)
        return {"ours": ours, "baseline": _bytes_through_proxy()}


def measure() -> dict[str, Figures]:
    with tempfile.TemporaryDirectory() as folder:
        return {**_twenty_workers(Path(folder)), "proxy_bytes_6": _six_from_a_bundle(Path(folder))}


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
