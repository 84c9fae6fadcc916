"""site.yml against the same work done by hand. `python -m tests.bench.cluster [ROUNDS]` runs it alone."""

from __future__ import annotations

import json
import re
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from tests.lab import images, lab, layout, memory, pki
from tests.lab.shell import LabError, run, say, write

sys.path.insert(0, str(layout.PROJECT / "collections"))

from ansible_collections.portside.k8s.plugins.module_utils._addons.traefik import manifest as traefik

THREE = ("cp1", "w1", "w2")
SIX = (*THREE, "w3", "w4", "w5")
ROUNDS = 3
FLAG, VALUE, OTHER_VALUE = "event-ttl", "2h", "3h"
# Our API server has this flag, and kubeadm's lacks it. Without it, the old server waits for its watches to end.
GRACE = "--shutdown-watch-termination-grace-period=2s"
# After two restarts in a row, the server's clients pause before they watch it again.
SETTLING_SECONDS = 45
PING = [{"hosts": "all", "gather_facts": False, "tasks": [{"ansible.builtin.ping": None}]}]
# In check mode, this module starts in the same way, and tries nothing.
_VERIFY = {"portside.k8s.cluster_verify": {"http_port": 80, "https_port": 443, "write_probes": True}}
JUDGE = [{"hosts": "control_plane", "gather_facts": False, "become": True, "tasks": [_VERIFY]}]
Figures = dict[str, float]


@contextmanager
def fresh_lab(nodes: Sequence[str]) -> Iterator[None]:
    lab.down()
    try:
        lab.up(nodes)
        run("sync", timeout=300)  # or the disk would still be writing the last lab
        yield
    finally:
        lab.down()


def _timed(*command: str) -> tuple[float, str]:
    words = lab.as_controller(*command)
    started = time.monotonic()
    output = run(*words, timeout=1800)
    return time.monotonic() - started, output


def play(folder: Path, *arguments: str) -> tuple[float, str]:
    """As a user of the installed collection runs it: from another folder, with Ansible's and Python's defaults."""
    unset = ("--unset=ANSIBLE_CONFIG", "--unset=PYTHONDONTWRITEBYTECODE")
    elsewhere = ("env", *unset, f"--chdir={folder}", "ANSIBLE_NOCOLOR=1")
    return _timed(*elsewhere, "ansible-playbook", "-i", str(layout.INVENTORY), *arguments)


def _tasks(output: str) -> int:
    """Skipped ones too."""
    return len(re.findall(r"(?m)^TASK ", output))


def _ours(folder: Path) -> Figures:
    write(folder / "ping.yml", json.dumps(PING))
    write(folder / "judge.yml", json.dumps(JUDGE))
    with fresh_lab(THREE):
        with memory.watching_modules() as peak:
            build, built = play(folder, "portside.k8s.site")
        rerun, again = play(folder, "portside.k8s.site")
        if re.search(r"changed=[1-9]", again):
            raise LabError(f"The second run changed something:\n{again}")
        judged, _ = play(folder, "judge.yml")
        unjudged, _ = play(folder, "judge.yml", "--check")
        ping, _ = play(folder, "ping.yml")
        flag, _ = play(folder, "portside.k8s.site", "-e", json.dumps({"portside_apiserver_args": {FLAG: VALUE}}))
        run(layout.PROJECT / "tests/lab/labctl", "on", "cp1", "pgrep", "-f", f"^kube-apiserver .*--{FLAG}={VALUE}")
    counts = {"build_tasks": _tasks(built), "rerun_tasks": _tasks(again), "module_mib": peak.mib}
    return {
        "build": build,
        "rerun": rerun,
        "ping": ping,
        "flag": flag,
        "judged": judged,
        "unjudged": unjudged,
        **counts,
    }


def _by_hand(folder: Path) -> Figures:
    objects, here = folder / "traefik.json", Path(__file__).parent
    write(objects, "\n".join(map(json.dumps, traefik.objects(traefik.Settings(traefik.image(layout.TRAEFIK))))))
    key, addresses = str(pki.SSH_KEY), list(map(layout.address, THREE))
    with fresh_lab(THREE):
        build, _ = _timed(str(here / "by-hand"), key, layout.KUBERNETES, images.etcd_tag(), str(objects), *addresses)
        edit = partial(_timed, str(here / "flag-by-hand"), key, addresses[0])
        stock, _ = edit(f"--{FLAG}={VALUE}")
        edit(GRACE)
        time.sleep(SETTLING_SECONDS)
        tuned, _ = edit(f"--{FLAG}={OTHER_VALUE}")
    return {"build_by_hand": build, "flag_by_hand": stock, "flag_by_hand_tuned": tuned}


def _six(folder: Path) -> Figures:
    with fresh_lab(SIX):
        return {"build_6": play(folder, "portside.k8s.site")[0]}


def measure(rounds: int = ROUNDS) -> dict[str, Figures]:
    """The sides take turns, so that a machine whose speed drifts favours neither."""
    samples = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for side in (_ours, _by_hand, _six) * rounds:
            figures = side(Path(folder))
            say(", ".join(f"{name} {figure:.1f}" for name, figure in figures.items()))
            for name, figure in figures.items():
                samples[name].append(figure)

    def pair(ours: str, baseline: str) -> Figures:
        return {"ours": statistics.median(samples[ours]), "baseline": statistics.median(samples[baseline])}

    return {
        "build": {
            **pair("build", "build_by_hand"),
            "tasks": max(samples["build_tasks"]),
            "mib": max(samples["module_mib"]),
        },
        "rerun": {**pair("rerun", "ping"), "tasks": max(samples["rerun_tasks"])},
        "health": pair("judged", "unjudged"),
        "flag_change": pair("flag", "flag_by_hand"),
        "flag_change_tuned": pair("flag", "flag_by_hand_tuned"),
        "build_6": pair("build_6", "build"),
    }


if __name__ == "__main__":
    print(json.dumps(measure(*map(int, sys.argv[1:])), indent=2))
