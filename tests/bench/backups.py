"""The peak memory of backing up and restoring 1 GiB. `python -m tests.bench.backups` runs it alone."""

from __future__ import annotations

import filecmp
import multiprocessing
import os
import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.bench import validation
from tests.lab import layout
from tests.lab.shell import LabError, run

sys.path.insert(0, str(layout.PROJECT / "collections"))

from ansible_collections.portside.k8s.plugins.module_utils._host.lifecycle import backup_file
from tests.support import backup_host

MIB = 1024


def _on_node(host: Path) -> float:
    """Pack, check and unpack the snapshot, as the modules do. Returns this process's MiB."""
    with (host / "snapshot").open("wb") as file:
        for _ in range(MIB):
            file.write(os.urandom(2**20))  # it does not compress, so the archive is as large
    backup_host.write_archive(host / "archive", host / "snapshot")
    backup_file.verify(host / "archive")
    backup_file.unpack(host / "archive", host / "unpacked")
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure() -> dict[str, dict[str, float]]:
    """Seconds and MiB with age, against the seconds without it. `plain_mib` and `node_mib` are the other peaks."""
    os.environ["PATH"] = f"{layout.VENV_BIN}:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory(dir=layout.HOME) as name:
        host, key = Path(name, "host"), Path(name, "key")
        host.mkdir()
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            node_mib = pool.submit(_on_node, host).result()
        inventory = backup_host.make(host)
        run("age-keygen", "-o", key)
        costs = {}
        for kind, recipients in (("plain", ""), ("age", run("age-keygen", "-y", key))):
            path = Path(name, kind)
            plays = {
                "backup": [{"portside.k8s.cluster_backup": {"dest": str(path), "recipients": recipients}}],
                "restore": [
                    {"portside.k8s.backup_info": {"src": str(path), "identity": str(key)}},
                    backup_host.unpack(path, identity=str(key)),
                ],
            }
            for job, tasks in plays.items():
                costs[job, kind] = validation.cost(backup_host.write_play(Path(name, "play.yml"), *tasks), inventory)
            if not filecmp.cmp(host / "archive", host / "received", shallow=False):
                raise LabError(f"The {kind} archive did not come back as it was.")
            for each in (path, host / "received"):
                each.unlink()
    return {
        f"{job}_1gib": {
            **dict(zip(("ours", "mib"), costs[job, "age"], strict=True)),
            **dict(zip(("baseline", "plain_mib"), costs[job, "plain"], strict=True)),
            "node_mib": node_mib,
        }
        for job in ("backup", "restore")
    }


if __name__ == "__main__":
    for measured, figures in measure().items():
        print(f"{measured}:", ", ".join(f"{unit} {figure:.3g}" for unit, figure in figures.items()))
