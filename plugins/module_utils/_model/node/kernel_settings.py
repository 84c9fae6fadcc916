"""Sysctls, kernel modules and packages: ours, and the user's."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping

from ..base import values
from ..base.errors import PortsideError, about, each, setting
from ..base.values import Json, dig

MODULES = ("overlay", "br_netfilter")
FORWARDING = {
    "net.ipv4.ip_forward": "1",
    "net.bridge.bridge-nf-call-iptables": "1",
    "net.bridge.bridge-nf-call-ip6tables": "1",
}
# The kubelet sets these at each start. With protectKernelDefaults it exits instead, unless it finds them set.
OF_KUBELET = {
    "vm.overcommit_memory": "1",
    "vm.panic_on_oom": "0",
    "kernel.panic": "10",
    "kernel.panic_on_oops": "1",
    "kernel.keys.root_maxkeys": "1000000",
    "kernel.keys.root_maxbytes": "25000000",
}
# The default is 128 for all of root's processes, and every container's shim takes some.
INOTIFY, LEAST_INOTIFY = "fs.inotify.max_user_instances", 8192
# The sysctls that exist only once a module is loaded, by the start of their names.
_OF_MODULES = {
    "net.netfilter.nf_conntrack": "nf_conntrack",
    "net.nf_conntrack": "nf_conntrack",
    "net.ipv4.vs.": "ip_vs",
}
# kube-proxy sets each from a field of its section conntrack, unless that has this value.
_OF_KUBE_PROXY = {
    "net.netfilter.nf_conntrack_max": ("maxPerCore", 0),
    "net.nf_conntrack_max": ("maxPerCore", 0),
    "net.netfilter.nf_conntrack_tcp_timeout_established": ("tcpEstablishedTimeout", "0s"),
    "net.netfilter.nf_conntrack_tcp_timeout_close_wait": ("tcpCloseWaitTimeout", "0s"),
}
_SWAPPED = str.maketrans("./", "/.")
_COMMENT = re.compile(r"(?m)^[ \t]*;.*|(?:^|[ \t])#.*")
# A value may have spaces and commas, so only a line's end or the next name ends it.
_BETWEEN_PAIRS = re.compile(r"\n|(?<![,;\s])[,; \t]+(?=[a-z]+[./][\w./*-]+ *=)")


def sysctls(value: object) -> dict[str, str]:
    """Parse a mapping, the lines of a sysctl.conf, or entries with `name` and `value`."""
    found: dict[str, str] = {}
    for written, given in (pair for item in values.items(value) for pair in _pairs(item)):
        name = _name(written)
        with about(name):
            text = _value(given)
            if found.setdefault(name, text) != text:
                raise PortsideError("it is given twice, with different values. Keep one.")
            _refuse_ours(name, text)
    return found


def path_of(name: str) -> str:
    """The sysctl's file. As in sysctl.conf, a slash among dots stands for the dot in an interface's name."""
    return f"/proc/sys/{name if re.match(r'[a-z]+/', name) else name.translate(_SWAPPED)}"


def modules(value: object) -> list[str]:
    """Parse names of kernel modules, in the kernel's own spelling."""

    def one(word: str) -> str:
        if not re.fullmatch(r"\w[\w-]*", name := word.removesuffix(".ko"), re.ASCII):
            raise PortsideError(f'"{word}" is not the name of a module. Its options belong in /etc/modprobe.d.')
        return name.replace("-", "_")

    return list(dict.fromkeys(each(one, _names(value))))


def packages(value: object) -> list[str]:
    """Parse names of packages."""

    def one(word: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9][\w.+-]*[\w+]", word, re.ASCII):
            raise PortsideError(f'"{word}" is not the name of a package. Give the name alone, with no version.')
        return word

    return list(dict.fromkeys(each(one, _names(value))))


def modules_for(names: Collection[str]) -> list[str]:
    """The modules without which these sysctls do not exist."""
    return sorted({module for start, module in _OF_MODULES.items() for name in names if name.startswith(start)})


def overwritten(given: Mapping[str, str], kube_proxy: Json) -> Iterator[str]:
    """A sentence for each of these sysctls that kube-proxy would set to a value of its own."""
    for name in sorted(given.keys() & _OF_KUBE_PROXY.keys()):
        field, off = _OF_KUBE_PROXY[name]
        if dig(kube_proxy, "conntrack", field) not in (off, "0"):
            fix = f"Set conntrack.{field} to {off} in {setting('kube_proxy_config')}."
            yield f"kube-proxy sets {name} at each start. {fix}"


def _names(value: object) -> list[str]:
    """Parse a list of names, or the text of a file that has them."""
    if any(isinstance(item, (bool, dict)) for item in values.items(value)):
        raise PortsideError("expected names. Write them like [a, b], or remove the setting.")
    texts = [_COMMENT.sub("", values.text(item)) for item in values.items(value)]
    return values.words([_refuse_ini_comment(text) for text in texts])


def _refuse_ini_comment(text: str) -> str:
    if re.search(r"\s;", text):
        raise PortsideError(
            '" ;" may start a comment, or separate two entries. '
            'Start a comment with "#", and put commas between entries.'
        )
    return text


def _pairs(item: object) -> list[tuple[str, object]]:
    if isinstance(item, str):
        text = _COMMENT.sub("", values.without_bullets(values.text(item)))
        pairs = list(filter(None, (pair.strip(",; \t\r") for pair in _BETWEEN_PAIRS.split(text))))
        if all(re.fullmatch(r"[\w./*-]+ *=[^=]*", pair) for pair in pairs):
            return [(pair.partition("=")[0], _refuse_ini_comment(pair.partition("=")[2])) for pair in pairs]
    found = values.mapping(item)
    if {"name", "value"} <= found.keys():
        values.mapping_with(found, ("name", "value"))
        return [(found["name"], found["value"])]
    return [(".".join(map(str, path)), value) for path, value in values.leaves(found)]


def _name(written: object) -> str:
    """The sysctl's name, with dots."""
    name = values.word(written).removeprefix("/proc/sys/")
    name = name.translate(_SWAPPED) if re.match(r"[a-z]+/", name) else name
    if not re.fullmatch(r"[a-z]+(\.[\w-]+(/[\w-]+)*)+", name, re.ASCII):
        raise PortsideError(f'"{written}" is not the name of one sysctl. Write it in full, like vm.max_map_count.')
    return name


def _value(given: object) -> str:
    if isinstance(given, bool):
        return str(int(given))
    if not (text := " ".join(values.line(str(values.text(each)).replace("\t", " ")) for each in values.items(given))):
        raise PortsideError("it has no value. Give one, or remove it.")
    return " ".join(text.split())


def _refuse_ours(name: str, value: str) -> None:
    needed = {**FORWARDING, "net.ipv4.conf.all.forwarding": "1"}
    if needed.get(name, value) != value:
        raise PortsideError(f"pods have no network unless it is {needed[name]}. Remove it.")
    if OF_KUBELET.get(name, value) != value:
        raise PortsideError(f"the kubelet sets it to {OF_KUBELET[name]} at each start. Remove it.")
    if name == "net.ipv4.ip_local_reserved_ports":
        raise PortsideError(
            "the node ports are in that list. Put yours in a file in /etc/sysctl.d, and we add to them."
        )
