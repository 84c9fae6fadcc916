"""Check an offline bundle against the inventory, before a run takes anything from it."""

from __future__ import annotations

import os
from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO

from ...module_utils._model import offline
from ...module_utils._model.base import values
from ...module_utils._model.base.errors import PREFIX, PortsideError, as_variables, command
from ...module_utils._model.base.values import Json
from ...module_utils._model.health.facts import Facts
from ...module_utils._model.releases import versions
from ..cluster.desired_state import Offline
from ..inventory import local_files
from ..inventory.inventory import Inventory
from ..inventory.problems import Problems
from ..runner import output
from . import needs
from .bundle_file import Bundle
from .items import Item, Supply, name_of

SETTING = f"{PREFIX}offline_bundle"
_PULLING_PLUGIN = "AlwaysPullImages"


class FromBundle(Supply):
    def __init__(self, path: Path) -> None:
        self.bundle = Bundle(path)

    def can_have(self, item: Item) -> bool:
        return name_of(item) in self.bundle.index["files"]

    def digest(self, item: Item) -> str:
        if not self.can_have(item):
            raise offline.lacks(name_of(item))
        return self.bundle.index["files"][name_of(item)]

    def open(self, digest: str) -> AbstractContextManager[IO[bytes]]:
        return self.bundle.open(digest)


def path_of(written: str, variables: Json) -> Path:
    """The file where the other files of the controller are looked for. A new one goes into the current folder."""
    try:
        return Path(local_files.locate(written, variables))
    except PortsideError:
        return local_files.expanded(written).absolute()


def absence(path: Path) -> str | None:
    """Why there is no file to read, if there is none."""
    if os.path.isfile(path):
        return None
    if os.path.isdir(path):
        return f"{SETTING}: {path} is a folder. Name the file."
    return f"{SETTING}: there is no file {path}. Correct its path, or write it with {command('offline_bundle')}."


@as_variables()
def check(inventory: Inventory, path: Path, facts: Facts, problems: Problems) -> Offline | None:
    """What the nodes get from the bundle. Damage, and all that it lacks, go into `problems`.

    A host without facts may be of any of the bundle's architectures.
    """
    if why := absence(path):
        problems.add(why)
        return None
    supply = None
    with problems.catching(f"{SETTING}: "):
        supply = _verified(path)
    if supply is None:
        return None
    _check_programs(inventory, supply, facts, problems)
    needs.check_pinned_manifests(inventory, supply, problems)
    wanted, there = needs.find_images(inventory, supply, problems), supply.bundle.index["images"]
    on_workers = wanted.of_every_node | wanted.of_workloads
    for name in sorted((on_workers | wanted.of_control_planes) - there.keys()):
        problems.add(f"{SETTING}: {offline.lacks(f'the image {name}')}")
    problems.extend(wanted.always_pulled)
    plugins = ",".join(inventory.cluster["apiserver_args"].get("enable-admission-plugins", []))
    if _PULLING_PLUGIN in plugins and not any(own["registry_mirrors"] for own in inventory.hosts.values()):
        problems.add(f"{PREFIX}apiserver_args: with {_PULLING_PLUGIN}, no pod starts from the bundle. Remove it.")
    return {
        "path": str(path),
        "worker_images": sorted(on_workers),
        "control_plane_images": sorted(on_workers | wanted.of_control_planes),
    }


def _verified(path: Path) -> FromBundle:
    """A run reads the whole file once, however many plans it makes."""
    supply, found = FromBundle(path), path.stat()
    mark = output.RUN_FOLDER / f"verified-{values.digest(f'{path} {found.st_size} {found.st_ctime_ns}')}"
    if not mark.exists():
        supply.bundle.verify()
        mark.touch()
    return supply


def _check_programs(inventory: Inventory, supply: FromBundle, facts: Facts, problems: Problems) -> None:
    architectures = supply.bundle.index["architectures"]
    possible = [machine for machine, name in versions.ARCHITECTURES.items() if name in architectures]
    for host, own in inventory.hosts.items():
        machines, glibc = possible, ""
        if host in facts:
            machines, glibc = [facts[host]["machine"]["architecture"]], facts[host]["machine"]["glibc"]
        if machines[0] not in possible:
            theirs = versions.ARCHITECTURES.get(machines[0], machines[0])
            problems.add(
                f"{SETTING}: this host is {theirs}, and the bundle is for {', '.join(architectures)}. "
                f"Add that to {PREFIX}architectures. {offline.REMEDY}",
                host,
            )
            continue
        digests: dict[str, set[str]] = {}
        for machine in machines:
            for download in needs.programs(inventory.cluster, own, host in inventory.control_planes, machine, glibc):
                if supply.can_have(download):
                    digests.setdefault(download.component, set()).add(supply.digest(download))
                elif download in needs.programs(inventory.cluster, own, True, machine):
                    problems.add(f"{SETTING}: {offline.lacks(download.url)}")
                else:
                    problems.add(
                        f"{SETTING}: the bundle's containerd does not run with this host's glibc {glibc}. "
                        f"Set {PREFIX}containerd to package or existing.",
                        host,
                    )
        for name, pin in own["checksums"].items():
            if pin not in digests.get(name, {pin}):
                problems.add(f"{PREFIX}checksums.{name} is {pin}, and the bundle has another. {offline.REMEDY}", host)
