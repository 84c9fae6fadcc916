"""What we have set in each part of the cluster, so that a setting which is removed loses its effect."""

from __future__ import annotations

from ..._model.base.values import Json
from ..system import files, state

KUBELET_PART, KUBE_PROXY_PART, COREDNS_PART = "kubelet", "kube-proxy", "coredns"
CERTIFICATE_PART, FILES_PART, ENCRYPTION_PART, SETTINGS_PART = "certificate", "files", "encryption", "settings"


def load(part: str) -> Json:
    return state.load(_name(part)) or {}


def save(part: str, record: Json) -> None:
    """Store the record without its empty values, if that differs from the stored one."""
    if (filled := {key: value for key, value in record.items() if value}) != load(part):
        state.save(_name(part), filled)


def forget(part: str) -> None:
    state.forget(_name(part))


def forget_all(but: str) -> None:
    for path in list(state.FOLDER.glob(state.path_of(_name("*")).name)):
        if path != state.path_of(_name(but)):
            files.remove(path)


def _name(part: str) -> str:
    return f"applied-{part}"
