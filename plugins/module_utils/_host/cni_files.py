"""The CNI configuration on this node."""

from __future__ import annotations

from pathlib import Path

from .._model import bridge, calico, flannel
from .._model.units import CNI_FOLDER
from . import files

NAMES = {
    "bridge": bridge.CONFIGURATION_FILE,
    "flannel": flannel.CONFIGURATION_FILE,
    "calico": calico.CONFIGURATION_FILE,
}


def paths() -> list[Path]:
    """containerd uses the first."""
    return sorted(path for path in Path(CNI_FOLDER).glob("*") if path.suffix in (".conf", ".conflist", ".json"))


def known() -> str | None:
    return next((cni for cni, name in NAMES.items() if Path(CNI_FOLDER, name).exists()), None)


def without_port_mapping() -> Path | None:
    return next((path for path in paths()[:1] if "portMappings" not in (files.read(path) or "")), None)
