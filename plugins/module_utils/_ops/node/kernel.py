"""Kernel modules and sysctls, now and after a reboot."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial

from ..._host.kubeadm import claims, kubeadm
from ..._host.node import kubelet
from ..._host.system import files, linux, systemd
from ..._model.base import units
from ..._model.base.errors import PortsideError
from ..._model.node import kernel_settings
from ..._model.node.kernel_settings import INOTIFY, LEAST_INOTIFY
from .. import transaction
from ..plan import Plan

MODULES_FILE = "/etc/modules-load.d/portside.conf"
# Sorts after 99-sysctl.conf, where hardening guides switch forwarding off.
SYSCTL_FILE = "/etc/sysctl.d/99-zz-portside.conf"
# Sorts first, so that a value of the host's own wins.
INOTIFY_FILE = "/etc/sysctl.d/00-portside.conf"
FILES = (MODULES_FILE, SYSCTL_FILE, INOTIFY_FILE)


def converge(result: Plan, ipv6_interfaces: list[str], sysctls: Mapping[str, str], modules: Iterable[str]) -> None:
    """Set what every node needs, and the user's sysctls and modules. A dropped sysctl gets its old value back."""
    ours = {**kernel_settings.FORWARDING, **_for_ipv6(ipv6_interfaces)}
    # A container may not set the others, and nor may its kubelet.
    ours.update({name: value for name, value in kernel_settings.OF_KUBELET.items() if linux.may_set(name)})
    loaded = list(dict.fromkeys([*kernel_settings.MODULES, *modules, *kernel_settings.modules_for(sysctls)]))
    transaction.after_recovery(result, [SUBJECT], partial(_converge, ours=ours, theirs=sysctls, modules=loaded))


def _converge(result: Plan, ours: Mapping[str, str], theirs: Mapping[str, str], modules: list[str]) -> None:
    before = claims.load(SUBJECT.name).get("before", {})
    texts = {MODULES_FILE: _text(modules), SYSCTL_FILE: _sysctl_text({**ours, **theirs})}
    wanted = {**{name: value for name, value in before.items() if linux.may_set(name)}, **ours, **theirs}
    if not files.exists(INOTIFY_FILE) and linux.may_set(INOTIFY) and int(linux.sysctl(INOTIFY) or 0) < LEAST_INOTIFY:
        texts[INOTIFY_FILE] = _sysctl_text({INOTIFY: str(LEAST_INOTIFY)})
        wanted.setdefault(INOTIFY, str(LEAST_INOTIFY))
    live = {name: linux.sysctl(name) for name in wanted}
    differing = {name: value for name, value in wanted.items() if live[name] != value}

    count, old_texts = len(result.changes), {path: files.read(path) for path in texts}
    for path in (path for path in texts if texts[path] != old_texts[path]):
        result.change(f"write {path}", None, old_texts[path] or "", texts[path])
    for name in (name for name in modules if not linux.is_loaded(name)):
        result.change(f"load the kernel module {name}")
    for name, value in differing.items():
        result.change(f"set {name} to {value}")
    if len(result.changes) == count:
        return

    is_risky = kubeadm.is_member() and systemd.is_active(kubelet.UNIT) and differing.keys() & {*theirs, *before}
    tolerated = kubelet.bad_conditions() if is_risky else None
    kept = {name: found for name in theirs if (found := before.get(name) or live[name])}
    old = transaction.State(
        files={path: {"text": text or units.HEADER, "mode": 0o644} for path, text in old_texts.items()},
        sysctls={name: found for name in differing if (found := live[name])},
        claims={"before": before},
        tolerated=tolerated,
    )
    new_files: dict[str, files.File] = {path: {"text": text, "mode": 0o644} for path, text in texts.items()}
    new = transaction.State(files=new_files, sysctls=differing, claims={"before": kept}, tolerated=tolerated)
    transaction.plan(result, SUBJECT, old, new)


def _activate(wanted: transaction.State, trusted: bool) -> None:
    for name in wanted["files"][MODULES_FILE]["text"].removeprefix(units.HEADER).split():
        linux.load(name)
    for name, value in wanted["sysctls"].items():
        linux.set_sysctl(name, value)
        if (found := linux.sysctl(name)) != value:
            raise PortsideError(
                f'sysctls: the kernel makes "{found}" of {name} = {value}. Write that, or another value.'
            )
    if wanted["tolerated"] is not None:
        kubelet.await_healthy(wanted["tolerated"], trusted)


SUBJECT = transaction.Subject("kernel", "kernel configuration", _activate)


def _text(lines: Iterable[str]) -> str:
    return units.HEADER + "".join(f"{line}\n" for line in lines)


def _sysctl_text(sysctls: Mapping[str, str]) -> str:
    return _text(f"{name} = {value}" for name, value in sysctls.items())


def _for_ipv6(interfaces: list[str]) -> dict[str, str]:
    """The sysctls that forward IPv6.

    A host that forwards ignores router advertisements, and loses its default route, unless accept_ra is 2.
    """
    names = [f"net/ipv6/conf/{name}/accept_ra" for name in interfaces]
    listening = {name: "2" for name in names if (linux.sysctl(name) or "0") != "0"}
    return {**listening, "net.ipv6.conf.all.forwarding": "1"} if interfaces else {}
