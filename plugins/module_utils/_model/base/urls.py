"""http and https URLs, which may hold credentials."""

from __future__ import annotations

import base64
import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urlsplit

from .errors import PortsideError

SCHEMES = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Url:
    scheme: str
    host: str
    port: int
    # The host and port as written, without credentials.
    site: str
    path: str
    query: str
    username: str
    password: str = field(repr=False)

    @property
    def origin(self) -> tuple[str, str, int]:
        return self.scheme, self.host, self.port


def parse(url: str) -> Url:
    """Split an http or https URL. The error does not repeat its credentials."""
    try:
        parts = urlsplit(url)
        if parts.scheme in SCHEMES and parts.hostname:
            origin = (parts.scheme, parts.hostname, parts.port or SCHEMES[parts.scheme])
            credentials = (unquote(parts.username or ""), unquote(parts.password or ""))
            return Url(*origin, parts.netloc.rpartition("@")[2], parts.path, parts.query, *credentials)
    except ValueError:
        pass
    raise PortsideError(f"{public(url)} is not a valid http or https URL.")


def public(url: str) -> str:
    """The URL without its credentials and its query, which may be a signature."""
    scheme, separator, rest = url.partition("://") if "://" in url else ("", "", url)
    # After the host, an "@" belongs to the path. Where there is no clear host, it may be part of a password.
    clear = re.match(r"(?:[^/@]*@)?([\w.-]+(?::[0-9]+)?/.*)", rest)
    rest = clear[1] if clear else rest.rpartition("@")[2]
    return f"{scheme}{separator}{rest.partition('?')[0]}"


def quoted(written: str) -> str:
    """The URL in quotes for a message, or "the value" if it is so malformed that a password could show."""
    is_clear = re.fullmatch(r"\w+://([^@/]*@)?[\w.-]+(:[0-9]+)?(/[\w./-]*)?", written)
    return f'"{public(written)}"' if is_clear else "the value"


def with_credentials(url: str, username: str, password: str) -> str:
    """The URL with the credentials percent-encoded inside, if there is a user name."""
    return url.replace("://", f"://{quote(username, safe='')}:{quote(password, safe='')}@", 1) if username else url


def split_typed(text: str) -> tuple[str, str, str]:
    """Split what a user typed as a URL into scheme, credentials and the rest. Each may be empty."""
    scheme, rest = re.findall(r"(?s)^(?:([A-Za-z0-9]+)://)?(.*)", text)[0]
    credentials, _, location = rest.rpartition("@")
    return scheme.lower(), credentials, location


def is_ambiguous(credentials: str) -> bool:
    """Whether programs would disagree on where the text before a URL's last "@" ends, or on what it means."""
    return bool(re.search(r"[@#?/\s]|%(?![0-9A-Fa-f]{2})", credentials))


def basic_auth(username: str, password: str) -> str:
    """The value of an Authorization header."""
    return "Basic " + base64.b64encode(f"{username}:{password}".encode()).decode()
