"""The proxy in dnf's own files. dnf 4 has no folder for additions, so a marked block ends each section.

dnf knows one proxy and no exceptions: a repository that needs another way gets its own line.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from .proxy import Proxy, ProxySettings

# subscription-manager writes this file anew whenever dnf starts, and drops every proxy from it.
SUBSCRIBED = "redhat.repo"
_BEGIN = "# portside.k8s: the next run undoes any edit of this block. The file's own mode is "
_END = "# portside.k8s: end\n"
_BLOCK = re.compile(rf"(?ms)^{re.escape(_BEGIN)}([0-7]+)\n.*?^{re.escape(_END)}")
_SOURCE = re.compile(r"(?m)^(?:baseurl|mirrorlist|metalink)[ \t]*=(.*(?:\n[ \t]+\S.*)*)")
_ORIGIN = re.compile(r"(https?://)(?:[^/\s]*@)?((?:[A-Za-z0-9_.-]+|\[[0-9A-Fa-f:]+\])(?::[0-9]{1,5}\b)?)")


@dataclass(frozen=True)
class File:
    """One of dnf's files. `limits` has a warning for each setting that it cannot express."""

    text: str
    mode: int
    limits: tuple[str, ...] = ()


def without_proxy(file: File) -> File:
    """The file without our blocks, and with the mode that it had before them."""
    ours = _BLOCK.search(file.text)
    return File(_BLOCK.sub("", file.text), int(ours[1], 8)) if ours else file


def with_proxy(file: File, settings: ProxySettings, subscribed: str = "") -> File:
    """dnf.conf or a repository file with our blocks. It is closed to other users while it holds a password.

    `subscribed` is the text of SUBSCRIBED. Its repositories can have no line of their own, so dnf.conf follows them.
    """
    own = without_proxy(file)
    if not settings.active:
        return own
    general = None if "*" in settings.no_proxy else settings.proxy("https") or settings.proxy("http")
    general = next(iter(_proxies(subscribed, settings)), general)
    if subscribed == own.text and subscribed:
        return own
    text, limits, secret = "", [], False
    for section in re.split(r"(?m)^(?=\[)", own.text):
        name = section.partition("]")[0][1:] if section.startswith("[") else None
        proxies = _proxies(section, settings)
        chosen = general if name == "main" or not proxies else proxies[0]
        if proxies and re.search(r"(?m)^proxy[ \t]*=", section):
            limits.append(f"dnf keeps the proxy that the repository {name} sets for itself.")
        elif name == "main" or chosen != general:
            section = section.removesuffix("\n") + "\n" + _block(chosen, own.mode)
            secret |= bool(chosen and chosen.password)
        if len(set(proxies)) > 1:
            limits.append(f"dnf takes one way to all URLs of the repository {name}, and follows the first.")
        text += section
    return File(text, 0o600 if secret else own.mode, tuple(limits))


def _proxies(text: str, settings: ProxySettings) -> list[Proxy | None]:
    """The way to each URL of these repositories."""
    return [settings.route("".join(url)).proxy for url in _ORIGIN.findall("\n".join(_SOURCE.findall(text)))]


def _block(proxy: Proxy | None, mode: int) -> str:
    """Our lines for one section. The password is encoded inside the URL, where dnf's $variables cannot change it."""
    lines = [f"proxy={proxy.url if proxy else ''}", "proxy_username=", "proxy_password=", "proxy_auth_method=basic"]
    return f"{_BEGIN}{mode:o}\n" + "".join(f"{line}\n" for line in lines) + _END
