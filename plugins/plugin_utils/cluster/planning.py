"""Plan a build, a change or an upgrade from the settings and the hosts' facts, or refuse it."""

from __future__ import annotations

import time
from dataclasses import replace

from ...module_utils._model.base import addresses, masking
from ...module_utils._model.base.errors import DOCUMENTS, PREFIX, SITE, UPGRADE, as_variables, command
from ...module_utils._model.base.values import Json
from ...module_utils._model.control_plane.components import ETCD
from ...module_utils._model.health.facts import Facts, NodeFacts
from ...module_utils._model.kube import key_pair
from ...module_utils._model.kubeadm import cluster_ca, kubeadm_config
from ...module_utils._model.kubeadm.intent import Intent
from ...module_utils._model.node import containerd_config
from ...module_utils._model.ports import ports
from ...module_utils._model.proxy import no_proxy
from ...module_utils._model.releases import upgrades
from ..inventory import effective, settings
from ..inventory.checks import networking
from ..inventory.inventory import Inventory
from ..inventory.problems import Problems, first_few
from . import availability, encrypting, host_checks, membership, network_policies, upgrading
from .desired_state import DesiredState, Survey


@as_variables()
def plan(
    inventory: Inventory, facts: Facts, in_play: list[str], is_upgrade: bool = False, is_adoption: bool = False
) -> DesiredState:
    """The desired state. Raises with all problems that the facts show.

    `facts` has the hosts of the play and the control planes that answer; before the cluster is built, every host.
    """
    roster = membership.roster(inventory, facts, in_play)
    first, problems = facts[roster.acting], Problems()
    inventory = replace(inventory, control_planes=list(dict.fromkeys([roster.acting, *inventory.control_planes])))
    is_kept = any(facts[host]["keeps_encryption"] for host in (roster.acting, *roster.members))
    inventory = encrypting.as_kept(inventory, is_kept)
    inventory = network_policies.decided(inventory, facts, problems)
    host_checks.check(inventory, facts, in_play, problems)
    membership.check(inventory, facts, in_play, roster, problems)
    if not is_adoption:
        membership.check_ours(facts, roster, problems)
    _check_nodes(inventory, facts, problems)
    networking.check_hosts(inventory, facts, problems)
    availability.check_floating(inventory, facts, roster, problems)
    floating = availability.ingress_hosts(inventory, facts, problems)
    _check_certificates(facts, problems)
    _check_ca(inventory.cluster, first, roster.acting, problems)
    if not is_upgrade:
        _check_ingress_certificate(inventory.cluster, first, problems)
    if first["problems"] or first.get("lost_data"):
        problems.raise_any()

    cluster = {**inventory.cluster, "control_plane_endpoint": availability.endpoint(inventory.cluster, first)}
    moving = availability.hosts_to_move(inventory, facts, in_play, roster, problems)
    reserved = networking.reserved_ports(inventory)
    shared = {"encrypt_secrets": None} if encrypting.is_in_stages(cluster, facts, roster) else {}

    def request(host: str, shared: Json = shared) -> Intent:
        own = {"node_name": facts[host]["name"], "node_address": facts[host]["address"], "node_port_reserved": reserved}
        return effective.init_request(cluster, {**own, **shared})

    for host in (host for host in roster.members if not facts[host]["problems"]):
        _check_fixed(request(host).configuration.fixed(), facts[host], problems, host in moving, is_upgrade)
    if not is_upgrade:
        upgrading.check_finished(cluster, facts, in_play, roster, problems)
    joining = [host for host in in_play if facts[host]["role"] is None and host != roster.acting]
    new_planes = [host for host in joining if host in inventory.control_planes]
    new_planes.sort(key=lambda host: not facts[host]["is_joining"])
    dead_members = membership.dead_members(facts, new_planes, roster, problems)
    encryption = encrypting.stages(cluster, facts, in_play, roster, problems) if shared else None
    encrypting.warn_of_unfinished_rotation(facts, roster, problems)
    etcd_quota = availability.quota_for_full_etcd(request(roster.acting).flags(ETCD), facts, roster, problems)
    if etcd_quota is not None and is_upgrade:
        problems.add(f"etcd is full, and an upgrade must write to it. Run {SITE} at the old version first.")
    membership.warn_of_unlisted_nodes(inventory, facts, first, problems)
    problems.raise_any()

    networks = cluster["node_cidrs"] or sorted({network for own in facts.values() for network in own["networks"]})
    hosts = {host: _host_settings(inventory, cluster, facts, host, networks, problems) for host in facts}
    problems.raise_any()

    in_order = [host for host in roster.members if host in in_play]
    # One whose change was interrupted may be down, so it has its turn before another is taken down.
    in_order.sort(key=lambda host: not facts[host]["is_interrupted"])
    # The run that builds or grows a cluster of one server still gives the key with the other settings.
    outdated = [
        host
        for host in roster.members
        if all(facts[host]["settings_revision"] != request(host, each).revision() for each in (shared, {}))
    ]
    if set(outdated) & set(in_order) and (left_out := [host for host in outdated if host not in in_order]):
        problems.warn(
            f"--limit leaves out {first_few(left_out)}, which keeps its old settings until a run includes it."
        )
    # Settings that only a control plane can check are tried there first. In a play without one, that try also
    # returns the kubelet's fields.
    rehearsals = {host: host for host in in_order if host in outdated or cluster["control_plane_files"]}
    rehearsals = rehearsals if in_order or not roster.is_built else {in_play[0]: roster.acting}
    is_steady = roster.is_built and roster.acting in in_play and not (joining or moving or encryption or is_upgrade)
    is_steady = is_steady and etcd_quota is None
    members = [host for host in in_play if facts[host]["role"]]
    workers = [host for host in members if host not in inventory.control_planes]
    return DesiredState(
        cluster=settings.shown(cluster),
        hosts=hosts,
        inventory_hosts=list(inventory.hosts),
        warnings=problems.warnings.lines(),
        is_built=roster.is_built,
        control_plane=roster.acting,
        control_planes=in_order if roster.is_built else [roster.acting],
        members=members,
        workers=workers,
        workers_at_once=upgrades.batch_size(len(workers), cluster["serial"]),
        new_hosts=[host for host in in_play if not facts[host]["role"]],
        joining_control_planes=new_planes,
        joining_workers=[host for host in joining if host not in new_planes],
        floating=[host for host in inventory.control_planes if host in in_play and _floats(cluster, facts[host])],
        ingress_floating=[host for host in in_play if host in floating],
        ingress_not_floating=[host for host in in_play if host not in floating and facts[host]["ingress_vip"]],
        moving=moving,
        also_route=sorted(set(inventory.hosts) - set(in_play) - set(roster.unreachable)) if joining else [],
        rehearsals={host: on for host, on in rehearsals.items() if facts[on]["serving"] and not is_upgrade},
        node_names=[facts[host]["name"] for host in in_play],
        stale_nodes=membership.stale_nodes(facts, joining, first),
        dead_members=dead_members,
        signed_kubelets=membership.signed_kubelets(facts, in_play),
        labels_and_taints={
            facts[host]["name"]: {"labels": hosts[host]["node_labels"], "taints": hosts[host]["node_taints"]}
            for host in in_play
            # Before the first build, there are none to remove.
            if first["role"] or hosts[host]["node_labels"] or hosts[host]["node_taints"]
        },
        node_networks=networks,
        reserved_ports=ports.text(reserved),
        tolerations=_tolerations(inventory),
        lists_enforcer=network_policies.lists_enforcer(inventory),
        kubelet_config=masking.tree(request(roster.acting).configuration.tree.get(kubeadm_config.KUBELET, {})),
        encrypts_in_stages=bool(shared),
        encryption=encryption,
        keeps_encryption=cluster["encrypt_secrets"] if is_kept or cluster["hardening"] != "none" else None,
        etcd_quota=etcd_quota,
        survey=_survey(facts, in_play, roster, outdated) if is_steady else None,
    )


def _floats(cluster: Json, own: NodeFacts) -> bool:
    """Whether a control plane shares the floating address, or has to give it up."""
    return bool(cluster["control_plane_vip"] or own["has_vip"])


def _host_settings(
    inventory: Inventory, cluster: Json, facts: Facts, host: str, networks: list[str], problems: Problems
) -> Json:
    """A host's masked settings, with its node name, its address and the no_proxy entries of the cluster."""
    own = facts[host]
    given = {**inventory.hosts[host], "node_name": own["name"], "node_address": ",".join(own["addresses"])}
    # A control plane's address that is stored stays when that host goes, as any change here restarts services.
    stored = [entry for entry in own["cluster_no_proxy"] if addresses.within(entry, networks)]
    stored = stored if own["cluster_no_proxy"] else [facts[inventory.control_plane]["address"]]
    needed = effective.cluster_no_proxy(cluster, given, networks, [*stored, *own["endpoint_addresses"]])
    if len(facts) < len(inventory.hosts) or set(needed) == set(own["cluster_no_proxy"]):
        # What is stored stands for the nodes that we do not see.
        needed = no_proxy.combine(own["cluster_no_proxy"], needed)
    with problems.catching(f"{PREFIX}no_proxy: ", host):
        no_proxy.check_length([*given["no_proxy"], *needed])
    return {**settings.shown(given), "cluster_no_proxy": needed}


def _survey(facts: Facts, in_play: list[str], roster: membership.Roster, outdated: list[str]) -> Survey | None:
    """What the survey needs. None where there can be none: the API is down, or a change was interrupted."""
    first = facts[roster.acting]
    if not first["answers"] or any(facts[host]["is_interrupted"] or facts[host]["has_checkpoint"] for host in in_play):
        return None
    changing = [host for host in roster.members if host in outdated or not facts[host]["answers"]]
    if first["kubelet_patch"] is None:
        changing += [host for host in in_play if host not in roster.members]
    return {
        "outdated": changing,
        "kubelet_patch": first["kubelet_patch"],
        "nodes": first["pod_subnets"],
        "traffic": first.get("traffic"),
        "kubeconfig_digest": first.get("kubeconfig_digest"),
    }


def _tolerations(inventory: Inventory) -> list[Json]:
    """Tolerations for the nodes' NoExecute taints, which would evict the pod network and the ingress."""
    keys = {
        taint["key"]
        for own in inventory.hosts.values()
        for taint in own["node_taints"]
        if taint["effect"] == "NoExecute"
    }
    return [{"key": key, "operator": "Exists", "effect": "NoExecute"} for key in sorted(keys)]


def _check_certificates(facts: Facts, problems: Problems) -> None:
    """Report certificates that expire soon. kubelet.conf counts only once expired, as the kubelet renews it."""
    for host, own in facts.items():
        due = [each for each in own["expiring"] if each["days_left"] < 0 or each["name"] != "kubelet.conf"]
        if due:
            first = min(due, key=lambda each: each["expires"])
            is_over = first["days_left"] < 0
            (problems.add if is_over and not own["answers"] and own["role"] != "worker" else problems.warn)(
                f"the certificate {first['name']} {'expired' if is_over else 'expires'} at {first['expires']}"
                f"{f', and {len(due) - 1} more within 30 days' if due[1:] else ''}. Run {command('certificates')}.",
                host,
            )


def _check_ca(cluster: Json, first: NodeFacts, host: str, problems: Problems) -> None:
    """Refuse another CA than the cluster has, and for a new cluster one that is out of date."""
    if given := cluster["cluster_ca"]:
        with problems.catching(subject := f"{PREFIX}cluster_ca: "):
            holder = f"the cluster on {host}" if first["role"] else f"/etc/kubernetes/pki/ca.crt on {host}"
            cluster_ca.check_same(given, first.get("ca_certificate"), holder)
            warnings = cluster_ca.check_dates(given, bool(first["ca_cert_hash"]), time.time())
            problems.extend(warnings=(subject + each for each in warnings))


def _check_ingress_certificate(cluster: Json, first: NodeFacts, problems: Problems) -> None:
    """Refuse a new default certificate that is out of date, before any host has changed."""
    given, in_use = cluster["ingress_default_certificate"], first.get("ingress_certificate")
    is_unknown = in_use is None and first["ca_cert_hash"]  # a cluster that is down, or still in its backup
    if cluster["ingress"] != "none" and isinstance(given, dict) and not is_unknown:
        with problems.catching(f"{PREFIX}ingress_default_certificate: "):
            key_pair.check_dates(given["cert"], in_use, time.time())


def _check_nodes(inventory: Inventory, facts: Facts, problems: Problems) -> None:
    """Refuse a repeated node name or address, forbidden swap, and a containerd of another origin."""
    cluster = inventory.cluster
    owners: dict[tuple[str, str], str] = {}
    for host, own in facts.items():
        for key in ("name", "address"):
            if own[key] and (owner := owners.setdefault((key, own[key]), host)) != host:
                problems.add(f"its {key} {own[key]} is also that of {owner}. Set {PREFIX}node_{key}.", host)
        if cluster["swap"] == "fail" and own["swap"]:
            problems.add(
                f'{PREFIX}swap is "fail", and the host swaps. Turn swap off, or choose disable or allow.', host
            )
        given = inventory.hosts[host]
        if conflict := containerd_config.conflict(own["containerd"], given["containerd"], given["packages"]):
            problems.add(conflict, host)


def _check_fixed(wanted: Json, own: NodeFacts, problems: Problems, is_moving: bool, is_upgrade: bool) -> None:
    """Refuse a change of values that a running cluster cannot change, such as its networks.

    kubeadm_init would refuse these too, but only after the nodes had new proxy settings and programs.
    """

    def may_change(path: str) -> bool:
        return (is_moving and path == availability.ENDPOINT_PATH) or (is_upgrade and upgrades.is_upgradable(path))

    if own["fixed"] is None:
        return
    removable = [path for path in own["fixed"] if path.partition(".")[0] in DOCUMENTS and not may_change(path)]
    # The facts have their secrets masked, so a change of one alone is left to kubeadm_init's rehearsal.
    compared = {path: value for path, value in masking.tree(wanted).items() if not may_change(path)}
    refused = kubeadm_config.refused_changes(compared, own["fixed"], removable)
    for path, problem in refused.items():
        if path.endswith((".imageRepository", ".imageTag")):
            advice = f"{UPGRADE} can change it, and {PREFIX}registry_mirrors can change at any time."
            problem = f"{PREFIX}images or {problem} {advice}"
        problems.add(problem)
