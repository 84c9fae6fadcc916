"""Proxy variables that somebody else has set, read as Go and curl read them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from urllib.parse import quote, unquote

from ..base import urls
from .readings import Variables

URL_NAMES = ("https_proxy", "http_proxy")
# A shorter password is looked for only inside a URL, as it may well be a word.
_DISTINCT = 8


def of_environment(environment: Mapping[str, str]) -> Variables:
    """The proxy variables that have a value. Upper case wins, as in Go."""
    found = {name: environment.get(name.upper()) or environment.get(name) for name in (*URL_NAMES, "no_proxy")}
    return {name: value.strip() for name, value in found.items() if value}


def of_file(text: str) -> Variables:
    """The proxy variables in a file such as /etc/environment."""
    pairs = re.findall(r"""(?im)^\s*(?:export\s+)?(\w+_proxy)=(["']?)(.*?)\2(?:\s+#.*)?\s*$""", text)
    return of_environment({name: value for name, _, value in pairs})


def credentials(url: str) -> tuple[str, str]:
    """The user name and the password in a proxy's URL, decoded."""
    username, _, password = urls.split_typed(url)[1].partition(":")
    return unquote(username), unquote(password)


def password_spellings(places: Iterable[Variables]) -> set[str]:
    """The texts by which the passwords of these proxies show in a file: raw, in a URL, and in a systemd unit."""
    found = set()
    for url in (place[name] for place in places for name in URL_NAMES if name in place):
        if password := credentials(url)[1]:
            typed = urls.split_typed(url)[1].partition(":")[2]
            for text in (password, typed, quote(password, safe="")):
                found |= {
                    each if len(password) >= _DISTINCT else f":{each}@" for each in (text, text.replace("%", "%%"))
                }
    return found
