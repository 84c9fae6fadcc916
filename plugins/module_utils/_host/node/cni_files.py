"""The CNI configuration on this node."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from ..._addons import registry
from ..._model.base.units import CNI_FOLDER
from ..system import files

STATE_FOLDER = Path("/var/lib/cni")
_USUAL_NETWORKS = (*(each.name for each in registry.POD_NETWORKS.values()), "cni-loopback")
CONFIGURATIONS = {name: Path(CNI_FOLDER, each.configuration_file) for name, each in registry.POD_NETWORKS.items()}


def paths() -> list[Path]:
    """The CNI configuration files, in order. containerd uses the first."""
    return sorted(path for path in Path(CNI_FOLDER).glob("*") if path.suffix in (".conf", ".conflist", ".json"))


def known() -> str | None:
    """The name of the add-on whose configuration is on this node."""
    return next((name for name, path in CONFIGURATIONS.items() if path.exists()), None)


def without_port_mapping() -> Path | None:
    """The configuration file in use, if it does not map host ports."""
    return next((path for path in paths()[:1] if "portMappings" not in (files.read(path) or "")), None)


def network_names() -> list[str]:
    """The names that the cluster's pod network may have: that in its configuration, and the usual ones."""
    configured = "".join(files.read(path) or "" for path in paths()[:1])
    return sorted({*re.findall(r'"name"\s*:\s*"([\w.-]+)"', configured)[:1], *_USUAL_NETWORKS})


def forget_networks(names: Iterable[str]) -> None:
    """Remove the addresses that the plugins have dealt in these. Podman and nerdctl keep theirs in the same folder."""
    for name in names:
        for path in (STATE_FOLDER / "networks" / name, *STATE_FOLDER.glob(f"results/{name}-*")):
            files.remove(path)
    for folder in (STATE_FOLDER / "networks", STATE_FOLDER / "results", STATE_FOLDER):
        files.prune(folder)
