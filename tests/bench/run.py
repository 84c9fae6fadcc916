"""`make bench`: site.yml against the same cluster built by hand, large inventories, a long no_proxy and a port list."""

from __future__ import annotations

import json
import statistics
import sys
import time
import timeit
from collections.abc import Callable
from pathlib import Path

from tests.bench import port_list, validation
from tests.lab import images, lab, layout, pki
from tests.lab.shell import LabError, run, say, write

sys.path.insert(0, str(layout.PROJECT / "collections"))

from ansible_collections.portside.k8s.plugins.module_utils._model import no_proxy, traefik

NODES = ("cp1", "w1", "w2")
ROUNDS = 3
RESULTS = layout.PROJECT / ".bench/results.json"


def site() -> list[str]:
    return ["ansible-playbook", "-i", str(layout.INVENTORY), str(layout.PROJECT / "site.yml")]


def by_hand() -> list[str]:
    objects = RESULTS.with_name("traefik.json")
    write(objects, "\n".join(map(json.dumps, traefik.objects(traefik.Settings(traefik.image(layout.TRAEFIK))))))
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


def build() -> tuple[float, float]:
    rounds = [(seconds_on_a_fresh_lab(site), seconds_on_a_fresh_lab(by_hand)) for _ in range(ROUNDS)]
    ours, baseline = (statistics.median(side) for side in zip(*rounds, strict=True))
    return ours, baseline


def seconds_to_normalise(count: int) -> float:
    """Names, domains, ports, addresses, CIDRs and ranges in equal parts."""
    forms = (
        "h{}-{}.example.com",
        ".d{}-{}.example",
        "p{}-{}.example:5000",
        "fd00::{}:{}",
        "10.{}.{}.0/24",
        "11.{}.{}.4-7",
    )
    entries = [forms[number % len(forms)].format(*divmod(number, 256)) for number in range(count)]
    return statistics.median(timeit.repeat(lambda: no_proxy.normalise(entries), number=1, repeat=21))


def main() -> None:
    measured = {"no_proxy": (seconds_to_normalise(5000), seconds_to_normalise(500)), "build": build()}
    figures = port_list.measure()
    measured["port_list_start"] = (figures["start_with"], figures["start_without"])
    costs = validation.measure()
    measured["validate_500"] = (costs["validate_500"], costs["empty_500"])
    measured["validate_5000"] = (costs["validate_5000"], costs["validate_500"])
    results = {name: {"ours": ours, "baseline": baseline} for name, (ours, baseline) in measured.items()}
    for name in ("validate_500", "validate_5000"):
        results[name]["mib"] = costs[f"{name}_mib"]
    write(RESULTS, json.dumps(results, indent=2) + "\n")
    for name, (ours, baseline) in measured.items():
        print(f"{name}: {ours:.3g} s against {baseline:.3g} s, {ours / baseline:.2f} times")
    print(f"validate_500: {costs['validate_500_mib']:.0f} MiB")
    print("port_list:", ", ".join(f"{name} {figure:.3g}" for name, figure in figures.items()))


if __name__ == "__main__":
    try:
        main()
    except LabError as error:
        sys.exit(str(error))
