"""What we have set in each part of the cluster, so that a setting which is removed loses its effect."""

from __future__ import annotations

from .._model import components, flags
from .._model.kubeadm_config import CLUSTER, KUBE_PROXY, KUBELET
from .._model.values import Json
from . import files, state

KUBELET_PART, KUBE_PROXY_PART, COREDNS_PART = "kubelet", "kube-proxy", "coredns"
CERTIFICATE_PART, FILES_PART, ENCRYPTION_PART, SETTINGS_PART = "certificate", "files", "encryption", "settings"


def load(part: str) -> Json:
    stored = state.load(_name(part))
    return _from_init_record(part) if stored is None else stored


def save(part: str, record: Json) -> None:
    if _tidy(record) != load(part):
        state.save(_name(part), _tidy(record))


def forget(part: str) -> None:
    state.forget(_name(part))


def forget_all(but: str) -> None:
    for path in list(state.FOLDER.glob(state.path_of(_name("*")).name)):
        if path != state.path_of(_name(but)):
            files.remove(path)


def _name(part: str) -> str:
    return f"applied-{part}"


def _tidy(record: Json) -> Json:
    return {key: value for key, value in record.items() if value}


def _from_init_record(part: str) -> Json:
    """Where only `kubeadm init` has set a part, its record may list those values among the fixed ones."""
    record = state.load(state.INIT) or {}
    fixed = record.get("fixed", {})
    found: Json = {}
    for component in (each for each in components.ALL if each.name == part):
        for kind, key in (("flags", "extraArgs"), ("volumes", "extraVolumes"), ("envs", "extraEnvs")):
            entries = fixed.get(".".join((CLUSTER, *component.section, key))) or []
            found[kind] = {entry["name"]: "config" for entry in entries}
    if part == components.APISERVER.name:
        sources = {flags.NODE_PORT_RANGE: "node_port_range"}
        found["flags"] = {name: sources.get(name, "apiserver_args") for name in record.get("flags", [])}
    elif part == CERTIFICATE_PART:
        found["names"] = dict.fromkeys(fixed.get(f"{CLUSTER}.apiServer.certSANs") or [], "cert_sans")
    elif part == COREDNS_PART:
        found["corefile"] = bool(fixed.get("Corefile"))
    elif kind := {KUBELET_PART: KUBELET, KUBE_PROXY_PART: KUBE_PROXY}.get(part, ""):
        dotted = [path.removeprefix(f"{kind}.") for path in fixed if path.startswith(f"{kind}.")]
        # Only the keys of the eviction mappings, such as nodefs.available, hold a dot themselves.
        found["paths"] = sorted(path.split(".", 1 if path.startswith("eviction") else -1) for path in dotted)
    return _tidy(found)
