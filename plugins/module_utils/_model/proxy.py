"""A node's proxy settings: parsing, merging with the stored ones, and choosing the proxy for a URL.

No error here repeats a URL, which may hold a password in any position.
"""

from __future__ import annotations

import base64
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from . import addresses, no_proxy, values
from .errors import PortsideError
from .values import Json, option

SCHEMES = {"http": 80, "https": 443}
OPTION_NAMES = ("http_proxy", "https_proxy", "no_proxy", "proxy_username", "proxy_password")
VARIABLES = tuple(
    spelling for name in ("http_proxy", "https_proxy", "no_proxy", "all_proxy") for spelling in (name.upper(), name)
)
_USE_THE_PARAMETER = "Leave the credentials out of the URL and give them raw, in proxy_username and proxy_password."


@dataclass(frozen=True)
class Proxy:
    host: str
    port: int
    username: str = ""
    password: str = field(default="", repr=False)

    @property
    def public_url(self) -> str:
        return f"http://{addresses.join_host_port(self.host, self.port)}"

    @property
    def url(self) -> str:
        if not self.username:
            return self.public_url
        credentials = f"{quote(self.username, safe='')}:{quote(self.password, safe='')}"
        return self.public_url.replace("://", f"://{credentials}@")

    @property
    def headers(self) -> dict[str, str]:
        return {"Proxy-Authorization": basic_auth(self.username, self.password)} if self.username else {}


def basic_auth(username: str, password: str) -> str:
    return "Basic " + base64.b64encode(f"{username}:{password}".encode()).decode()


def parse(value: object) -> Proxy:
    written = values.text(value)
    scheme, rest = re.findall(r"(?s)^(?:([A-Za-z0-9]+)://)?(.*)", written)[0]
    if scheme.lower() not in ("", "http"):
        raise PortsideError(
            "the URL must start with http://, also for HTTPS traffic, which is tunnelled through it. "
            "Proxies that speak TLS or SOCKS themselves are not supported."
        )
    credentials, _, location = rest.rpartition("@")
    if re.search(r"[@#?/\s]|%(?![0-9A-Fa-f]{2})", credentials):
        raise PortsideError(f"the credentials hold a raw @ # ? / % or space, which is ambiguous. {_USE_THE_PARAMETER}")
    username, _, password = credentials.partition(":")
    try:
        parts = urlsplit(f"//{location.removesuffix('/')}")
        host, port = parts.hostname or "", SCHEMES["http"] if parts.port is None else parts.port
        if parts.netloc != location.removesuffix("/") or not port or not re.fullmatch(r"[a-z0-9_.:-]+", host):
            raise ValueError
        return Proxy(host, port, unquote(username, errors="strict"), unquote(password, errors="strict"))
    except ValueError:
        raise PortsideError("the value is not of the form http://HOST:PORT.") from None


def url_or_empty(value: object) -> str:
    if not values.text(value):
        return ""
    proxy = parse(value)
    if proxy.password and not proxy.username:
        raise PortsideError(f"the URL has a password and no user name. {_USE_THE_PARAMETER}")
    return proxy.url


def username(value: object) -> str:
    name = values.text(value)
    if ":" in name:
        raise PortsideError('a user name cannot hold ":". Give the password in proxy_password.')
    return name


def password(value: object) -> str:
    """Raw, spaces too. A final line end comes from a file or a vault, and is never meant."""
    return values.verbatim(value).rstrip("\r\n")


@dataclass(frozen=True)
class ProxySettings:
    """What a node stores. The user's no_proxy and the cluster's are apart, so that neither overwrites the other."""

    http_proxy: str = field(default="", repr=False)
    https_proxy: str = field(default="", repr=False)
    proxy_username: str = ""
    proxy_password: str = field(default="", repr=False)
    no_proxy: list[str] = field(default_factory=list)
    cluster_no_proxy: list[str] = field(default_factory=list)

    def updated(self, options: Mapping[str, Any]) -> ProxySettings:
        """An omitted option keeps its value, and an empty one clears it."""
        parsers: Json = {
            "http_proxy": url_or_empty,
            "https_proxy": url_or_empty,
            "proxy_username": username,
            "proxy_password": password,
            "no_proxy": no_proxy.normalise,
            "cluster_no_proxy": no_proxy.normalise,
        }
        parsed = {name: option(options, name, parser) for name, parser in parsers.items()}
        given = {name: value for name, value in parsed.items() if value is not None}
        if options.get("use_proxy") is False:
            given.update(http_proxy="", https_proxy="")
        if given.get("proxy_username") == "":
            given.setdefault("proxy_password", "")
        settings = replace(self._yielding_to(given), **given)
        if not settings.active:
            return replace(settings, proxy_username="", proxy_password="")
        settings._check_credentials(given)
        return settings

    @property
    def active(self) -> bool:
        return bool(self.http_proxy or self.https_proxy)

    @property
    def effective_no_proxy(self) -> list[str]:
        return no_proxy.combine(self.no_proxy, self.cluster_no_proxy)

    def proxy(self, scheme: str) -> Proxy | None:
        """Credentials inside a URL belong to that proxy alone, and win over the shared ones."""
        url = self.https_proxy if scheme == "https" else self.http_proxy
        if not url:
            return None
        own = parse(url)
        return replace(own, username=own.username or self.proxy_username, password=own.password or self.proxy_password)

    def proxy_for(self, url: str) -> Proxy | None:
        parts = urlsplit(url)
        direct = no_proxy.bypasses(self.effective_no_proxy, parts.hostname or "", parts.port or SCHEMES[parts.scheme])
        return None if direct else self.proxy(parts.scheme)

    def environment(self, credentials: bool = True) -> dict[str, str]:
        """Both spellings, as programs disagree on which one wins."""
        found = {}
        for scheme in SCHEMES:
            if proxy := self.proxy(scheme):
                found[f"{scheme}_proxy"] = proxy.url if credentials else proxy.public_url
        if found:
            entries = self.effective_no_proxy
            found["no_proxy"] = "*" if "*" in entries else ",".join(entries)  # curl knows "*" only as the whole value
        return {spelling: value for name, value in found.items() for spelling in (name.upper(), name)}

    def stored_form(self) -> Json:
        return asdict(self)

    def _yielding_to(self, given: Json) -> ProxySettings:
        """Credentials that are given now replace those inside a URL that was stored earlier."""
        parts = {part: "" for part in ("username", "password") if f"proxy_{part}" in given}
        urls: Json = {}
        for name in ("http_proxy", "https_proxy"):
            if parts and getattr(self, name):
                own = parse(getattr(self, name))
                urls[name] = own.public_url if "username" in parts else replace(own, password="").url
        return replace(self, **urls)

    def _check_credentials(self, given: Json) -> None:
        proxies = [proxy for proxy in map(self.proxy, SCHEMES) if proxy]
        for part in ("username", "password"):
            shared = given.get(f"proxy_{part}")
            if shared and all(getattr(proxy, part) != shared for proxy in proxies):
                raise PortsideError(f"proxy_{part} differs from the one inside the proxy's URL. {_USE_THE_PARAMETER}")
        for proxy in proxies:
            if bool(proxy.username) != bool(proxy.password):
                missing = "password" if proxy.username else "username"
                raise PortsideError(f"proxy_{missing} is missing for {proxy.public_url}. Give both or neither.")
