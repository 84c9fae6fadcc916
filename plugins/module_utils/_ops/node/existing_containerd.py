"""A containerd that the host already has: its configuration is corrected, and otherwise stays the user's."""

from __future__ import annotations

import re
from contextlib import suppress

from ..._host.system import files, state, systemd
from ..._model.base import toml, units
from ..._model.base.errors import PortsideError, about, refuse
from ..._model.base.values import Json
from ..._model.node import containerd_adoption, containerd_config
from ..._model.node.containerd_config import CONFIGURATION
from ..._model.releases import versions
from ..plan import Plan
from . import containerd

# The first with version 1 of CRI, the only one that the kubelet speaks.
_OLDEST = (1, 6)


def converge(result: Plan, pause_image: str, is_pause_chosen: bool, extra: Json, has_mirrors: bool) -> None:
    version = containerd.installed_version()
    with about('containerd is "existing"'):
        _check_service(version)
        with about(CONFIGURATION):
            wanted = containerd_adoption.adopted(
                users_configuration(), version, pause_image, is_pause_chosen, extra, has_mirrors
            )
        dumped = toml.read(containerd.dump(containerd_config.render(wanted), f"{CONFIGURATION} with containerd_config"))
        refuse(containerd_adoption.problems(wanted, dumped, has_mirrors))
    uses_systemd = containerd_adoption.uses_systemd(containerd_adoption.runtime_section(dumped))
    containerd.run_with(result, containerd.Wanted(version, wanted, extra, uses_systemd=uses_systemd))


def has_own_mirrors() -> bool:
    with suppress(PortsideError):  # node_prepare reports a file that cannot be read
        return containerd_adoption.has_own_mirrors(users_configuration())
    return False


def users_configuration() -> Json:
    """The user's own file, or its backup once ours has replaced it.

    Starting from that, a key that leaves containerd_config leaves the node too.
    """
    text = files.read(CONFIGURATION)
    return toml.read(
        (files.read(state.backup_of(CONFIGURATION)) if text is None or units.is_ours(text) else text) or ""
    )


def _check_service(version: str) -> None:
    if versions.numbers(version) < _OLDEST:
        raise PortsideError(f"the host has containerd {version}, and the kubelet needs 1.6 or later. Upgrade it.")
    if (found := systemd.show(containerd.UNIT, "LoadState")) != "loaded":
        raise PortsideError(f"{containerd.UNIT} is {found}. Install or unmask that unit.")
    named = re.search(r" (?:--?config|-c)[ =](\S+)", systemd.show(containerd.UNIT, "ExecStart"))
    if named and named[1] != CONFIGURATION:
        raise PortsideError(f"{containerd.UNIT} reads {named[1]}. Move it to {CONFIGURATION}, and drop the flag.")
