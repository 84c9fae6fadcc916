"""What refuses a static pod's restart while the old pod still runs."""

from __future__ import annotations

from ..._host.control_plane import etcd, flag_check
from ..._host.kubeadm import kubeadm
from ..._host.lifecycle import expiry
from ..._model.base.errors import PortsideError, about
from ..._model.base.values import Json
from ..._model.control_plane import encryption, flag_rules, pod_files
from ..._model.control_plane.components import APISERVER, Component
from ..._model.control_plane.static_pod import container_of, flags_of
from . import pod_design
from .pod_design import Design, Supplied


def before_restart(component: Component, pod: Json, made: Design, supplied: Supplied, allow_irreversible: bool) -> None:
    old, new = flags_of(pod), flags_of(made.pod)
    flag_rules.check_change(component, old, new, allow_irreversible)
    if new != old:
        flag_check.check(component, new, container_of(pod)["image"])
    if component == APISERVER:
        _check_client_ca(made, supplied)
    etcd.require_health(but=kubeadm.node_name())


def keeps_keys(pod: Json, working: Supplied, new_pod: Json, supplied: Supplied) -> None:
    def keys(each: Json, known: Supplied) -> set[tuple[str, ...]]:
        paths = [pod_files.on_host(each, path) or path for path in flags_of(each).get(encryption.FLAG, [])]
        with about(encryption.FLAG):
            return {key for path in paths for key in encryption.all_keys(pod_design.content(path, known))}

    if lost := sorted(name for name, *_ in keys(pod, working) - keys(new_pod, supplied)):
        raise PortsideError(
            f"the new encryption configuration lacks the key {', '.join(lost)}, and whatever is still encrypted with "
            "it could no longer be read. Keep the key, or set allow_irreversible: true."
        )


def _check_client_ca(made: Design, supplied: Supplied) -> None:
    for path in flags_of(made.pod).get("client-ca-file", [])[-1:]:
        source = pod_files.on_host(made.pod, path) or path
        if source in made.inputs and not expiry.is_own_ca(pod_design.content(source, supplied)):
            raise PortsideError(
                f"client-ca-file: {source} lacks the cluster's CA, so no kubelet or administrator could log in. "
                f"Append {kubeadm.CA} to it."
            )
