"""dnf's configuration files."""

from __future__ import annotations

from pathlib import Path

CONFIGURATION = Path("/etc/dnf/dnf.conf")
REPOSITORIES = Path("/etc/yum.repos.d")


def is_present() -> bool:
    return CONFIGURATION.exists()


def configuration_files() -> list[Path]:
    found = [CONFIGURATION, *sorted(REPOSITORIES.glob("*.repo"))] if is_present() else []
    return [path.resolve() for path in found if path.is_file()]
