"""Packages, on Debian and Ubuntu."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ..._model.base.errors import PortsideError
from ..._model.proxy import proxy_files
from ..._model.proxy.proxy import ProxySettings
from ..system import commands, files, timeouts
from . import request

PROXY_FILE = "/etc/apt/apt.conf.d/99portside-proxy"
# The daily jobs of a fresh host may hold apt's locks for this long.
_LOCK_SECONDS = 900
# apt's own retries would repeat a wrong password. It resumes a file that broke off.
_TRIES, _BROKEN_OFF = 4, re.compile(r"Error reading from server|Connection failed|Connection reset|Undetermined Error")


def is_present() -> bool:
    return commands.find("apt-get") is not None


def release_urls() -> list[str]:
    """The first file that apt asks each of its http and https sources for, also through a list of mirrors."""
    found = []
    for url in re.findall(
        r"(?m)^'(\S+/InRelease)'", commands.run("apt-get", "update", "--print-uris", check=False).stdout
    ):
        if listed := re.fullmatch(r"mirror\+file:(\S+?)(/dists/.*|/(?:\./)?InRelease)", url):
            lines = re.findall(r"(?m)^https?://\S+", files.read(listed[1]) or "")
            found += [line.removesuffix("/") + listed[2] for line in lines]
        elif re.match(r"(mirror\+)?https?://", url):
            found.append(url.removeprefix("mirror+"))
    return list(dict.fromkeys(found))


def proxy_configuration(settings: ProxySettings) -> str:
    return proxy_files.apt_configuration(settings, release_urls())


def own_http_proxy() -> str:
    """The proxy that apt's configuration has for http://, or ""."""
    listed = commands.run("apt-config", "dump", "--format=%v%n", "Acquire::http::Proxy").stdout if is_present() else ""
    return next((line for line in listed.splitlines()[:1] if "://" in line), "")


def missing(packages: Sequence[str]) -> list[str]:
    """The packages that are neither installed, nor provided by one that is."""
    listing = commands.run("dpkg-query", "-Wf", "${db:Status-Status} ${Package} ${Provides}\n", check=False).stdout
    present = {name for line in re.findall(r"(?m)^installed (.*)", listing) for name in line.replace(",", " ").split()}
    return [name for name in packages if name not in present]


def install(packages: Sequence[str], settings: ProxySettings) -> None:
    # Where we have never set a proxy, the host's own apt settings stand.
    ours = settings.active or Path(PROXY_FILE).exists()
    with files.private(proxy_configuration(settings) if ours else "") as configuration:
        apt_get = partial(_apt_get, configuration)
        update = apt_get("update")  # one dead repository need not stop us, as the packages may be in another
        if re.search(r"\b407\s+Proxy", update.stderr):
            raise PortsideError(f"apt: the proxy rejects proxy_username and proxy_password.\n{update.tail(3)}")
        arguments = ("install", "-y", "--no-install-recommends", "-oDpkg::Options::=--force-confold", *packages)
        done = apt_get(*arguments)
        if "dpkg --configure -a" in done.stderr:
            commands.run("dpkg", "--configure", "-a", timeout=900, environment={"DEBIAN_FRONTEND": "noninteractive"})
            done = apt_get(*arguments)
    if not done.ok:
        proxy = settings.proxy("http")
        route = f"through the proxy {proxy.public_url}" if proxy else "with no http_proxy"
        raise PortsideError(f"apt could not install {', '.join(packages)} {route}:\n{update.tail(5)}\n{done.tail(5)}")


def _apt_get(configuration: str, *arguments: str) -> commands.Result:
    """Run apt-get once nobody holds its locks. Its own option for that covers only one of the three."""
    silence = f"-oAcquire::http::Timeout={timeouts.scaled(request.ANSWER_SECONDS)}"
    options = ("-qq", f"--config-file={configuration}", silence, "-oAcquire::Retries=0", *arguments)
    environment = {"DEBIAN_FRONTEND": "noninteractive", "NEEDRESTART_SUSPEND": "1"}
    runs = []

    def obstacle() -> str | None:
        runs.append(commands.run("apt-get", *options, check=False, timeout=1800, environment=environment))
        return next(iter(re.findall(r"Could not get lock .*", runs[-1].stderr)), None)

    for _ in range(_TRIES):
        commands.wait_or_fail(obstacle, _LOCK_SECONDS, "another program still uses apt", interval=2)
        if not _BROKEN_OFF.search(runs[-1].stderr):
            break
    return runs[-1]
