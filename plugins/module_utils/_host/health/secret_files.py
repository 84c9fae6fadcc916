"""The secrets that this node holds, so that they can be masked wherever a log repeats them."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..._model.base import masking
from ..._model.base.errors import PortsideError
from ..._model.control_plane import encryption
from ..._model.node import containerd_config
from ..._model.proxy import mirrors, proxy_files
from ..kubeadm import claims
from ..system import files, state

_LARGEST = 2**20


def values() -> set[str]:
    found: set[str] = set()
    for path in state.FOLDER.glob("*.json"):
        with suppress(ValueError):
            found.update(masking.secrets_in(json.loads(_text(path))))
    found.update(masking.secrets_in([_text(Path(path)) for path in (proxy_files.ENVIRONMENT_FILE, "/etc/environment")]))
    for path in _with_secrets():
        found.update(masking.secrets_in_file(_text(path)))
    return found


def _with_secrets() -> Iterator[Path]:
    yield from map(Path, (containerd_config.CONFIGURATION, encryption.FILE))
    yield from Path(mirrors.HOSTS_FOLDER).glob("*/hosts.toml")
    with suppress(PortsideError):  # a damaged record may be what the bundle is for
        yield from map(Path, claims.load(claims.FILES_PART))


def _text(path: Path) -> str:
    return (files.read(path) or "") if path.is_file() and path.stat().st_size <= _LARGEST else ""
