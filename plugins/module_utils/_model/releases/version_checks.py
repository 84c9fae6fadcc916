"""Check flags and fields against what the chosen version of Kubernetes has."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from ..base import masking, values
from ..base.errors import PortsideError, refuse, setting, suggestion
from ..base.values import Json, dig
from ..control_plane import components
from ..control_plane.flags import Flags, from_extra_args
from ..kubeadm.kubeadm_config import CLUSTER, INIT, JOIN, KUBE_PROXY
from ..kubeadm.kubeadm_config import KUBELET as KUBELET_CONFIG
from . import field_names, versions
from .field_table import COMPLETE_UP_TO
from .flag_table import FLAGS
from .version_facts import API, BY_NAME, GATES, KUBEADM_GATES, KUBELET, LOCKED, PLUGINS, Added, Gone

_MODES = ("iptables", "nftables", "ipvs")
# Each type of flag, with the values that Go takes and what to say of any other.
_FLAG_FORMS = {
    "boolean": (r"[01tTfF]|[Tt]rue|TRUE|[Ff]alse|FALSE", "is neither true nor false. Write one of those"),
    "integer": (
        r"[-+]?([0-9][0-9_]*|0[xXoObB][0-9a-fA-F_]+)",
        "is not a whole number. Write only digits, with no unit",
    ),
    "duration": (
        r"[-+]?(0|([0-9.]+(ns|[u\u00b5\u03bcm]?s|m|h))+)",
        "is not a duration, or has a missing unit. Write it like 90s, 15m or 48h; there are no days",
    ),
}


def check(version: str, listed: Mapping[components.Component, Flags], tree: Json) -> None:
    """Refuse the flags, fields and feature gates that this version of Kubernetes does not take."""
    minor = versions.minor(version)
    problems = list(_problems(minor, listed, tree))
    if re.search("-(alpha|beta)", version):  # it may predate any change of its own minor
        earlier = set(_problems(minor - 1, listed, tree))
        problems = [problem for problem in problems if problem in earlier]
    refuse(problems)


def warnings(version: str, tree: Json) -> list[str]:
    """A sentence for each field that is deprecated, or unknown in a version newer than our tables."""
    found = []
    if versions.minor(version) >= 35 and _mode(tree) == "ipvs":
        found.append(f'{setting(KUBE_PROXY)}.mode: "ipvs" is deprecated since Kubernetes 1.35. Choose nftables.')
    if versions.minor(version) > COMPLETE_UP_TO:
        found += [f"{problem} kubeadm will refuse it, unless it is new." for problem in _unknown_fields(tree)]
    return found


def needs_cgroup_v2(version: str) -> bool:
    """Whether that version's kubelet refuses cgroup v1, unless failCgroupV1 is turned off."""
    return versions.minor(version) >= 35


def containerd_warning(kubernetes_version: str, containerd_version: str) -> str | None:
    """A warning if containerd is too old for that version of Kubernetes."""
    if versions.minor(kubernetes_version) < 35 or not versions.is_containerd_1(containerd_version):
        return None
    return (
        f"containerd {containerd_version} cannot tell the kubelet its cgroup driver. kubeadm warns of that from "
        "Kubernetes 1.35, and 1.38 is due to refuse it. Choose containerd 2."
    )


def _problems(minor: int, listed: Mapping[components.Component, Flags], tree: Json) -> Iterator[str]:
    for subject, program, given in _flag_sets(listed, tree):
        yield from _flag_problems(minor, subject, program, given)
    for (kind, path), fact in BY_NAME.items():
        if kind in (CLUSTER, KUBELET_CONFIG, KUBE_PROXY) and dig(tree, kind, *path.split(".")) is not None:
            yield from _version_problem(minor, fact, f"{setting(kind)}.{path}: this field")
    if minor <= COMPLETE_UP_TO:
        yield from _unknown_fields(tree)
    for name in _mapping(dig(tree, CLUSTER, "featureGates")):
        yield from _version_problem(
            minor, BY_NAME.get((KUBEADM_GATES, name)), f"{setting(CLUSTER)}.featureGates: {name}"
        )
    for kind in (KUBELET_CONFIG, KUBE_PROXY):
        yield from _gate_problems(minor, f"{setting(kind)}.featureGates", _mapping(dig(tree, kind, "featureGates")))
    mode, place, choose = _mode(tree), f"{setting(KUBE_PROXY)}.mode", f"Choose one of {', '.join(_MODES)}."
    if mode == "userspace":
        yield f'{place}: "userspace" was removed in Kubernetes 1.26. {choose}'
    elif mode not in ("", *_MODES):
        yield f'{place}: "{mode}" is not a mode of kube-proxy on Linux. {choose}{suggestion(mode, _MODES)}'


def _unknown_fields(tree: Json) -> Iterator[str]:
    for kind in field_names.KINDS:
        for path, hint in field_names.unknown(kind, tree.get(kind)):
            if (kind, path) not in BY_NAME:
                yield f'{setting(kind)}: unknown field "{path}". {hint}'


def _flag_sets(listed: Mapping[components.Component, Flags], tree: Json) -> Iterator[tuple[str, str, Flags]]:
    """Each place that holds flags: its name, its program and the flags."""
    for component in components.PROXIED:
        given, path = listed.get(component, {}), (CLUSTER, *component.section, "extraArgs")
        extra = _extra_args(dig(tree, *path))  # `given` has these too
        own = {name: written for name, written in given.items() if name not in extra}
        yield setting(component.args_option), component.program, own
        yield setting(".".join(path)), component.program, extra
    for kind in (INIT, JOIN):
        path = (kind, "nodeRegistration", "kubeletExtraArgs")
        yield ".".join(path), KUBELET, _extra_args(dig(tree, *path))


def _flag_problems(minor: int, subject: str, program: str, given: Flags) -> Iterator[str]:
    known = FLAGS.get(program, {})
    for name, written in given.items():
        shown = f'{name} ("{written[-1]}")' if written and masking.tree(written, name) == written else name
        yield from _version_problem(minor, BY_NAME.get((program, name)), f"{subject}: {shown}")
        if name not in known and (program, name) not in BY_NAME and (meant := _one_typo_away(name, known)):
            yield f"{subject}: unknown flag: --{name}. Did you mean {meant}?"
        if known.get(name) in _FLAG_FORMS:
            form, cause = _FLAG_FORMS[known[name]]
            yield from (f'{subject}: {name}: "{value}" {cause}.' for value in written if not re.fullmatch(form, value))
        items = [item.strip() for value in written for item in value.split(",")]
        if program == API and name in ("enable-admission-plugins", "disable-admission-plugins", "admission-control"):
            for item in items:
                yield from _version_problem(minor, BY_NAME.get((PLUGINS, item)), f"{subject}: {name}: {item}")
        if name == "feature-gates":
            pairs = (item.removeprefix("kube:").partition("=") for item in items)
            # A component that emulates an earlier minor has that minor's locks, which may be none.
            gates = {gate.strip(): None if "emulated-version" in given else value for gate, _, value in pairs}
            yield from _gate_problems(minor, f"{subject}: {name}", gates)


def _one_typo_away(name: str, known: Iterable[str]) -> str | None:
    """The known flag that differs by one letter. Any other name is left to the program, which may be newer."""
    for close in difflib.get_close_matches(name[:200], known, n=1, cutoff=0.85):
        shared = sum(block.size for block in difflib.SequenceMatcher(None, name, close).get_matching_blocks())
        if max(len(name), len(close)) - shared <= 1:
            return close
    return None


def _gate_problems(minor: int, subject: str, gates: Json) -> Iterator[str]:
    for name, value in gates.items():
        gone = list(_version_problem(minor, BY_NAME.get((GATES, name)), f"{subject}: {name}"))
        yield from gone
        since, locked = LOCKED.get(name, (minor + 1, None))
        if not gone and minor >= since and _as_boolean(value) is (not locked):
            earlier = " or earlier" if since == min(first for first, _ in LOCKED.values()) else ""
            yield (
                f"{subject}: {name} cannot be {str(not locked).lower()}: it was locked to {str(locked).lower()} in "
                f"Kubernetes 1.{since}{earlier}. Remove it."
            )


def _version_problem(minor: int, fact: Gone | Added | None, subject: str) -> Iterator[str]:
    """A sentence if the subject was removed before that minor, or came after it."""
    if isinstance(fact, Gone) and minor >= fact.minor:
        yield f"{subject} was removed in Kubernetes 1.{fact.minor}{'' if fact.is_exact else ' or earlier'}. {fact.fix}."
    if isinstance(fact, Added) and minor < fact.minor:
        yield f"{subject} came with Kubernetes 1.{fact.minor}. Remove it, or choose that version or a later one."


def _mode(tree: Json) -> str:
    mode = dig(tree, KUBE_PROXY, "mode")
    return mode.strip() if isinstance(mode, str) and not _as_boolean(dig(tree, CLUSTER, "proxy", "disabled")) else ""


def _extra_args(entries: object) -> Flags:
    """The flags in an extraArgs list. Whoever applies a malformed list refuses it, so here it has none."""
    with suppress(PortsideError, TypeError):
        return {str(name).replace("_", "-"): given for name, given in from_extra_args(entries).items()}
    return {}


def _mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def _as_boolean(value: object) -> bool | None:
    with suppress(PortsideError):
        return values.boolean(value) if isinstance(value, (bool, str)) else None
    return None
