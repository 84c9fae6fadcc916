"""Packages, on the RHEL family."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from ..._model.base.errors import PortsideError
from ..._model.proxy import dnf_files
from ..._model.proxy.proxy import ProxySettings
from ..system import commands, files, timeouts
from . import request

CONFIGURATION = Path("/etc/dnf/dnf.conf")
REPOSITORIES = Path("/etc/yum.repos.d")
# One dead repository need not stop us, as the packages may be in another. Retries would repeat a wrong password.
_OPTIONS = ("install_weak_deps=False", "*.skip_if_unavailable=True", "retries=1")
# By the start of a package's name.
_ADVICE = {
    "containerd": 'Only EPEL and Docker\'s repository have containerd. Add one, or choose "upstream".',
    "kernel-modules-extra": "If no repository has the modules of the running kernel, update the kernel, and reboot.",
}


def is_present() -> bool:
    return CONFIGURATION.exists()


def configuration_files() -> list[Path]:
    found = [CONFIGURATION, *sorted(REPOSITORIES.glob("*.repo"))] if is_present() else []
    return [path.resolve() for path in found if path.is_file()]


def subscribed() -> str:
    """The text of the repositories that subscription-manager keeps."""
    return dnf_files.without_proxy(dnf_files.File(files.read(REPOSITORIES / dnf_files.SUBSCRIBED) or "", 0)).text


def missing(packages: Sequence[str]) -> list[str]:
    """The packages that nothing installed provides. curl-minimal serves as curl, and iptables-nft as iptables."""
    return [name for name in packages if not commands.run("rpm", "--query", "--whatprovides", name, check=False).ok]


def install(packages: Sequence[str], settings: ProxySettings) -> None:
    with files.scratch() as folder:
        ours = (*_OPTIONS, f"timeout={timeouts.scaled(request.ANSWER_SECONDS)}")
        options = [*_for_one_call(Path(folder), settings), *(f"--setopt={option}" for option in ours)]
        done = commands.run("dnf", "--assumeyes", *options, "install", *packages, check=False, timeout=1800)
    if done.ok:
        return
    if re.search(r"(?i)(code|response):? 407\b", done.stdout + done.stderr):
        raise PortsideError(f"dnf: the proxy rejects proxy_username and proxy_password.\n{done.tail(3)}")
    proxy = settings.proxy("https") or settings.proxy("http")
    route = f"through the proxy {proxy.public_url}" if proxy else "with no proxy"
    advice = [text for start, text in _ADVICE.items() if any(name.startswith(start) for name in packages)]
    raise PortsideError(f"dnf could not install {', '.join(packages)} {route}:\n{done.tail(8)}", *advice)


def _for_one_call(folder: Path, settings: ProxySettings) -> list[str]:
    """Options that point dnf at copies of its files, where the stored ones have another proxy.

    That keeps the password off the command line.
    """
    differs = False
    for path in [CONFIGURATION, *REPOSITORIES.glob("*.repo")]:
        file = dnf_files.File(files.read(path) or "", 0o600)
        wanted = dnf_files.with_proxy(file, settings, subscribed())
        differs |= wanted.text != file.text
        files.write(folder / path.name, wanted.text, 0o600)
    return [f"--config={folder / CONFIGURATION.name}", f"--setopt=reposdir={folder}"] if differs else []
