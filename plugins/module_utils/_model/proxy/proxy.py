"""A node's proxy settings: parsing, merging with the stored ones, and choosing the proxy for a URL.

An error here repeats a URL only if it is well-formed, as any other may hold a password in any position.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import unquote

from ..base import addresses, urls, values
from ..base.errors import PortsideError, about, setting
from ..base.values import Json, option
from . import certificates, mirrors, no_proxy, no_proxy_readers

OPTION_NAMES = (
    *("http_proxy", "https_proxy", "no_proxy", "proxy_username", "proxy_password"),
    *("ca_certificates", "download_mirrors"),
)
VARIABLES = tuple(
    spelling for name in ("http_proxy", "https_proxy", "no_proxy", "all_proxy") for spelling in (name.upper(), name)
)
_LOCATION = re.compile(
    r"(?:\[([0-9a-f.]*:[0-9a-f:.]*)\]|([a-z0-9_][a-z0-9_-]*(?:\.[a-z0-9_-]+)*\.?))(?::([0-9]{1,5}))?/*"
)


@dataclass(frozen=True)
class Proxy:
    """One HTTP proxy. `url` has its credentials, and `public_url` does not."""

    host: str
    port: int
    username: str = ""
    password: str = field(default="", repr=False)

    @property
    def public_url(self) -> str:
        return f"http://{addresses.join_host_port(self.host, self.port)}"

    @property
    def url(self) -> str:
        return urls.with_credentials(self.public_url, self.username, self.password)

    @property
    def headers(self) -> dict[str, str]:
        return {"Proxy-Authorization": urls.basic_auth(self.username, self.password)} if self.username else {}


@dataclass(frozen=True)
class Route:
    """The proxy for a URL, or None to go direct, and the setting that decides it."""

    proxy: Proxy | None
    rule: str

    def __str__(self) -> str:
        return f"through the proxy {self.proxy.public_url}" if self.proxy else f"direct, with {self.rule}"


def are_given(options: Mapping[str, Any]) -> bool:
    """Whether a module got any proxy option."""
    return any(options.get(name) is not None for name in (*OPTION_NAMES, "use_proxy"))


def is_variable(name: str) -> bool:
    """Whether the name ends in _proxy, in any case. kubeadm copies every such variable into the cluster."""
    return name.lower().endswith("_proxy")


def parse(value: object) -> Proxy:
    """Parse a proxy's URL."""
    written = values.text(value)
    if re.match(r"(?i)(export +)?(https?(_proxy)?|proxy) *=", written):
        raise PortsideError("it is an assignment. Give the URL alone, as http://HOST:PORT.")
    if written.lower() in ("direct", "false", "no", "off", "true", "yes", "on"):
        raise PortsideError(f'"{written}" is not a proxy. Write http://HOST:PORT, or "" for none.')
    scheme, credentials, location = urls.split_typed(written)
    if scheme not in ("", "http"):
        raise PortsideError(
            f"{urls.quoted(written)} must start with http://, also for HTTPS traffic, which is tunnelled through it. "
            "Proxies that speak TLS or SOCKS themselves are not supported."
        )
    if urls.is_ambiguous(credentials):
        raise PortsideError(f"the credentials hold a raw @ # ? / % or space, which is ambiguous. {_advice()}")
    if re.search(r"(?i)\.pac\b|wpad\.dat", location.partition("/")[2]):
        raise PortsideError("it is the URL of a PAC file. Give the PROXY that it names, as http://HOST:PORT.")
    username, _, password = credentials.partition(":")
    match = _LOCATION.fullmatch(location.lower())
    port = int(match[3] or urls.SCHEMES["http"]) if match else 0
    if not match or not 0 < port < 2**16 or (match[1] and not addresses.as_address(match[1])):
        raise PortsideError(f"{urls.quoted(written)} is not of the form http://HOST:PORT, or http://[IPV6]:PORT.")
    addresses.check_not_mistyped(match[1] or match[2])
    try:
        return Proxy(match[1] or match[2], port, unquote(username, errors="strict"), unquote(password, errors="strict"))
    except ValueError:
        raise PortsideError(f"the credentials' percent signs do not encode UTF-8. {_advice()}") from None


def url_or_empty(value: object) -> str:
    """Parse http_proxy or https_proxy into a normal URL, or "" for none."""
    if not values.text(value):
        return ""
    proxy = parse(value)
    if proxy.password and not proxy.username:
        raise PortsideError(f"the URL has a password and no user name. {_advice()}")
    return proxy.url


def _advice() -> str:
    names = f"{setting('proxy_username')} and {setting('proxy_password')}"
    return f"Leave the credentials out of the URL and give them raw, in {names}."


def username(value: object) -> str:
    """Parse the proxy's user name."""
    name = values.text(value)
    if not name.isprintable():
        raise PortsideError(
            'it has a control character, as YAML makes of "CORP\\tom" in double quotes. Use single quotes.'
        )
    if ":" in name:
        raise PortsideError(f'a user name cannot hold ":". Give the password in {setting("proxy_password")}.')
    return name


def kubeconfig_url(value: object) -> str:
    """Parse the proxy for a kubeconfig, which may also be https:// or socks5://, as client-go speaks those."""
    scheme, separator, rest = values.text(value).partition("://")
    if not separator or scheme.lower() == "http":
        return url_or_empty(value)
    if scheme.lower() not in ("https", "socks5"):
        raise PortsideError("the URL must start with http://, https:// or socks5://.")
    if not re.search(r":[0-9]+/?$", rest):
        raise PortsideError(f"the value is not of the form {scheme.lower()}://HOST:PORT.")
    return url_or_empty(rest).replace("http", scheme.lower(), 1)


@dataclass(frozen=True)
class ProxySettings:
    """A node's proxy, CAs and mirrors, as it stores them. The user's no_proxy and the cluster's both hold."""

    http_proxy: str = field(default="", repr=False)
    https_proxy: str = field(default="", repr=False)
    proxy_username: str = ""
    proxy_password: str = field(default="", repr=False)
    no_proxy: list[str] = field(default_factory=list)
    cluster_no_proxy: list[str] = field(default_factory=list)
    ca_certificates: list[str] = field(default_factory=list)
    download_mirrors: dict[str, str] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        with about(setting("no_proxy")):
            no_proxy.check_length(self.effective_no_proxy)

    def updated(self, options: Mapping[str, Any]) -> ProxySettings:
        """A copy with a module's options applied. An omitted option keeps its value, and an empty one clears it."""
        parsers: Json = {
            "http_proxy": url_or_empty,
            "https_proxy": url_or_empty,
            "proxy_username": username,
            "proxy_password": values.password,
            "no_proxy": no_proxy.normalise,
            "cluster_no_proxy": no_proxy.normalise,
            "ca_certificates": certificates.normalise,
            "download_mirrors": mirrors.for_downloads,
        }
        parsed = {name: option(options, name, parser) for name, parser in parsers.items()}
        given = {name: value for name, value in parsed.items() if value is not None}
        if options.get("use_proxy") is False:
            given.update(http_proxy="", https_proxy="")
        if given.get("proxy_username") == "":
            given.setdefault("proxy_password", "")
        settings = replace(self._without_replaced_credentials(given), **given)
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
        """The proxy for http or https, if any. Credentials inside its URL win over the shared ones."""
        url = self.https_proxy if scheme == "https" else self.http_proxy
        if not url:
            return None
        own = parse(url)
        return replace(own, username=own.username or self.proxy_username, password=own.password or self.proxy_password)

    def route(self, url: str) -> Route:
        """Whether a request to that URL takes the proxy, and why."""
        scheme, host, port = urls.parse(url).origin
        proxy = self.proxy(scheme)
        if proxy is None:
            return Route(None, f"no {scheme}_proxy")
        if entry := no_proxy.first_match(self.no_proxy, host, port):
            return Route(None, f"{entry} in no_proxy")
        if entry := no_proxy.first_match(self.cluster_no_proxy, host, port):
            return Route(None, f"{entry} in the cluster's no_proxy")
        return Route(proxy, f"{scheme}_proxy")

    def mirrored(self, url: str) -> str:
        """The URL at its download mirror, or as it is where it has none."""
        return mirrors.rewritten(url, self.download_mirrors)

    def environment(self, credentials: bool = True) -> dict[str, str]:
        """The proxy variables, in upper and lower case, as programs disagree on which one wins."""
        found = {}
        for scheme in urls.SCHEMES:
            if proxy := self.proxy(scheme):
                found[f"{scheme}_proxy"] = proxy.url if credentials else proxy.public_url
        if found:
            found["no_proxy"] = no_proxy_readers.variable(self.effective_no_proxy)
        return {spelling: value for name, value in found.items() for spelling in (name.upper(), name)}

    def _without_replaced_credentials(self, given: Json) -> ProxySettings:
        """A copy whose stored URLs have lost the credentials that are now given separately."""
        stripped: Json = {}
        for name in ("http_proxy", "https_proxy"):
            if getattr(self, name) and given.keys() & {"proxy_username", "proxy_password"}:
                own = parse(getattr(self, name))
                stripped[name] = own.public_url if "proxy_username" in given else replace(own, password="").url
        return replace(self, **stripped)

    def _check_credentials(self, given: Json) -> None:
        proxies = [proxy for proxy in map(self.proxy, urls.SCHEMES) if proxy]
        for part in ("username", "password"):
            shared = given.get(name := f"proxy_{part}")
            if shared and all(getattr(proxy, part) != shared for proxy in proxies):
                raise PortsideError(f"{setting(name)} differs from the one inside the proxy's URL. {_advice()}")
        for proxy in proxies:
            if bool(proxy.username) != bool(proxy.password):
                missing = setting("proxy_password" if proxy.username else "proxy_username")
                raise PortsideError(f"{missing} is missing for {proxy.public_url}. Give both or neither.")
