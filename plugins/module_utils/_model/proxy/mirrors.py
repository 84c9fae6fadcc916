"""Mirrors of download sites and of registries.

A mirror's normal form is one URL with its credentials percent-encoded inside. No error here repeats those.
"""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Iterator, Mapping

from ..base import secret_rule, urls, values
from ..base.errors import PortsideError, about, each, suggestion
from ..base.units import HEADER
from .no_proxy import LOOPBACK

HOSTS_FOLDER = "/etc/containerd/certs.d"
ANY_REGISTRY = "_default"
DOCKER_HUB = "docker.io"
_DOCKER_HUB_API = "registry-1.docker.io"
_ALIASES = {"*": ANY_REGISTRY, "index.docker.io": DOCKER_HUB, _DOCKER_HUB_API: DOCKER_HUB}
_KEYS = ("url", "username", "password")
_SITE = r"(?:[A-Za-z0-9_][A-Za-z0-9_.-]*|\[[0-9A-Fa-f:]+\])(?::[0-9]+)?"


def for_downloads(value: object) -> dict[str, str]:
    """Parse download_mirrors: each URL prefix, with the URL that replaces it."""
    found: dict[str, str] = {}

    def add(pair: tuple[object, object]) -> None:
        key, given = pair
        _check_not_stray(key)
        prefix = urls.public(_url(key))
        with about(prefix):
            if prefix in found:
                raise PortsideError("it is given twice. Keep one.")
            if len(listed := values.items(given)) != 1:
                raise PortsideError("a prefix has one replacement, not a list. Give one URL.")
            found[prefix] = _mirror(listed[0])

    each(add, values.mapping(value).items())
    return found


def for_registries(value: object) -> dict[str, list[str]]:
    """Parse registry_mirrors: each registry, with its mirrors in order."""
    found: dict[str, list[str]] = {}

    def add(pair: tuple[object, object]) -> None:
        key, given = pair
        _check_not_stray(key)
        registry = _registry(key)
        with about(registry):
            listed = given if isinstance(given, list) else [given] if isinstance(given, dict) else _several(given)
            found[registry] = [*found.get(registry, []), *each(_mirror, listed)]
            if len(set(map(urls.public, found[registry]))) < len(found[registry]):
                raise PortsideError("a mirror is given twice. Keep one.")

    each(add, values.mapping(value).items())
    return {registry: listed for registry, listed in found.items() if listed}


def shown(mirrors: Mapping[str, str | list[str]]) -> values.Json:
    """The mirrors without their credentials."""
    return {
        key: urls.public(given) if isinstance(given, str) else list(map(urls.public, given))
        for key, given in mirrors.items()
    }


def in_clear(mirrors: Mapping[str, str | list[str]]) -> Iterator[str]:
    """A warning for each mirror whose password would travel without TLS."""
    for url in values.items(list(mirrors.values())):
        if (parts := urls.parse(url)).scheme == "http" and parts.password and parts.host not in LOOPBACK:
            yield f"{urls.public(url)} gets its password in the clear, and so does any proxy on the way. Use https://."


def without_api_root(mirrors: Mapping[str, list[str]]) -> Iterator[str]:
    """A warning for each registry's mirror that looks like a project of Harbor's. Nexus has a longer path."""
    for url in map(urls.public, values.items(list(mirrors.values()))):
        if (path := urls.parse(url).path).count("/") == 1 and not _has_api_root(url):
            yield (
                f"containerd will ask {url}/v2. For a project of Harbor's, write {url.removesuffix(path)}/v2{path}. "
                f"If that path is right, write {url}/v2."
            )


def prefix_of(url: str, mirrors: Mapping[str, str]) -> str | None:
    """The longest prefix that ends where a part of the URL ends: github.com is no prefix of github.company.com."""
    matching = [prefix for prefix in mirrors if url.startswith(prefix) and url[len(prefix) :][:1] in ("", "/", "?")]
    return max(matching, key=len, default=None)


def rewritten(url: str, mirrors: Mapping[str, str]) -> str:
    """The URL at its mirror, or as it is where it has none."""
    prefix = prefix_of(url, mirrors)
    return url if prefix is None else mirrors[prefix] + url.removeprefix(prefix)


def api_roots(registry: str, mirrors: Mapping[str, list[str]]) -> list[str]:
    """Where containerd asks for that registry's images, in its order: the mirrors, then the registry itself."""
    scheme = "http" if registry.partition(":")[0] in LOOPBACK else "https"
    own = f"{scheme}://{_DOCKER_HUB_API if registry == DOCKER_HUB else registry}"
    listed = mirrors.get(registry) or mirrors.get(ANY_REGISTRY, [])
    return [url if _has_api_root(url) else f"{url}/v2" for url in (*listed, own)]


def hosts_file(listed: list[str]) -> str:
    """containerd's hosts.toml for these mirrors, which it tries in the order of the tables.

    It sends a mirror's credentials as a fixed Basic header with each request. JSON's strings are valid TOML.
    """
    text = HEADER
    for url in listed:
        table, parts = f"host.{json.dumps(urls.public(url))}", urls.parse(url)
        text += f'\n[{table}]\ncapabilities = ["pull", "resolve"]\n'
        if _has_api_root(url):
            text += "override_path = true\n"
        if parts.username:
            text += f'\n[{table}.header]\nAuthorization = "{urls.basic_auth(parts.username, parts.password)}"\n'
    return text


def _check_not_stray(key: object) -> None:
    """Refuse a mirror's own key that is indented too little. It would pass for a host, and its value for a URL."""
    name = str(key).strip()
    is_credential = name.lower() in (*_KEYS, "user", "login") or secret_rule.is_secret_name(name)
    if is_credential and re.fullmatch(r"[\w-]+", name):
        raise PortsideError(
            f"the key {name} stands beside the mirrors, not inside one. "
            "Write a mirror as {url: ..., username: ..., password: ...}."
        )


def _has_api_root(url: str) -> bool:
    return "v2" in urls.parse(url).path.split("/")


def _several(value: object) -> list[str]:
    """The URLs in a text. One with credentials is not split, as a password may hold a comma."""
    return [value] if isinstance(value, str) and "@" in value else values.words(value)


def registry_name(site: str) -> str:
    """The name under which a registry has its mirrors."""
    return _ALIASES.get(site.lower(), site.lower())


def in_hosts_file(text: str) -> list[str]:
    """The mirrors that `hosts_file` has written, with their credentials."""
    found = []
    for url, table in re.findall(r'(?ms)^\[host\."([^"]+)"\]$(.*?)(?=^\[host\."[^"]+"\]$|\Z)', text):
        login = "".join(re.findall(r'Authorization = "Basic (\S+)"', table))
        username, _, password = base64.b64decode(login).decode().partition(":")
        found.append(urls.with_credentials(url, username, password))
    return found


def _registry(key: object) -> str:
    name = registry_name(re.sub(r"^https?://", "", values.text(key).lower()).removesuffix("/"))
    if name != ANY_REGISTRY and not (re.fullmatch(_SITE, name) and re.search(r"[.:]|^localhost$", name)):
        cause = "has credentials, which belong to a mirror" if "@" in name else "is not a registry"
        raise PortsideError(f'"{urls.public(name)}" {cause}. Write it like docker.io or HOST:PORT, or "*".')
    return name


def _mirror(value: object) -> str:
    given = value if isinstance(value, dict) else {"url": value}
    for key in given:
        if key not in _KEYS:
            raise PortsideError(f"a mirror has the keys {', '.join(_KEYS)} and no other.{suggestion(str(key), _KEYS)}")
    url = values.required(given, "url", _url)
    own = urls.parse(url)
    username = values.option(given, "username", values.text) or own.username
    password = values.option(given, "password", values.password) or own.password
    if own.username not in ("", username) or own.password not in ("", password):
        raise PortsideError("the credentials inside the URL differ from username and password. Keep one pair.")
    if bool(username) != bool(password) or ":" in username:
        raise PortsideError('give both username and password, or neither. A user name cannot hold ":".')
    return urls.with_credentials(urls.public(url), username, password)


def _url(value: object) -> str:
    written = values.text(value)
    scheme, credentials, location = urls.split_typed(written)
    if urls.is_ambiguous(credentials):
        raise PortsideError(
            "the URL has a raw @ # ? / % or space before its last @, which is ambiguous. "
            "Write {url: ..., username: ..., password: ...}, with the credentials raw."
        )
    site, slash, path = location.rstrip("/").partition("/")
    scheme = scheme or "https"
    port = site.rpartition("]")[2].partition(":")[2]
    if (
        scheme not in urls.SCHEMES
        or not re.fullmatch(_SITE, site)
        or not re.fullmatch(r"[A-Za-z0-9._~%/:+=-]*", path)
        or (port and not 0 < int(port[:6]) < 2**16)
    ):
        raise PortsideError(f"{urls.quoted(written)}: expected a URL of the form https://HOST[:PORT][/PATH].")
    return f"{scheme}://{credentials}{credentials and '@'}{site.lower()}{slash}{path}"
