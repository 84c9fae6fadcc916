"""The one way in for values: what Ansible has made of a variable or an argument, read again from what was typed."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from typing import Any

from ....module_utils._model.base import scalars, values
from ....module_utils._model.base.errors import PortsideError
from ....module_utils._model.helm import charts
from .sources import Sources

# Jinja has a class of the name `namespace`, and prints it where a text has {{ namespace }}.
_PRINTED_CLASS = "<class 'jinja2.utils."


def plain(value: Any) -> Any:
    """The value decrypted, and free of Ansible's tagged types."""
    if isinstance(value, Mapping):
        return {_printed(plain(key)): plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, set)):
        return list(map(plain, value))
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, (int, float)):
        number = int(value) if isinstance(value, int) else float(value)
        if not -math.inf < number < math.inf or abs(number) > 10**1000:
            raise PortsideError("it holds something that was read as an endless number. Put it in quotes.")
        return number
    try:
        return (value if isinstance(value, bytes) else str(value).encode()).decode()
    except UnicodeError:
        raise PortsideError("its text is not UTF-8. Save the file as UTF-8.") from None


def read(value: Any, sources: Sources, reading: scalars.Reading) -> Any:
    """Like `plain`, but each key and value that was typed without quotes means what `reading` says."""

    # Among manifests, a chart is no object: in its values, the tag 1.10 must not become 1.1.
    is_manifests = reading is scalars.as_kubectl
    of_charts = {id(each) for each in values.items(value) if is_manifests and charts.is_entry(each)}

    def entry(item: Any, holder: object = None, key: object = None) -> Any:
        if id(item) in of_charts:
            return read(item, sources, scalars.with_numbers)
        if isinstance(item, Mapping):
            return {name_of(item, name): entry(inner, item, name) for name, inner in item.items()}
        if isinstance(item, (list, tuple, set)):
            return [entry(inner, item, place) for place, inner in enumerate(item)]
        if isinstance(item, (int, float, date)) and not isinstance(item, bool):
            return number_or_date(item)
        found = plain(item)
        if isinstance(found, str) and _PRINTED_CLASS in found:
            raise not_a_variable("namespace")
        # Only a value that stands in this very place is read again. The text of a variable stays text.
        if may_differ(found) and (typed := _spelling_of(found, sources.unquoted(holder, key))):
            return plain(reading(typed))
        return found

    def number_or_date(item: object) -> Any:
        if (typed := sources.spelling(item)) is not None:
            return plain(reading(typed))
        if isinstance(item, datetime):
            raise PortsideError("it holds a time whose spelling is lost. Put it in quotes, or add `| string`.")
        return plain(item)

    def name_of(holder: object, key: object) -> str:
        typed = sources.spelling(key) if isinstance(key, (int, float, date)) else None
        if isinstance(key, bool) or may_differ(plain(key)):
            typed = _spelling_of(plain(key), sources.unquoted_keys(holder, key))
        return _printed(plain(key)) if typed is None else scalars.key(typed, reading)

    def may_differ(found: object) -> bool:
        """Whether the reading could make something else of what Ansible has taken for a text or a boolean."""
        if isinstance(found, str):
            return scalars.as_typed(found) == found and reading(found) != found
        return isinstance(found, bool) and reading is scalars.as_label

    return entry(value)


def respelt(value: object, sources: Sources) -> Any:
    """A copy of a raw value, in which a number or a time that YAML spells otherwise is its text. None if none is."""
    if isinstance(value, (Mapping, list)):
        entries = dict(value.items() if isinstance(value, Mapping) else enumerate(value))
        changed = {key: typed for key in entries if (typed := respelt(entries[key], sources)) is not None}
        copy = {**entries, **changed}
        return None if not changed else copy if isinstance(value, Mapping) else list(copy.values())
    spelling = sources.spelling(value) if isinstance(value, (int, float, date)) else None
    return spelling if spelling and spelling != str(value) else None


def not_a_variable(name: str) -> PortsideError:
    """The error for a {{ name }} that was meant for another program, and that Ansible fills with a thing of its own."""
    return PortsideError(
        f"{{{{ {name} }}}} is no variable of yours, and Ansible would put an object of its own there. "
        "If another program is to read it, mark the text as !unsafe, or in a template put it in a raw block."
    )


def _spelling_of(found: object, candidates: Iterable[str]) -> str | None:
    """The first of these texts that Ansible reads as that text or boolean."""
    return next((typed for typed in candidates if scalars.BOOLEANS.get(typed, typed) == found), None)


def _printed(key: object) -> str:
    return str(key).lower() if isinstance(key, bool) else str(key)


def ini_comment(line: str, value: str) -> str:
    """The comment at the end of a value, or "". Under [GROUP:vars], Ansible makes it part of an unquoted value."""
    comment = re.search(r"\s[#;](\s.*)?$|\s#.*", value) if line.endswith(value) else None
    return comment[0] if comment else ""


def is_cut_in_ini(line: str, variable: str) -> bool:
    """Whether Ansible has lost part of a value on a host's line: it stops at an unquoted # and drops a backslash."""
    return bool(re.search(rf"\s{variable}=(\\[\\\s'\"#]|[^\s'\"\\#])*(#|\\[^\\\s'\"#])", line))
