"""Apply the rules of tuning_rules.py to a cluster's flags and fields."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Mapping
from fnmatch import fnmatchcase
from fractions import Fraction
from typing import Any, NamedTuple

from ..base import amounts, values
from ..base.errors import setting, suggestion
from ..base.values import Json
from ..control_plane.components import APISERVER, CONTROLLER_MANAGER, ETCD, SCHEDULER, Component
from ..control_plane.flags import Flags
from .kubeadm_config import KUBE_PROXY, KUBELET
from .tuning_rules import RULES, Below, Excludes, Harmful, Needs, OneOf, Rule, Within

_COMPONENTS = {"apiserver": APISERVER, "manager": CONTROLLER_MANAGER, "scheduler": SCHEDULER, "etcd": ETCD}
_DOCUMENTS = {"kubelet": (KUBELET, "the kubelet"), "proxy": (KUBE_PROXY, "kube-proxy")}

# In these fields a zero is a value. In the others that have a rule, the kubelet takes it for "not set".
_WITH_ZERO = (
    "imageGCLowThresholdPercent",
    "imageGCHighThresholdPercent",
    "containerLogMaxFiles",
    "maxParallelImagePulls",
)


class Finding(NamedTuple):
    rule: Rule
    sentence: str


def findings(listed: Mapping[Component, Flags], tree: Json, has_all_flags: bool) -> Iterator[Finding]:
    """Each rule that these flags and documents break.

    Without `has_all_flags`, a flag that is missing here may be on the node, and so refuses nothing.
    """
    given = {program: dict(listed.get(each, {})) for program, each in _COMPONENTS.items()}
    given |= {program: dict(_fields(tree.get(kind) or {})) for program, (kind, _) in _DOCUMENTS.items()}
    for rule in RULES:
        programs, _, name = rule.name.partition(" ")
        for program in programs.split(","):
            is_open = rule.is_refused and program in _COMPONENTS and not has_all_flags
            for sentence in _Check(given, program, is_open).broken(rule, name):
                yield Finding(rule, f"{_place(program)}: {sentence}")


def _fields(document: Json, prefix: str = "") -> Iterator[tuple[str, list[str]]]:
    """Each field by its dotted path, with its value or its list's items as text. A mapping has its keys."""
    for key, value in document.items():
        if value is not None and (isinstance(value, bool) or key in _WITH_ZERO or value not in (0, "0s")):
            items = value if isinstance(value, (list, dict)) else [value]
            yield f"{prefix}{key}", [str(each).lower() if isinstance(each, bool) else str(each) for each in items]
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{key}.")


def _place(program: str) -> str:
    return setting(_COMPONENTS[program].args_option if program in _COMPONENTS else _DOCUMENTS[program][0])


class _Check:
    """The rules for one program. `is_open` says that it may have further flags."""

    def __init__(self, given: dict[str, Flags], program: str, is_open: bool) -> None:
        self._given, self._program, self._is_open = given, program, is_open

    def broken(self, rule: Rule, name: str) -> Iterator[str]:
        checks: dict[type, Callable[[Any, str], Iterator[str]]] = {
            Needs: self._needs,
            Excludes: self._excludes,
            Harmful: self._harmful,
            Below: self._below,
            Within: self._within,
            OneOf: self._one_of,
        }
        return checks[type(rule)](rule, name)

    def _needs(self, rule: Needs, name: str) -> Iterator[str]:
        if (found := self._holding(name)) and not self._holding(rule.needed) and not self._is_open:
            program = self._program
            title = f"the {_COMPONENTS[program].title}" if program in _COMPONENTS else _DOCUMENTS[program][1]
            needed = " or ".join(map(self._shown, rule.needed.split(" | ")))
            yield f"with {found[0]}, {rule.effect.format(program=title)} without {needed}. Add that."

    def _excludes(self, rule: Excludes, name: str) -> Iterator[str]:
        if (found := self._holding(name)) and (others := self._holding(rule.other)):
            yield f"{found[0]} cannot be combined with {', '.join(others)}. {rule.fix}."

    def _harmful(self, rule: Harmful, name: str) -> Iterator[str]:
        yield from (f"with {found}, {rule.effect}. {rule.fix}." for found in self._holding(name))

    def _below(self, rule: Below, name: str) -> Iterator[str]:
        (low_name, low, has_low), (high_name, high, has_high) = map(self._or_default, (name, rule.other))
        least, most = _number(low), _number(high)
        if least is None or most is None or (self._is_open and not (has_low and has_high)):
            return
        bound = least * Fraction(rule.factor)
        if bound > most or (bound == most and not rule.may_equal):
            times = "" if rule.factor == "1" else f", and {rule.factor} times that"
            relation = "must not be above" if rule.may_equal else "must be below"
            enough = f"{math.ceil(bound) if rule.may_equal else math.floor(bound) + 1}{'s' * high[-1].isalpha()}"
            first, second = (
                each + " by default" * (not is_given) for each, is_given in ((low, has_low), (high, has_high))
            )
            yield (
                f"{low_name} is {first}{times or ', which'} {relation} {high_name}, {second}. "
                f"Lower the first, or set {high_name} to at least {enough}."
            )

    def _within(self, rule: Within, name: str) -> Iterator[str]:
        is_duration = rule.least[-1:].isalpha()
        for found, written in self._values(name):
            if not is_duration and not re.fullmatch(r"[-+]?([0-9_.]+(e[-+]?[0-9]+)?|0[xob]\w+)", written):
                unit = "milliseconds" if found.endswith(("-interval", "-timeout")) else "digits"
                yield f'{found} is "{written}", which is no plain number. Write it in {unit}, with no unit.'
            elif (number := _number(written)) is not None and (number or not is_duration):
                for bound, word, sign in ((rule.least, "least", -1), (rule.most, "most", 1)):
                    if (limit := _number(bound)) is not None and sign * (number - limit) > 0:
                        yield f"{found} is {written}, and the {word} that it takes is {bound}. Write {bound}."

    def _one_of(self, rule: OneOf, name: str) -> Iterator[str]:
        choices = rule.choices.split()
        for found, written in self._values(name):
            if written not in choices:
                yield f'{found} is "{written}", not one of {", ".join(choices)}.{suggestion(written, choices)}'

    def _values(self, pattern: str) -> list[tuple[str, str]]:
        """Each flag or field of that name, with each of its values that is not empty."""
        program, pattern = self._split(pattern)
        own = self._given[program]
        return [(name, each) for name in own if fnmatchcase(name, pattern) for each in own[name] if each]

    def _holding(self, condition: str) -> list[str]:
        """The flags or fields for which the condition holds, each as a message names it."""
        found = []
        for pattern, _, item in (each.partition("=") for each in condition.split(" | ")):
            for name, written in self._values(pattern):
                if item:
                    found += [f"{name} {each}" for each in values.words(written) if fnmatchcase(each, item)]
                elif written.lower() != "false":
                    found.append(name)
        return list(dict.fromkeys(found))

    def _or_default(self, reference: str) -> tuple[str, str, bool]:
        """The name for a message, the value, and whether the user gave that."""
        name, _, default = reference.partition(":")
        given = [written for _, written in self._values(name)]
        return self._shown(name), given[-1] if given else default, bool(given)

    def _split(self, reference: str) -> tuple[str, str]:
        program, _, name = reference.rpartition(" ")
        return program or self._program, name

    def _shown(self, reference: str) -> str:
        program, name = self._split(reference)
        return name.replace("=", " ", 1).replace("[*]", "*") + (
            "" if program == self._program else f" in {_place(program)}"
        )


def _number(written: str) -> Fraction | None:
    """A duration in seconds, or a plain number."""
    return amounts.seconds(written) if written[-1:].isalpha() else amounts.quantity(written)
