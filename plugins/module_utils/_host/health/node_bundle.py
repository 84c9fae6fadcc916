"""A node's part of the support bundle. Only what is listed here is read: no key, kubeconfig, Secret or user's pod."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from ..._addons import registry
from ..._model.base import documents, masking, toml, units
from ..._model.base.errors import PortsideError
from ..._model.base.masking import MASK
from ..._model.base.values import pretty
from ..._model.control_plane import components, encryption
from ..._model.health import scrubbing
from ..._model.node import containerd_config
from ..._model.proxy import mirrors, proxy_files
from ..kube.kubectl import SYSTEM, Kubectl
from ..kubeadm import claims, kubeadm
from ..node import cri, kubelet
from ..system import commands, files, machine, state

_LARGEST = 2**20
Source = tuple[str, Callable[[], str]]

_MOST_OF_ONE = 256 * 2**10
_UNITS = (
    "kubelet",
    "containerd",
    "portside-vip",
    "portside-ingress-vip",
    "keepalived",
    "firewalld",
    "portside-rule-keeper",
    *registry.of_all("units"),
)
_STATIC_PODS = [each.program for each in components.ALL]
_KUBEADM_PODS = [f"kube-system_{name}-" for name in (*_STATIC_PODS, "kube-proxy", "coredns")]
_COMMANDS = {
    "units": ("systemctl", "list-units", "--all", "--no-pager", "--type=service,swap"),
    "addresses": ("ip", "address"),
    "routes": ("ip", "route", "show", "table", "all"),
    "listeners": ("ss", "--listening", "--tcp", "--udp", "--numeric", "--processes"),
    "disks": ("df", "--human-readable", "--local", "--exclude-type=overlay", "--exclude-type=tmpfs"),
    "iptables": ("iptables-save",),
    "ip6tables": ("ip6tables-save",),
    "nftables": ("nft", "list", "ruleset"),
    "ufw": ("ufw", "status", "verbose"),
    "containerd-version": ("containerd", "--version"),
    "containerd-plugins": ("ctr", "plugins", "list"),
    "containers": ("ctr", "--namespace=k8s.io", "containers", "list"),
    "tasks": ("ctr", "--namespace=k8s.io", "tasks", "list"),
    "images": ("ctr", "--namespace=k8s.io", "images", "list", "--quiet"),
    "kubelet-version": ("kubelet", "--version"),
    "file-names": ("ls", "-lR", str(kubeadm.FOLDER), str(state.FOLDER)),
}
_PLAIN_FILES = (
    *("/etc/os-release", "/etc/hosts", "/etc/resolv.conf", "/proc/swaps", "/proc/meminfo", "/proc/loadavg"),
    *(kubeadm.KUBELET_FLAGS, proxy_files.ENVIRONMENT_FILE, str(state.path_of(state.PROGRAMS))),
)
_TABLES = ("nodes", "pods", "services", "endpointslices", "deployments", "daemonsets", "ingresses", "events")
_CONFIG_MAPS = ("kubeadm-config", "kubelet-config", "kube-proxy", "coredns")
_QUICKLY = "--request-timeout=10s"


def collect(most_bytes: int) -> dict[str, str]:
    """Read this node's part of the bundle, without secrets.

    Each file's name in the bundle, with its text. Logs come last, and share what room is left.
    """
    scrub = scrubbing.Scrubber(_secrets())
    found = {}
    for sources in (dict([*_state(), *_configuration(), *_cluster()]), dict(_logs())):
        texts = dict(zip(sources, commands.in_parallel(_read, sources.values(), 4)))
        for place, name in enumerate(sorted(texts, key=lambda name: len(texts[name]))):
            room = min(_MOST_OF_ONE, most_bytes // (len(texts) - place))
            if text := _tail(scrub(_tail(texts[name], 2 * _MOST_OF_ONE)), room):
                found[name] = text
                most_bytes -= len(text.encode())
    return found


def _read(reader: Callable[[], str]) -> str:
    try:
        return reader()
    except (PortsideError, OSError, ValueError) as error:
        return f"Left out: {error}\n"


def _tail(text: str, most_bytes: int) -> str:
    """The end of the text that fits. Whole lines only, as half a secret would not be recognised."""
    data, note = text.encode(errors="replace"), b"[the beginning is left out]\n"
    if len(data) > most_bytes:
        data = note + data[len(data) - most_bytes + len(note) :].partition(b"\n")[2] if most_bytes > len(note) else b""
    return data.decode()


def _output(program: str, *arguments: str) -> str:
    if not commands.find(program):
        return ""
    done = commands.run(program, *arguments, check=False, timeout=20)
    return done.stdout + done.stderr


def _state() -> Iterator[Source]:
    yield "state/machine.json", lambda: pretty(machine.facts())
    yield "state/cri.txt", lambda: pretty(scrubbing.document(cri.configuration()))
    for name, command in _COMMANDS.items():
        yield f"state/{name}.txt", partial(_output, *command)
    if kubeadm.has_apiserver():
        yield "state/certificates.txt", _certificates


def _certificates() -> str:
    asked = ("x509", "-noout", "-subject", "-enddate", "-ext", "subjectAltName", "-in")
    paths = sorted((kubeadm.FOLDER / "pki").rglob("*.crt"))
    return "\n".join(f"{path}\n{_output('openssl', *asked, str(path))}" for path in paths)


def _configuration() -> Iterator[Source]:
    manifests = [kubeadm.MANIFESTS / f"{name}.yaml" for name in _STATIC_PODS]
    as_yaml = [Path(kubelet.CONFIGURATION), Path(kubelet.OWN_FIELDS), *manifests]
    as_toml = [Path(containerd_config.CONFIGURATION), *Path(mirrors.HOSTS_FOLDER).glob("*/hosts.toml")]
    kinds: list[tuple[list[Path], Callable[[str], str]]] = [
        (list(map(Path, _PLAIN_FILES)), str),
        (as_yaml, _yaml),
        (as_toml, lambda text: containerd_config.render(scrubbing.document(toml.read(text)))),
        (sorted(Path(units.CNI_FOLDER).glob("*.conf*")), _yaml),
    ]
    for paths, shown in kinds:
        for path in filter(Path.is_file, paths):
            yield f"files{path}", partial(_file, path, shown)
    for unit in _UNITS:
        yield f"units/{unit}.txt", partial(_unit, unit)


def _file(path: Path, shown: Callable[[str], str]) -> str:
    return shown(files.read(path) or "")


def _yaml(text: str) -> str:
    return "---\n".join(documents.dump(scrubbing.document(each)) for each in documents.read(text))


def _unit(name: str) -> str:
    """The unit's files, with the values of Environment masked.

    A drop-in of the user's may give a service any secret, under any name.
    """
    text = commands.run("systemctl", "cat", f"{name}.service", check=False).stdout.replace("\\\n", " ")
    return re.sub(r"(?m)^([ \t]*Environment[ \t]*=[^=\n]*=).*", rf"\g<1>{MASK}", text)


def _cluster() -> Iterator[Source]:
    if not (kubectl := Kubectl()).has_cluster or not commands.find("kubectl"):
        return
    health = kubectl.run("get", "--raw=/readyz?verbose", "--request-timeout=5s", check=False, timeout=15)
    yield "cluster/readyz.txt", lambda: health.stdout + health.stderr
    if not health.ok and "readyz check failed" not in health.stderr:
        return
    for kind in _TABLES:
        yield f"cluster/{kind}.txt", partial(_table, kubectl, kind)
    yield "cluster/nodes.yaml", lambda: documents.dump(scrubbing.document(kubectl.get("nodes", _QUICKLY)))
    for name in _CONFIG_MAPS:
        yield f"cluster/{name}.yaml", partial(_config_map, kubectl, name)


def _table(kubectl: Kubectl, kind: str) -> str:
    return kubectl.run("get", kind, "--all-namespaces", "--output=wide", _QUICKLY, timeout=20).stdout


def _config_map(kubectl: Kubectl, name: str) -> str:
    found = kubectl.get("configmap", name, SYSTEM, _QUICKLY)
    data = found[0].get("data", {}) if found else {}
    return "".join(
        f"# {key}\n{text if key == 'Corefile' else _yaml(text)}\n"
        for key, text in data.items()
        if key != "kubeconfig.conf"
    )


def _logs() -> Iterator[Source]:
    """The journals and the logs of the cluster's own pods.

    From the disk, so that they are there when the API server is not.
    """
    journal = ("journalctl", "--no-pager", "--quiet", "--output=short-iso", "--lines=2000")
    for unit in _UNITS:
        yield f"logs/{unit}.log", partial(_output, *journal, f"--unit={unit}.service")
    yield "logs/kernel.log", partial(_output, *journal, "--dmesg", "--priority=warning")
    for folder in sorted(Path("/var/log/pods").glob("*/*")):
        if folder.parent.name.startswith((*_KUBEADM_PODS, *registry.of_all("pod_prefixes"))):
            for path in sorted(folder.glob("*.log"), key=lambda path: (len(path.name), path.name))[-2:]:
                yield f"logs/pods/{folder.parent.name}/{folder.name}-{path.name}", partial(_log, path)


def _log(path: Path) -> str:
    with path.open("rb") as file:
        start = file.seek(max(0, os.fstat(file.fileno()).st_size - 2 * _MOST_OF_ONE))
        text = file.read(2 * _MOST_OF_ONE).decode(errors="replace")
    return text.partition("\n")[2] if start else text


def _secrets() -> set[str]:
    """The secrets that this node holds, so that they can be masked wherever a log repeats them."""
    found: set[str] = set()
    for path in state.FOLDER.glob("*.json"):
        with suppress(ValueError):
            found.update(masking.secrets_in(json.loads(_small_text(path))))
    found.update(
        masking.secrets_in([_small_text(Path(path)) for path in (proxy_files.ENVIRONMENT_FILE, "/etc/environment")])
    )
    for path in _files_with_secrets():
        found.update(masking.secrets_in_file(_small_text(path)))
    return found


def _files_with_secrets() -> Iterator[Path]:
    yield from map(Path, (containerd_config.CONFIGURATION, encryption.FILE))
    yield from Path(mirrors.HOSTS_FOLDER).glob("*/hosts.toml")
    with suppress(PortsideError):  # a damaged record may be what the bundle is for
        yield from map(Path, claims.load(claims.FILES_PART))


def _small_text(path: Path) -> str:
    return (files.read(path) or "") if path.is_file() and path.stat().st_size <= _LARGEST else ""
