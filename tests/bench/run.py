"""`make bench`: site.yml against the same cluster built by hand, each on a fresh lab, as the median of three."""

from __future__ import annotations

import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

from tests.lab import images, lab, layout, pki
from tests.lab.shell import LabError, run, say, write

sys.path.insert(0, str(layout.PROJECT / "collections"))

from ansible_collections.portside.k8s.plugins.module_utils._model import traefik

NODES = ("cp1", "w1", "w2")
ROUNDS = 3
RESULTS = layout.PROJECT / ".bench/results.json"


def site() -> list[str]:
    return ["ansible-playbook", "-i", str(layout.INVENTORY), str(layout.PROJECT / "site.yml")]


def by_hand() -> list[str]:
    objects = RESULTS.with_name("traefik.json")
    write(objects, "\n".join(map(json.dumps, traefik.objects(traefik.image(layout.TRAEFIK), 80, 443))))
    script = Path(__file__).with_name("by-hand")
    return [
        str(script),
        str(pki.SSH_KEY),
        layout.KUBERNETES,
        images.etcd_tag(),
        str(objects),
        *map(layout.address, NODES),
    ]


def seconds_on_a_fresh_lab(command: Callable[[], list[str]]) -> float:
    lab.down()
    try:
        lab.up(NODES)
        words = lab.as_controller(*command())
        started = time.monotonic()
        run(*words, timeout=600)
        elapsed = time.monotonic() - started
    finally:
        lab.down()
    say(f"{command.__name__}: {elapsed:.1f} s")
    return elapsed


def main() -> None:
    rounds = [(seconds_on_a_fresh_lab(site), seconds_on_a_fresh_lab(by_hand)) for _ in range(ROUNDS)]
    ours, baseline = (round(statistics.median(side), 1) for side in zip(*rounds, strict=True))
    write(RESULTS, json.dumps({"build": {"ours": ours, "baseline": baseline}}, indent=2) + "\n")
    print(f"build: {ours} s against {baseline} s by hand, {ours / baseline:.2f} times")


if __name__ == "__main__":
    try:
        main()
    except LabError as error:
        sys.exit(str(error))
