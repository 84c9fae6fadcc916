"""containerd's mirrors. It reads their files at each pull, so nothing restarts."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from ..._host.system import files
from ..._model.base import units
from ..._model.proxy import mirrors
from ..plan import Plan

FOLDER = Path(mirrors.HOSTS_FOLDER)


def converge(result: Plan, wanted: Mapping[str, list[str]]) -> None:
    texts = {FOLDER / registry / "hosts.toml": mirrors.hosts_file(listed) for registry, listed in wanted.items()}
    for path, text in texts.items():
        result.take_over(path)
        result.file(path, text, 0o600)
    for path in sorted(set(files.matching(FOLDER, "*/hosts.toml")) - set(texts)):
        if result.give_back(path):
            result.then(partial(files.prune, path.parent))
            result.then(partial(files.prune, FOLDER))


def stored() -> dict[str, list[str]]:
    """The mirrors that we have given containerd. A user who may not read them has none."""
    with suppress(PermissionError):
        texts = {path.parent.name: files.read(path) or "" for path in files.matching(FOLDER, "*/hosts.toml")}
        return {registry: mirrors.in_hosts_file(text) for registry, text in texts.items() if units.is_ours(text)}
    return {}


def is_configured(registry: str) -> bool:
    return any(files.holds_something(FOLDER / name) for name in (registry, mirrors.ANY_REGISTRY))


def is_foreign(registry: str) -> bool:
    """Whether somebody else has told containerd where this registry's images are."""
    folders = [FOLDER / name for name in (registry, mirrors.ANY_REGISTRY) if files.holds_something(FOLDER / name)]
    return any(not units.is_ours(files.read(folder / "hosts.toml")) for folder in folders)
