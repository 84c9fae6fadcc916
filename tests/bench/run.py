"""`make bench`: measure the figures of docs/performance.md."""

from __future__ import annotations

import json
import statistics
import sys
import timeit

from tests.bench import application, backups, cluster, many_nodes, port_list, validation
from tests.lab import layout
from tests.lab.shell import LabError, write

sys.path.insert(0, str(layout.PROJECT / "collections"))

from ansible_collections.portside.k8s.plugins.module_utils._model.proxy import no_proxy

RESULTS = layout.PROJECT / ".bench/results.json"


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
    # These come first, while our own process is small: on Linux, a child inherits its parent's peak of memory.
    costs, archives = validation.measure(), backups.measure()
    results = {**many_nodes.measure(), **cluster.measure(), **application.measure(), **archives}
    measured = {"no_proxy": (seconds_to_normalise(5000), seconds_to_normalise(500))}
    figures = port_list.measure()
    measured["port_list_start"] = (figures["start_with"], figures["start_without"])
    measured["validate_500"] = (costs["validate_500"], costs["empty_500"])
    measured["validate_5000"] = (costs["validate_5000"], costs["validate_500"])
    measured["validate_lookup"] = (costs["lookup_150"], costs["lookup_15"])
    results.update({name: {"ours": ours, "baseline": baseline} for name, (ours, baseline) in measured.items()})
    for name in ("validate_500", "validate_5000"):
        results[name]["mib"] = costs[f"{name}_mib"]
    write(RESULTS, json.dumps(results, indent=2) + "\n")
    for name, found in results.items():
        ours, baseline = found["ours"], found["baseline"]
        counts = "".join(
            f", {found[key]:.0f} {key}" for key in ("tasks", "mib", "plain_mib", "node_mib") if key in found
        )
        unit = "bytes" if "bytes" in name else "s"
        print(f"{name}: {ours:.3g} {unit} against {baseline:.3g} {unit}, {ours / baseline:.2f} times{counts}")
    print("port_list:", ", ".join(f"{name} {figure:.3g}" for name, figure in figures.items()))


if __name__ == "__main__":
    try:
        main()
    except LabError as error:
        sys.exit(str(error))
