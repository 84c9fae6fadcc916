"""The proxy settings in each reader's own format.

Nothing needs escaping: credentials are percent-encoded, and names have passed their parser.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from urllib.parse import urlsplit

from . import proxy
from .proxy import ProxySettings
from .units import HEADER

ENVIRONMENT_FILE = "/etc/kubernetes/proxy.env"
DROP_IN = "portside-proxy.conf"
# Tells a process that still has our settings from one that got a proxy from somebody else.
MARKER = "PORTSIDE_PROXY_FILE"


def environment_file(environment: Mapping[str, str]) -> str:
    return HEADER + "".join(f'{name}="{value}"\n' for name, value in environment.items())


def drop_in(settings: ProxySettings) -> str:
    """A file keeps the password out of `systemctl show`, and its "%" away from systemd's specifiers."""
    unset = " ".join(name for name in proxy.VARIABLES if name not in settings.environment())
    return (
        f"{HEADER}[Service]\nEnvironmentFile={ENVIRONMENT_FILE}\n"
        f"Environment={MARKER}={ENVIRONMENT_FILE}\nUnsetEnvironment={unset}\n"
    )


def is_current(process_environment: Mapping[str, str], settings: ProxySettings | None) -> bool:
    """Whether a running service has these settings; with None, whether it is rid of ours."""
    if settings is None:
        return MARKER not in process_environment
    has = {name: value for name, value in process_environment.items() if name in proxy.VARIABLES}
    return has == settings.environment()


def apt_configuration(settings: ProxySettings, source_urls: Iterable[str]) -> str:
    """apt takes exceptions only by exact host, so domains and CIDRs are matched against its sources here."""
    hosts = {entry for entry in settings.no_proxy if re.fullmatch(r"[a-z0-9_][a-z0-9_.-]*", entry)}
    for url in source_urls:
        if settings.proxy(urlsplit(url).scheme) and not settings.proxy_for(url):
            hosts.add(urlsplit(url).hostname or "")
    lines = []
    for scheme in proxy.SCHEMES:
        chosen = None if "*" in settings.no_proxy else settings.proxy(scheme)
        lines.append(f'Acquire::{scheme}::Proxy "{chosen.url if chosen else "DIRECT"}";\n')
        lines += [f'Acquire::{scheme}::Proxy::{host} "DIRECT";\n' for host in sorted(hosts)]
    return HEADER + "".join(lines)
