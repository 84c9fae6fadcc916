"""Secrets out of a support bundle: by their value where that is known, and by their shape and place besides."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from .errors import MASK, redact
from .values import map_texts

_KEYS = "(?:api|access|secret|private|certificate)[-_]?key"
_NAME = f"(?:pass(?:word|wd|phrase)|secret|token|authorization|credentials?|{_KEYS})"
_VALUE = r"""(?!["']?(?:true|false|null)\b|[{\[\s])(?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[^\s,]+)"""
_SECRET_KEY = re.compile(rf"(?i)(?:{_NAME}|^auth|hmacencoded|key-data)$")
# Whatever their names say, these hold what users put there.
_OPAQUE = ("env", "extraEnvs", "httpHeaders", "staticPodURLHeader", "header", "headers", "annotations")
_HARMLESS = ("name", "valueFrom")
_URL_CREDENTIALS = re.compile(r"://([^/\s:]*)(?::([^/\s]*))?@")
_PEM = re.compile(r"(?s)-----BEGIN .*?-----END [A-Z ]*-----")
_BASE64 = re.compile(r"[A-Za-z0-9+/_-]{4,}={0,2}")
_SHAPES = (
    r"(?s)()-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*-----|\Z)",
    r"()\beyJ[\w-]{8,}\.[\w-]+\.[\w-]*",
    r"\b(Basic |Bearer )[\w+/.~-]{8,}=*",
    rf"(--[\w-]*{_NAME} )[^-\s]\S*",
    # The kubelet prints a container that it cannot start, with its environment.
    r"(&Container\{Name:[^,]*,).*",
    r"(https?://[^\s?\"]*\?)[^\s\"]*(?i:sig|key|token|credential)[^\s\"]*",
    rf"""(?i)({_NAME}\\?["']?(?:=|: ?| = )){_VALUE}""",
)
_KEY_MATERIAL = re.compile(r"(?<![A-Za-z0-9+/])(?:[A-Za-z0-9+/]{60,}={0,2}|[A-Za-z0-9+/]{43}=)")
_SHORT = 8


def secrets_in(tree: Any, name: str = "") -> Iterator[str]:
    """The values in a record, a configuration or the settings that their key or their URL marks as secret."""
    if isinstance(tree, dict):
        for key, value in tree.items():
            yield from secrets_in(value, str(tree.get("name", key) if key == "value" else key))
    elif isinstance(tree, list):
        for value in tree:
            yield from secrets_in(value, name)
    elif isinstance(tree, str):
        for user, password in _URL_CREDENTIALS.findall(tree):
            yield unquote(password or user)
        if _SECRET_KEY.search(name) and tree not in ("true", "false"):
            yield from _with_basic_password(tree)


def secrets_in_file(text: str) -> Iterator[str]:
    """The parts of a file that an error could quote and that may be secret. Masking every word would leave no log."""
    text = _PEM.sub("", text)
    yield from secrets_in(text)
    for name, value in re.findall(r"""([\w-]+)["']?[ \t]*[:=][ \t]*["']?([^"'\n]+)""", text):
        yield from secrets_in(value.strip(), name)
    yield from re.findall(r"(?m)^([^\s,:#\"]+),[^,\n]*,", text)  # a token file's first column
    yield from (word for word in re.findall(r"[\w+=-]{16,}", text) if re.search("[0-9]", word))


def document(tree: Any, name: str = "") -> Any:
    """A Kubernetes object or a configuration, without the values that may be secret."""
    if name in _OPAQUE:
        return _masked(tree)
    if isinstance(tree, dict):
        return {
            key: document(value, str(tree.get("name", key) if key == "value" else key))
            for key, value in tree.items()
            if key != "managedFields"
        }
    if isinstance(tree, list):
        return [document(value, name) for value in tree]
    is_secret = isinstance(tree, str) and _SECRET_KEY.search(name) and tree not in ("", "true", "false")
    return MASK if is_secret else tree


class Scrubber:
    def __init__(self, secrets: Iterable[str]) -> None:
        # Masking a password such as "admin" would mangle admin.conf, and so reveal it. Its shapes still cover it.
        known = sorted({each for each in secrets if each.strip("* ")}, key=len, reverse=True)
        self._spellings = [_spellings(each) for each in known if len(each) >= _SHORT or not each.isalpha()]
        self._encoded = {core for each in [*known, "PRIVATE KEY-----"] for core in _base64_cores(each)}

    def within(self, tree: Any) -> Any:
        return map_texts(self, tree)

    def __call__(self, text: str) -> str:
        for pattern in self._spellings:
            text = pattern.sub(MASK, text)
        if cores := [core for core in self._encoded if core in text]:
            text = _BASE64.sub(lambda run: MASK if any(core in run[0] for core in cores) else run[0], text)
        for shape in _SHAPES:
            text = re.sub(shape, rf"\g<1>{MASK}", text)
        # Digests and container IDs are in lower case, and stay.
        return redact(_KEY_MATERIAL.sub(lambda run: run[0] if run[0] == run[0].lower() else MASK, text))


def _masked(tree: Any) -> Any:
    if isinstance(tree, list):
        return [
            {key: value if key in _HARMLESS else MASK for key, value in item.items()}
            if isinstance(item, dict)
            else MASK
            for item in tree
        ]
    return dict.fromkeys(tree, MASK) if isinstance(tree, dict) else MASK


def _with_basic_password(value: str) -> Iterator[str]:
    yield value
    with suppress(ValueError):
        yield base64.b64decode(value.removeprefix("Basic "), validate=True).decode().partition(":")[2]


def _spellings(secret: str) -> re.Pattern[str]:
    """As it is, in hex, and with any of its signs escaped for a URL, a unit file, a shell or JSON."""

    def one(sign: str) -> str:
        if sign.isascii() and sign.isalnum():
            return sign
        in_url = "".join(f"%(?:%|25)?(?i:{byte:02x})" for byte in sign.encode(errors="replace"))
        in_json = re.escape(json.dumps(sign)[1:-1])
        return rf"(?:{in_url}|\\{{0,3}}{re.escape(sign)}{{1,2}}|\\?{in_json}|\\+u(?i:{ord(sign):04x}))"

    written = "".join(map(one, secret))
    if len(secret) < _SHORT:
        return re.compile(rf"(?<![A-Za-z0-9]){written}(?![A-Za-z0-9])")
    return re.compile(f"{written}|{secret.encode(errors='replace').hex()}")


def _base64_cores(secret: str) -> Iterator[str]:
    """What base64 makes of it, at each of the three offsets, without the characters that its neighbours change."""
    raw = secret.encode(errors="replace")
    for offset in range(3):
        whole = base64.b64encode(bytes(offset) + raw).decode()
        core = whole[(0, 2, 3)[offset] : (offset + len(raw)) * 4 // 3]
        if len(core) >= 6:
            yield from (core, core.replace("+", "-").replace("/", "_"))
