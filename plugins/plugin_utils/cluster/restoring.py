"""What restore.yml does with each host, and what it refuses before anything is stopped."""

from __future__ import annotations

from dataclasses import replace
from typing import cast

from ...module_utils._host.lifecycle import backup_file
from ...module_utils._model.base import addresses
from ...module_utils._model.base.errors import PREFIX, PortsideError
from ...module_utils._model.base.values import Json
from ...module_utils._model.control_plane import encryption
from ...module_utils._model.control_plane.components import APISERVER
from ...module_utils._model.health.facts import Facts, NodeFacts
from ...module_utils._model.kubeadm import cluster_ca, kubeadm_config
from ...module_utils._model.ports import ports
from ..backup import age
from ..inventory import effective, local_files
from ..inventory.checks import networking
from ..inventory.inventory import Inventory
from ..inventory.problems import Problems, first_few
from . import availability, encrypting, membership, network_policies, planning
from .desired_state import DesiredState

_BLANK: Json = {
    **dict.fromkeys(("role", "fixed", "ca_cert_hash", "cluster_id", "ca_certificate", "upgrading_to", "encryption")),
    **dict.fromkeys(("cni", "cni_file", "cluster_cni", "network_policies")),
    **{name: [] for name in ("nodes", "ready_nodes", "etcd_members", "expiring", "lost_data")},
    **dict.fromkeys(("is_joining", "answers", "keeps_encryption"), False),
}
# The settings that must be those of the backup. The rest is made anew from the inventory.
_MUST_MATCH = ("kubernetes_version", "pod_cidr", "service_cidr", "cluster_domain")


def verified_backup(name: str | None, identity: str | None, variables: Json) -> Json:
    """The path and the description of a backup on the controller, once it has passed its checksums."""
    if not name:
        raise PortsideError(f"Name the backup to restore, with -e {PREFIX}snapshot=FILE.")
    path = local_files.expanded(name).absolute()
    if not path.is_file():
        raise PortsideError(f"there is no file {path} on the controller. Name an archive from portside.k8s.backup.")
    with age.opened(path, identity, variables) as plain:
        description = backup_file.verify(path, plain)
    return {"path": str(path), "backup": {key: value for key, value in description.items() if key != "checksums"}}


def plan(inventory: Inventory, facts: Facts, in_play: list[str], backup: Json) -> DesiredState:
    """The plan for the hosts as they will be once they are cleared.

    The user's manifests cannot be checked before the restore, because that needs a running API server.
    """
    problems, inventory = Problems(), encrypting.as_kept(inventory, bool(backup.get("keeps_encryption")))
    _check_settings(inventory.cluster, backup, problems)
    source = membership.cluster_called(backup.get("cluster_name"), backup.get("control_plane_endpoint"), backup)
    for host in inventory.hosts:
        if host not in in_play:
            problems.add("a restore needs every host of the inventory. Include it, or take it out of there.", host)
        elif facts[host]["ca_cert_hash"] and not membership.is_same_cluster(facts[host], backup):
            problems.add(
                f"it belongs to another cluster than the backup does: to {membership.cluster_of(facts[host])}, and not "
                f"to {source}. Correct the inventory, or choose that cluster's backup.",
                host,
            )
    problems.raise_any()

    first = membership.roster(inventory, facts, in_play).acting
    for own in facts.values():
        networking.check_same_cni(inventory.cluster, own, facts[first], problems)
    problems.raise_any()
    endpoint = availability.endpoint(inventory.cluster, _cleared(facts[first], inventory.cluster))

    def is_kept(host: str) -> bool:
        own = facts[host]
        is_in_backup = own["name"] in backup["nodes"] and (own["member_since"] or 0) < backup["created"]
        # An adopted node has no kubelet of ours before its first upgrade, and so is not newer than any backup.
        version = own["kubelet_version"] or backup["kubernetes_version"]
        runs = (own["role"], own["endpoint"], version, own["upgrading_to"])
        return (
            is_in_backup
            and not own["problems"]
            and host not in inventory.control_planes
            and runs == ("worker", endpoint, backup["kubernetes_version"], None)
        )

    kept = list(filter(is_kept, in_play))
    after = {host: own if host in kept else _cleared(own, inventory.cluster) for host, own in facts.items()}
    after[first] = {**after[first], "ca_cert_hash": backup["ca_cert_hash"]}
    ordered = replace(inventory, control_planes=list(dict.fromkeys([first, *inventory.control_planes])))
    planned = planning.plan(ordered, after, in_play)
    gone = sorted(set(backup["nodes"]) - set(planned.node_names))
    deleted = (
        [f"The backup has the Node {first_few(gone)}, which the inventory does not. It is deleted."] if gone else []
    )
    is_off = inventory.cluster["network_policies"] is False
    kernels = {} if is_off else network_policies.kernel_problems({host: own["machine"] for host, own in facts.items()})
    return replace(
        planned,
        policy_problems=[f"{host}: {why}" for host, why in kernels.items()],
        warnings=[*planned.warnings, *deleted],
        cleared=[host for host in in_play if host not in kept],
        kept_nodes=[facts[host]["name"] for host in kept],
    )


def _cleared(own: NodeFacts, cluster: Json) -> NodeFacts:
    """The facts that the host will have once it is cleared."""
    others = {port: program for port, program in own["listeners"].items() if program not in ports.CLUSTER_PROGRAMS}
    found: Json = {**own, **_BLANK, **(own.get("once_cleared") or {}), "listeners": others}
    if own["role"] or own["has_run_kubeadm"]:
        # Its pod network goes too, with the interfaces and ports that it has now.
        found["leftovers"] = {"cni_files": [], "interfaces": [], "kubeadm_files": [], "etcd_folder": None}
        found["other_networks"] = [each for each in own["other_networks"] if not _is_of_cluster(each[1], cluster)]
        found["was_member"] = True
    return cast(NodeFacts, found)


def _is_of_cluster(network: str, cluster: Json) -> bool:
    """Whether a network of a member lies within that of its pods or Services."""
    return addresses.within(
        network.partition("/")[0], [*cluster["pod_cidr"].split(","), *cluster["service_cidr"].split(",")]
    )


def _check_settings(cluster: Json, backup: Json, problems: Problems) -> None:
    """Refuse settings that the backup's data cannot work with: its version, networks, CA and encryption keys."""
    for name in _MUST_MATCH:
        parse = kubeadm_config.INIT_FIELDS[name][1]
        if backup[name] and parse(backup[name]) != parse(cluster[name]):
            problems.add(
                f"{PREFIX}{name} is {cluster[name]}, and the backup is of a cluster with {backup[name]}. Set that."
            )
    if cluster["cluster_ca"] and cluster_ca.key_hash(cluster["cluster_ca"]) != backup["ca_cert_hash"]:
        problems.add(f"{PREFIX}cluster_ca: the backup has another CA, and a restore keeps that. Remove the setting.")
    named = effective.init_request(cluster).flags(APISERVER).get(encryption.FLAG, [None])[-1]
    path = encryption.FILE if cluster["encrypt_secrets"] else named
    if backup["encryption_file"] not in (None, path):
        fix = f"{PREFIX}encrypt_secrets: true"
        fix = fix if backup["encryption_file"] == encryption.FILE else f"{encryption.FLAG} in {PREFIX}apiserver_args"
        problems.add(f"The backup's Secrets need the keys in {backup['encryption_file']}. Set {fix}.")
    for file in (file for file in cluster["control_plane_files"] if file["dest"] == path):
        with problems.catching(f"{PREFIX}control_plane_files: {path}: "):
            if not set(backup["encryption_keys"]) <= set(encryption.fingerprints(file["content"])):
                problems.add(f"{PREFIX}control_plane_files: {path} lacks a key that the backup has. Add it from there.")
