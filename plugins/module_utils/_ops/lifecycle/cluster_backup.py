"""Put etcd's snapshot, the CAs and the encryption keys into one archive on this control plane."""

from __future__ import annotations

import time
from functools import partial
from pathlib import Path

from ..._host.control_plane import etcd, static_pods
from ..._host.kube import node_objects
from ..._host.kube.kubectl import Kubectl
from ..._host.kubeadm import ca, kubeadm
from ..._host.lifecycle import backup_data
from ..._host.node import this_node
from ..._host.system import commands, disks, files
from ..._model.base.errors import PortsideError, refuse
from ..._model.base.values import Json
from ..._model.control_plane import encryption, pod_files
from ..._model.control_plane.components import APISERVER
from ..._model.control_plane.static_pod import flags_of
from ..._model.hardening import cis
from ..._model.kubeadm.kubeadm_config import CLUSTER, INIT_FIELDS, Configuration, fixed_path
from ..control_plane import pod_change
from ..health import cluster_facts
from ..membership import handover
from ..plan import Options, Plan

_RESTART_SECONDS = 15


def plan(options: Options) -> Plan:
    """Plan a backup, which needs only etcd's data: it matters most when the rest is broken.

    Where etcd is down, its file is copied in place of a snapshot, with a warning.
    """
    result = Plan()
    pod = static_pods.read(APISERVER)[1]
    if not etcd.is_local():
        raise PortsideError("this cluster's etcd runs elsewhere, so take its snapshot there.")
    refuse(disks.unmounted() or disks.lost_data())
    if silence := commands.wait(etcd.why_silent, _RESTART_SECONDS, interval=1):
        result.warnings.append(
            f"{silence}. The backup is a copy of its file, and lacks what other members have written since it stopped."
        )
    settings, nodes = _settings_and_nodes()
    keys = [pod_files.on_host(pod, path) or path for path in flags_of(pod).get(encryption.FLAG, [])[-1:]]
    names = ("pod_cidr", "service_cidr", "cluster_domain", "cluster_name", "control_plane_endpoint")
    description = {
        **{name: settings.get(fixed_path(name)) for name in names},
        "kubernetes_version": settings[fixed_path("kubernetes_version")].removeprefix("v"),
        "created": time.time(),
        "ca_cert_hash": kubeadm.ca_hash(),
        "cluster_id": ca.cluster_id(),
        "nodes": nodes,
        "encryption_file": keys[0] if keys else None,
        "encryption_keys": encryption.fingerprints(files.read(keys[0]) or "") if keys else [],
        "keeps_encryption": cluster_facts.keeps_encryption(),
    }
    result.returns["origin"] = backup_data.origin(description)
    if not kubeadm.has_ca_key():
        result.warnings.append("The CA's key is not on this host, so the backup lacks it, and a restore needs it.")
    save = etcd.copy_database if silence else etcd.save_snapshot
    # A restore writes the profile's files anew. Out of the archive they would count as the user's, and outlast a reset.
    named = [path for path in handover.inputs() if path not in cis.FILES]
    write = partial(backup_data.save, Path(options["dest"]), description, [*keys, *named], save)
    result.change("back up etcd, the CAs and the encryption keys", write)
    return result


def _settings_and_nodes() -> tuple[Json, list[str]]:
    """The cluster's fixed values and its nodes. Without the API, what this host has on record, and no node."""
    kubectl, settings, nodes = Kubectl(), this_node.fixed(), []
    try:
        if reason := commands.wait(kubectl.why_not_ready, 0 if settings else pod_change.DOWN_SECONDS, interval=1):
            raise PortsideError(f"the API server is not ready: {reason}")
        nodes = node_objects.names(kubectl)
        settings = Configuration({CLUSTER: kubeadm.cluster_configuration(kubectl)}, INIT_FIELDS).fixed()
    except PortsideError:
        if not settings:
            raise
    return settings, nodes
