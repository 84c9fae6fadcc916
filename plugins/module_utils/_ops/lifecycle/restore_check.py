"""Refuse, while the old cluster still runs, the settings that could not build a cluster on the unpacked backup."""

from __future__ import annotations

from functools import partial

from ..._addons.traefik import manifest as traefik
from ..._host.control_plane import flag_check
from ..._host.lifecycle import backup_data
from ..._model.base.errors import collecting, refuse
from ..._model.base.values import Json
from ..._model.control_plane import etcd_space, static_pod
from ..._model.control_plane.components import ETCD
from ..._model.ports import placeholders, ports
from ..kube import kube_apply
from ..kubeadm import kubeadm_init
from ..plan import Options, Plan
from ..proxy import node_proxy
from . import cluster_restore


def plan(options: Options) -> Plan:
    result = Plan(returns={"overrides": []})
    result.not_checked.append("whether the settings suit the backup's data, and the programs accept the flags")
    with result.on_failure(cluster_restore.discard_unpacked):
        result.then(partial(_check, options))
    return result


def _check(options: Options) -> None:
    backup, problems = backup_data.contents(), list[str]()
    with collecting(problems):
        asked, pods = kubeadm_init.rehearse_first_start(options["init"], backup_data.unpacked_files())
        for component, pod in pods.items():
            image = static_pod.container_of(pod)["image"]
            flag_check.check(component, static_pod.flags_of(pod), image, is_running=False)
        problems += _port_problems(backup, asked.node_ports.allowed, asked.node_ports.reserved, options["public_ports"])
        if not etcd_space.has_room(backup["size"], quota := etcd_space.quota_of(asked.flags(ETCD))):
            problems.append(
                f"The backup's data takes {etcd_space.mebibytes(backup['size'])}, which leaves no room in etcd's quota "
                f"of {etcd_space.mebibytes(quota)}. To restore it, {etcd_space.quota_advice(backup['size'])}."
            )
    # With "none", flannel may have come from cni_flannel in the user's own play.
    if backup["cni"] not in (None, options["cni"]) and (backup["cni"], options["cni"]) != ("flannel", "none"):
        problems.append(
            f"portside_cni is {options['cni']}, and the backup is of a cluster with {backup['cni']}. Set that."
        )
    if backup.get("network_policies"):
        problems += [f"The backup's cluster enforces NetworkPolicies. {each}" for each in options["policy_problems"]]
    for url in options["manifest_urls"]:
        with collecting(problems):
            kube_apply.load(url, node_proxy.stored())
    refuse(problems)


def _port_problems(backup: Json, allowed: str | None, reserved: list[int] | None, public: list[int]) -> list[str]:
    usable = ports.port_set(allowed or ports.DEFAULT_RANGE) - {*(reserved or []), *public}
    return [
        f"The backup's Service {name} has the node port {number}, which is outside portside_node_port_range, "
        "reserved, or a port of the ingress. Allow it for the restore, and move the Service afterwards."
        for name, numbers in backup["node_ports"].items()
        if name.partition("/")[0] not in (traefik.NAMESPACE, placeholders.NAMESPACE)
        for number in numbers
        if number not in usable
    ]
