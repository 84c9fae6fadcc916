"""Put etcd's snapshot, the CAs and the encryption keys into one archive on this control plane."""

from __future__ import annotations

import os
import tempfile
import time
from functools import partial
from pathlib import Path

from .._host import backup_file, etcd, files, kubeadm, node_objects, static_pods
from .._host.kubectl import Kubectl
from .._model import encryption, pod_files
from .._model.components import APISERVER
from .._model.errors import PortsideError
from .._model.kubeadm_config import CLUSTER, INIT_FIELDS, Configuration
from .._model.static_pod import flags_of
from .._model.values import Json
from . import handover, pod_change
from .plan import Options, Plan


def plan(options: Options) -> Plan:
    kubectl, result = Kubectl(), Plan()
    pod_change.require_server(kubectl)
    if not etcd.is_local():
        raise PortsideError("this cluster's etcd runs elsewhere, so take its snapshot there.")
    stored = Configuration({CLUSTER: kubeadm.cluster_configuration(kubectl)}, INIT_FIELDS)
    pod = static_pods.read(APISERVER)[1]
    keys = [pod_files.on_host(pod, path) or path for path in flags_of(pod).get(encryption.FLAG, [])[-1:]]
    names = ("pod_cidr", "service_cidr", "cluster_domain", "cluster_name", "control_plane_endpoint")
    description = {
        **{name: stored.get(name) for name in names},
        "kubernetes_version": stored.get("kubernetes_version").removeprefix("v"),
        "created": time.time(),
        "ca_cert_hash": kubeadm.ca_hash(),
        "nodes": node_objects.names(kubectl),
        "encryption_file": keys[0] if keys else None,
        "encryption_keys": encryption.fingerprints(files.read(keys[0]) or "") if keys else [],
    }
    paths = {*map(str, kubeadm.CA.parent.rglob("*")), *keys, *handover.inputs()}
    if not kubeadm.has_ca_key():
        result.warnings.append("The CA's key is not on this host, so the backup lacks it, and a restore needs it.")
    write = partial(_write, Path(options["dest"]), description, list(filter(os.path.isfile, paths)))
    result.change("back up etcd, the CAs and the encryption keys", write)
    return result


def _write(path: Path, description: Json, paths: list[str]) -> None:
    """The archive goes to whoever owns its folder, who then fetches it."""
    with tempfile.NamedTemporaryFile(dir="/var/lib", prefix=".portside-") as snapshot:
        etcd.save_snapshot(Path(snapshot.name))
        backup_file.write(path, description, Path(snapshot.name), {each: Path(each) for each in paths})
    os.chown(path, path.parent.stat().st_uid, -1)
