"""The proxy settings in each reader's own format.

Nothing needs escaping: credentials are percent-encoded, and names have passed their parser.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from ..base import masking, urls
from ..base.units import BIN, HEADER
from . import certificates, no_proxy_readers, proxy
from .proxy import ProxySettings

ENVIRONMENT_FILE = "/etc/kubernetes/proxy.env"
DROP_IN = "portside-proxy.conf"
# On an adopted node, it reads our file once more, after the user's own.
LAST_DROP_IN = "zz-portside-proxy.conf"
LAST_DROP_IN_TEXT = f"{HEADER}[Service]\nEnvironmentFile=-{ENVIRONMENT_FILE}\n"
# Tells a process that still has our settings from one that got a proxy from somebody else.
MARKER = "PORTSIDE_PROXY_FILE"
# A Go program reads the trust store once, so its process carries the revision that it started with.
TRUST_DROP_IN = "portside-trust.conf"
TRUST_MARKER = "PORTSIDE_TRUST"

PLUGIN_FILE = f"{BIN}/kubectl-proxied"
PLUGIN = f"""\
#!/bin/sh
{HEADER}# `kubectl proxied ARGUMENTS` is kubectl with this node's stored proxy.
if [ ! -r {ENVIRONMENT_FILE} ]; then
  echo "kubectl proxied: cannot read {ENVIRONMENT_FILE}, which holds the proxy's password. Use sudo." >&2
  exit 1
fi
unset {" ".join(proxy.VARIABLES)}
set -a
. {ENVIRONMENT_FILE}
if [ -z "$KUBECONFIG" ] && [ ! -e "$HOME/.kube/config" ] && [ -r /etc/kubernetes/admin.conf ]; then
  KUBECONFIG=/etc/kubernetes/admin.conf
fi
PATH=$PATH:{BIN}
exec kubectl "$@"
"""


def environment_file(environment: Mapping[str, str]) -> str:
    """The text of ENVIRONMENT_FILE, which both systemd and a shell read."""
    return HEADER + "".join(f'{name}="{value}"\n' for name, value in environment.items())


def drop_in(settings: ProxySettings) -> str:
    """The systemd drop-in that gives a service the proxy.

    An environment file keeps the password out of `systemctl show`, and its "%" away from systemd's specifiers.
    """
    unset = " ".join(name for name in proxy.VARIABLES if name not in settings.environment())
    return (
        f"{HEADER}[Service]\nEnvironmentFile={ENVIRONMENT_FILE}\n"
        f"Environment={MARKER}={ENVIRONMENT_FILE}\nUnsetEnvironment={unset}\n"
    )


def trust_drop_in(pems: list[str]) -> str:
    """The systemd drop-in that marks a process with the revision of the CAs that it started with."""
    return f"{HEADER}[Service]\nEnvironment={TRUST_MARKER}={certificates.revision(pems)}\n"


def process_differences(
    process_environment: Mapping[str, str], settings: ProxySettings | None, pems: list[str]
) -> list[str]:
    """How a running service differs from these settings and certificates. With None, it must be rid of ours."""
    has = {name: value for name, value in process_environment.items() if name in proxy.VARIABLES}
    if settings:
        found = differences(has, settings.environment())
    else:
        found = ["it still has the proxy that was removed"] if MARKER in process_environment else []
    if process_environment.get(TRUST_MARKER, "") != certificates.revision(pems):
        found.append("it started with other CA certificates")
    return found


def differences(has: Mapping[str, str], wanted: Mapping[str, str]) -> list[str]:
    """One sentence for each way in which variables differ, with no credentials. Spellings that agree share one."""
    sentences: dict[str, list[str]] = {}
    for name in sorted({*has, *wanted}, key=lambda name: (name.lower(), name)):
        if has.get(name) != wanted.get(name):
            sentences.setdefault(_difference(name, has.get(name), wanted.get(name)), []).append(name)
    return [f"{', '.join(names)}: {sentence}" for sentence, names in sentences.items()]


def _difference(name: str, has: str | None, wanted: str | None) -> str:
    if has is None:
        return "not set"
    if wanted is None:
        return f"{masking.proxy_url(has)[:200]}, but should not be set"
    if name.lower() != "no_proxy":
        same = masking.proxy_url(has) == masking.proxy_url(wanted)
        return "other credentials" if same else f"{masking.proxy_url(has)}, not {masking.proxy_url(wanted)}"
    old, new = set(has.split(",")), set(wanted.split(","))
    parts = [
        f"{verb} {','.join(sorted(some))[:200]}" for verb, some in (("lacks", new - old), ("has", old - new)) if some
    ]
    return "; ".join(parts) or "another order"


def apt_configuration(settings: ProxySettings, source_urls: Iterable[str]) -> str:
    """apt's proxy settings.

    apt takes exceptions only by exact host, so domains and CIDRs are matched against its sources here.
    """
    direct = [url for url in source_urls if settings.proxy(urls.parse(url).scheme) and not settings.route(url).proxy]
    hosts = no_proxy_readers.apt_hosts([*settings.no_proxy, *(urls.parse(url).host for url in direct)])
    lines = []
    for scheme in urls.SCHEMES:
        chosen = None if "*" in settings.no_proxy else settings.proxy(scheme)
        lines.append(f'Acquire::{scheme}::Proxy "{chosen.url if chosen else "DIRECT"}";\n')
        lines += [f'Acquire::{scheme}::Proxy::{host} "DIRECT";\n' for host in sorted(hosts)]
    return HEADER + "".join(lines)
