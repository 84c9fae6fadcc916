"""The one rule of what is secret: by a value's name, by its place, or by its shape. masking.py applies it."""

from __future__ import annotations

import re
from functools import lru_cache

# Names are compared in lower case and without separators, as Traefik writes clientSecret as clientsecret.
_SECRET_ENDING = re.compile(
    r"""(pass(word|wd|phrase)s? | secret(id)? | token | authorization | credentials? | hmac(encoded)? | keydata
      | (api|access|secret|private|certificate|license|encryption|signing|auth|client|account|shared|hmac)key
      | authusers | cookie | dsn | connectionstring | urlheader | extraenvs
    )(base64|b64|value|[0-9]*)$""",
    re.VERBOSE,
)
_SECRET_WORDS = {"password", "passwd", "passphrase", "secret", "token"}
# Too short to be looked for inside a word.
_SECRET_LAST_WORDS = {"auth", "pass", "pw", "pwd", "pin", "key"}
# These say where a secret is, or how it is handled.
_HARMLESS_ENDING = re.compile(
    r"""(^key | (topology|label|public|annotation)key | (existing|pull|tls|from)secret | (?<!secret)id
      | file | path | dir | names? | namespace | ref | type | mode | class | strategy | policy | version | level
      | ttl | expiration | seconds | timeout | period | syncs | size | length | count
      | url | endpoint | host | port | region | proxy | snicertkey
      | ^go(gc|debug|maxprocs|memlimit) | ^tz | ^lang
    )$""",
    re.VERBOSE,
)
# Any name may be given to a secret inside these.
_SECRET_PLACES = {
    "env",
    "extraenvs",
    "header",
    "headers",
    "httpheaders",
    "staticpodurlheader",
    "bootstraptokens",
    "credentials",
}
# These are secret in all their parts, even where a mistake has made them a mapping.
_SECRET_WHOLES = {"token", "password", "tlsbootstraptoken", "certificatekey"}
# These refer to a secret, or describe fields, and hold none.
HARMLESS_FIELDS = ("valueFrom", "openAPIV3Schema")
# Of a bootstrap token.
_TOKEN_FIELDS = ("description", "expires", "groups", "usages")
# Of a Secret.
SECRET_SECTIONS = ("data", "stringData")

_HARMLESS_VALUE = re.compile(r"(?i)|true|false|null")
# What Traefik's access log does with a header.
_HEADER_MODES = ("keep", "drop", "redact")
_PATH = re.compile(r"/[a-z][a-z0-9_.-]*(/[\w.@-]+)+/?|[\w./-]*\.(key|pem|crt)")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")

# The group `secret` of each is secret in any text.
SHAPES = tuple(
    map(
        re.compile,
        (
            r"(?s)(?P<secret>-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*-----|\Z))",
            r"\b(?P<secret>AGE-SECRET-KEY-[A-Z0-9-]+)",
            r"://(?P<secret>[^/\s]*)@",
            r"(?<![^\s\"'=])(?P<secret>[\w.%-]+:[^\s@/\"']{1,256})@(?!sha256:)(?=\w)",
            r"\b[a-z0-9]{6}\.(?P<secret>[a-z0-9]{16})\b",
            r"\b(?P<secret>eyJ[\w-]{8,}\.[\w-]+\.[\w-]*)",
            r"\b(?:Basic|Bearer) (?![a-z]+\b(?![+/.~-]\w))(?P<secret>[\w+/.~-]{8,}=*)",
            r"https?://[^\s?\"]{0,2048}\?(?=[^\s\"]*(?i:sig|key|token|credential))(?P<secret>[^\s\"]*[^\s\":,.])",
            # The kubelet prints a container that it cannot start, with its environment.
            r"&Container\{Name:[^,]*,(?P<secret>.*)",
        ),
    )
)


def is_secret(name: str, value: object, in_secret_place: bool = False) -> bool:
    """Whether a single value is secret under that name: a key, a flag, a variable or a dotted path."""
    if value is None or isinstance(value, bool) or _HARMLESS_VALUE.fullmatch(str(value)):
        return False
    if _PATH.fullmatch(str(value)) and not name.lower().endswith("password"):
        return False
    if value in _HEADER_MODES and "header" in name.lower():
        return False
    if is_secret_name(name):
        return True
    if name in _TOKEN_FIELDS or _HARMLESS_ENDING.search(_plain(name)):
        return False
    return in_secret_place or any(map(is_secret_place, name.split(".")[:-1]))


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    """Whether the name alone marks a value as secret."""
    if _HARMLESS_ENDING.search(_plain(name)):
        return False
    words = [word.lower() for word in _WORD.findall(re.split(r"[./]", name)[-1])]
    return bool(
        _SECRET_ENDING.search(_plain(name)) or _SECRET_WORDS.intersection(words) or _SECRET_LAST_WORDS & {*words[-1:]}
    )


def is_secret_place(name: str) -> bool:
    """Whether the entries of a list or a mapping of that name are secret, whatever they are called."""
    return _plain(name.rpartition(".")[2]) in _SECRET_PLACES


def is_secret_whole(name: str) -> bool:
    """Whether every field of a mapping of that name is secret."""
    return _plain(name) in _SECRET_WHOLES


@lru_cache(maxsize=4096)
def _plain(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())
