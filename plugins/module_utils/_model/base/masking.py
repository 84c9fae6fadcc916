"""Documents and texts with their secrets masked, by the rule of secret_rule.py."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from . import secret_rule
from .secret_rule import is_secret

MASK = "********"
# A function that is called with each secret that is masked.
_Note = Callable[[str], object]

_NAME = r"(?<![\w./-])(?P<name>-{0,2}[A-Za-z_][\w.-]*)"
_QUOTED = r"""\\"(?:(?!\\").)*\\"|"(?:[^"\\\n]|\\.)*"|'(?:[^'\n]|'')*'"""
_VALUE = rf"""\[?(?P<secret>{_QUOTED}|[^\s{{\["'](?:[^\s"]*[^\s,"\\])?)"""
# A secret's name is also the subject of a message, as in "token: it is too short."
_NO_SENTENCE = r"""(?![A-Za-z]+,? [\w"'`*])"""
_LINE = rf"""(?m)^[ \t]*(?:- )?["']?(?!-){_NAME}["']?"""
# How a text gives a name its value: what comes before the value, and the value. They are a line of INI or TOML, a line
# of YAML, a pair inside a line, and a flag.
_PAIRS = (
    (rf"{_LINE}[ \t]*=[ \t]*", r"(?P<secret>\S.*)"),
    (rf"{_LINE}: +", r"""(?m)(?!.*\w\.$)(?P<secret>[^\s{\[|>"'].*)"""),
    (rf"""{_NAME}\\?["']?(?:=| = |:(?!//| )|: +{_NO_SENTENCE})""", _VALUE),
    (rf"(?=--){_NAME} +(?!-){_NO_SENTENCE}", _VALUE),
)
# In a Corefile's block, the arguments follow the name with no sign between them.
_BLOCK = re.compile(r"(?m)\{[ \t]*(?:\r?$|#|[a-z_]+ )")
_DIRECTIVE = (r"(?m)(?:^|\{)[ \t#]*(?P<name>[a-z][\w-]*)[ \t]+", r"(?P<secret>[^\s{=](?:(?![ \t]\}).)*)")
# Go names the flag after the value that it refuses.
_REFUSAL = re.compile(rf"""invalid (?:argument|(?:boolean )?value) (?P<secret>{_QUOTED}) for (?:flag |\\?"){_NAME}""")
_ONE_PAIR = re.compile(r"(?s)(?P<name>-{0,2}[A-Za-z_][\w.-]*)=(?P<secret>.*)")
_PEM = re.compile(r"(?s)-----BEGIN .*?-----END [A-Z ]*-----")
_SHORT, _LONG = 8, 512


def tree(value: Any, name: str = "") -> Any:
    """A copy of a document, or of the value of that name, with its secrets masked."""
    return _tree(value, name, False, lambda _: None)


def text(written: str, known: Iterable[str] = (), is_log: bool = False) -> str:
    """A text with its secrets masked, and with the `known` ones masked wherever it repeats them."""
    for secret in sorted({each for each in known if each.strip("* ")}, key=len, reverse=True):
        written = _mask_known(secret, written)
    return _text(written, lambda _: None, is_log)


def entry(written: object) -> str:
    """A malformed flag, for a message: its name, but nothing that may be its value."""
    found = re.match(r"(?s)\s*-*[A-Za-z][\w.\[\]-]*(?:$|[\s:=]+)", str(written))
    if found and found.end() == len(str(written)):
        return str(written)
    return (found[0] if found else "") + MASK if str(written).strip("- ") else str(written)


def proxy_url(value: str) -> str:
    """A proxy without its credentials. A variable that somebody else has set need not be a well-formed URL."""
    return re.sub(r"(?s)^([A-Za-z0-9]+://)?.*@", rf"\g<1>{MASK}@", value)


def is_masked(value: object) -> bool:
    """Whether the mask stands anywhere in the value."""
    return MASK in json.dumps(value)


def restored(masked: Any, source: Any) -> Any:
    """A masked document, with each masked field as `source` has it."""
    if isinstance(masked, dict):
        whole = source if isinstance(source, dict) else {}
        return {key: restored(value, whole.get(key)) for key, value in masked.items()}
    return source if is_masked(masked) else masked


def secrets_in(value: Any) -> set[str]:
    """What `tree` would mask, and the parts of it that a program may repeat."""
    found: list[str] = []
    _tree(value, "", False, found.append)
    return {part for secret in found for part in _fragments(secret)}


def secrets_in_file(content: str) -> set[str]:
    """The parts of a file that an error could quote and that may be secret. Masking every word would leave no log."""
    content = _PEM.sub("", content)
    found = secrets_in(content)
    found.update(re.findall(r"(?m)^([^\s,:#\"]+),[^,\n]*,", content))  # a token file's first column
    return found | {word for word in re.findall(r"[\w+=-]{16,}", content) if re.search("[0-9]", word)}


def _tree(value: Any, name: str, in_secret_place: bool, note: _Note) -> Any:
    """Mask a value of that name. `in_secret_place` says that it lies inside a secret place, such as `env`."""
    if name in secret_rule.HARMLESS_FIELDS:
        return value
    if isinstance(value, dict):
        return _mapping(value, name, in_secret_place or secret_rule.is_secret_place(name), note)
    if isinstance(value, (list, tuple)):
        in_secret_place = in_secret_place or secret_rule.is_secret_place(name)
        # In a command, a flag's value may be the next word.
        names = [
            before if re.fullmatch(r"--[\w.-]+", str(before)) and not str(item).startswith("-") else name
            for before, item in zip(["", *(each if isinstance(each, str) else "" for each in value)], value)
        ]
        return [_tree(item, own, in_secret_place, note) for own, item in zip(names, value)]
    if is_secret(name, value, in_secret_place):
        return _hidden(value, note)
    if not isinstance(value, str):
        return value
    if (pair := _ONE_PAIR.fullmatch(value)) and is_secret(pair["name"], pair["secret"]):
        return f"{pair['name']}={_hidden(pair['secret'], note)}"
    masked = _text(value, note)
    return proxy_url(masked) if name.lower().endswith("_proxy") else masked


def _mapping(given: dict[Any, Any], name: str, in_secret_place: bool, note: _Note) -> dict[Any, Any]:
    def one(key: str, value: Any) -> Any:
        if given.get("kind") == "Secret" and key in secret_rule.SECRET_SECTIONS:
            if isinstance(value, dict):
                return {inner: _hidden(each, note) for inner, each in value.items()}
            return _hidden(value, note)
        if key == "content" and "dest" in given and isinstance(value, str):
            for secret in secrets_in_file(value):
                note(secret)
            return MASK
        if secret_rule.is_secret_whole(name):
            return _tree(value, name, in_secret_place, note)
        # A flag or a variable, as {name, value}, is as secret as its name says.
        label = str(given.get("name", name)) if key == "value" else key
        if key == "value" and isinstance(value, dict) and secret_rule.is_secret_name(label):
            return _hidden(value, note)
        return _tree(value, label, in_secret_place, note)

    return {_text(key, note) if isinstance(key, str) else key: one(str(key), value) for key, value in given.items()}


def _hidden(value: object, note: _Note) -> str:
    """Report a secret to `note`, and return the mask."""
    note(str(value))
    return MASK


def _text(written: str, note: _Note, is_log: bool = False) -> str:
    """Mask what has a secret's shape, and each value that follows a secret's name."""
    if not re.search(r"[\s:=.]", written):
        return written
    for shape in (*secret_rule.SHAPES, _REFUSAL):
        written = _replaced(written, shape.finditer(written), note)
    for before, value in (*_PAIRS, *([_DIRECTIVE] if _BLOCK.search(written) else [])):
        pattern = before.replace(_NO_SENTENCE, "") if is_log else before
        written = _replaced(written, _values(written, pattern, value), note)
    return written


def _values(written: str, before: str, value: str) -> Iterator[re.Match[str]]:
    """The secret values that follow a name. A harmless name's value is read on, as it may hold a further pair."""
    end = 0
    for named in re.finditer(before, written):
        if named.start() >= end and is_secret(named["name"], MASK):
            found = re.compile(value).match(written, named.end())
            if found and is_secret(named["name"], found["secret"].strip("\\\"' \r").rstrip(".,;)]}")):
                end = found.end()
                yield found


def _replaced(written: str, matches: Iterable[re.Match[str]], note: _Note) -> str:
    """The text with the group `secret` of each match masked, inside its quotes."""
    parts, done = [], 0
    for found in matches:
        start, end = found.span("secret")
        if quote := re.fullmatch(r"""(\\"|["'])(.*)\1""", found["secret"]):
            start, end = start + len(quote[1]), end - len(quote[1])
        value, name = written[start:end], found.groupdict().get("name")
        if not value.startswith(MASK) and (name is None or is_secret(name, value)):
            parts += [written[done:start], _hidden(value, note)]
            done = end
    return "".join([*parts, written[done:]])


def _fragments(secret: str) -> Iterator[str]:
    """The secret, and the pieces of it that a program may print alone, such as the password of user:password."""
    yield from (secret, secret.strip())
    if "\n" in secret.strip():  # a file, most of whose words are no secret
        yield from (word for word in _PEM.sub("", secret).split() if len(word) >= 16 and re.search("[0-9]", word))
    else:
        yield from (word for word in secret.split() if len(word) > 4 and word not in ("Basic", "Bearer"))
    if pair := re.fullmatch(r"[^\s:=]+[:=] ?([^/=].*)", secret):  # user:password, or NAME=value
        yield unquote(pair[1])
    with suppress(ValueError):
        decoded = base64.b64decode(secret.removeprefix("Basic "), validate=True).decode()
        yield from (each for each in (decoded, decoded.partition(":")[2]) if each.isprintable())


def _mask_known(secret: str, written: str) -> str:
    """Mask a known secret: as it is, in hex, and escaped for a URL, a unit file, a shell or JSON."""
    in_hex = secret.encode(errors="replace").hex()
    if len(secret) > _LONG:
        return written.replace(secret, MASK)
    if in_hex not in written and not all(run in written for run in re.findall(r"[A-Za-z0-9]+", secret)):
        return written
    spelt = "".join(map(_spellings, secret))
    # Masking the password "admin" everywhere would mangle admin.conf, and so reveal it.
    if len(secret) < _SHORT and (secret.isalpha() or (secret.isalnum() and len(secret) < 4)):
        return re.sub(rf"""(?<=["'=]){spelt}(?=\\?["']|\s|$)""", MASK, written)
    if len(secret) < _SHORT:
        return re.sub(rf"(?<![A-Za-z0-9]){spelt}(?![A-Za-z0-9])", MASK, written)
    if secret.isalpha() and secret.islower():
        spelt = rf"(?<![a-z_/]){spelt}(?![a-z_/])"
    return re.sub(f"{spelt}|{in_hex}", MASK, written)


def _spellings(sign: str) -> str:
    """A pattern for one character, plain or escaped."""
    if sign.isascii() and sign.isalnum():
        return sign
    in_url = "".join(f"%(?:%|25)?(?i:{byte:02x})" for byte in sign.encode(errors="replace"))
    in_json = re.escape(json.dumps(sign)[1:-1])
    return rf"(?:{in_url}|\\{{0,3}}{re.escape(sign)}{{1,2}}|\\?{in_json}|\\+u(?i:{ord(sign):04x}))"
