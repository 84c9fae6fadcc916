"""Plan the encryption of Secrets: whether it is on, the stages that turn it on or off, and a new key."""

from __future__ import annotations

from dataclasses import replace

from ...module_utils._model.base.errors import PREFIX, SITE, UPGRADE, command
from ...module_utils._model.base.values import Json
from ...module_utils._model.control_plane import encryption
from ...module_utils._model.control_plane.components import APISERVER
from ...module_utils._model.health.facts import Facts
from ..inventory import effective
from ..inventory.inventory import Inventory
from ..inventory.problems import Problems, first_few
from . import membership, operating
from .desired_state import DesiredState, Encryption
from .membership import Roster


def as_kept(inventory: Inventory, is_kept: bool) -> Inventory:
    """The inventory with encrypt_secrets on, if it `is_kept` from the hardening profile and the user has not set it."""
    if not is_kept or "encrypt_secrets" in inventory.given:
        return inventory
    has_own_keys = encryption.FLAG in effective.init_request(inventory.cluster).flags(APISERVER)
    return replace(inventory, cluster={**inventory.cluster, "encrypt_secrets": not has_own_keys})


def is_in_stages(cluster: Json, facts: Facts, roster: Roster) -> bool:
    """Whether the key comes in stages of its own, and not with the API server's other settings.

    Several servers need that, also those outside the inventory. So does the hardening profile: a change that brings
    a key is never rolled back.
    """
    if roster.is_built and cluster["hardening"] != "none":
        return True
    return len(roster.members) > 1 or sum(node["is_control_plane"] for node in facts[roster.acting]["nodes"]) > 1


def stages(cluster: Json, facts: Facts, in_play: list[str], roster: Roster, problems: Problems) -> Encryption | None:
    """The stages left to turn the encryption of Secrets on or off, or None.

    Every server must be able to read with the key before any writes with it.
    """
    reached = {host: facts[host]["encryption"] for host in roster.members}

    def at(*stages: str | None) -> list[str]:
        return [host for host, stage in reached.items() if stage in stages]

    source = min(reached, key=lambda host: reached[host] is None)
    if cluster["encrypt_secrets"]:
        left = {"read": at(None), "write": at(None, "read")}
        left["rewrite"] = [source] if left["write"] or not at("rewrite") else []
    else:
        with_key = at("read", "write", "rewrite")
        left = {"read": at("write", "rewrite"), "rewrite": [source] if with_key else [], "drop": with_key}
    left = {stage: hosts for stage, hosts in left.items() if hosts}
    if left and not cluster["encrypt_secrets"] and not cluster["allow_irreversible"]:
        problems.add(
            f"{PREFIX}encrypt_secrets is off, but this cluster encrypts its Secrets. Turning that off stores them "
            f"readable in etcd and its backups, and drops the key. "
            f"Set it back, or set {PREFIX}allow_irreversible: true."
        )
    if left and (absent := _absent_servers(facts, in_play, roster)):
        problems.add(f"{PREFIX}encrypt_secrets changes all API servers, so it needs {first_few(absent)} in this run.")
    return {"source": source, "is_new": reached[source] is None, "stages": left} if left else None


def warn_of_unfinished_rotation(facts: Facts, roster: Roster, problems: Problems) -> None:
    if len(_key_names(facts, roster)) > 1:
        problems.warn(f"A rotation of the key of Secrets is unfinished. {command('rotate_key')} finishes it.")


def plan_rotation(inventory: Inventory, facts: Facts, in_play: list[str], earlier: DesiredState) -> DesiredState:
    """The plan for rotate_key.yml. It finishes a rotation that has begun, and otherwise starts one."""
    found, problems = operating.plan(inventory, facts, in_play, earlier), Problems()
    roster = membership.roster_of_built_cluster(inventory, facts, in_play)
    if encryption.FLAG in effective.init_request(inventory.cluster).flags(APISERVER):
        problems.add(f"The keys of Secrets are in your own {encryption.FLAG}. Change that file, and run {SITE}.")
    elif all(facts[host]["encryption"] is None for host in roster.members):
        problems.add(f"This cluster has no key to rotate. Set {PREFIX}encrypt_secrets: true, and run {SITE}.")
    problems.raise_any()
    for host, own in ((host, facts[host]) for host in inventory.control_planes if host in facts):
        if own["upgrading_to"]:
            problems.add(f"an upgrade was interrupted on it. Run {UPGRADE} first.", host)
        elif own["is_joining"] or (host in roster.members and own["encryption"] not in ("write", "rewrite")):
            problems.add(f"it does not encrypt Secrets yet, as a change was interrupted. Run {SITE} first.", host)
        elif host in roster.members and not own["encryption_keys"]:
            problems.add(f"{encryption.FILE} is damaged. Copy it from another control plane, or from a backup.", host)
    if absent := _absent_servers(facts, in_play, roster):
        problems.add(f"Every API server must learn the new key, so this run needs {first_few(absent)}.")
    problems.raise_any()

    names = _key_names(facts, roster)
    name = encryption.newest(names) if len(names) > 1 else encryption.name_after(names)
    source = next((host for host in roster.members if name in facts[host]["encryption_keys"]), roster.acting)
    # One whose change was interrupted may be down, so it has its turn before another is taken down.
    in_order = sorted(found.control_planes, key=lambda host: not facts[host]["is_interrupted"])
    return replace(found, control_planes=in_order, rotation={"name": name, "source": source})


def _key_names(facts: Facts, roster: Roster) -> set[str]:
    return {name for host in roster.members for name in facts[host]["encryption_keys"]}


def _absent_servers(facts: Facts, in_play: list[str], roster: Roster) -> list[str]:
    """The control planes that this run does not reach, also those outside the inventory."""
    present = {facts[host]["name"] for host in roster.members if host in in_play}
    planes = [node["name"] for node in facts[roster.acting]["nodes"] if node["is_control_plane"]]
    of_etcd = [member["name"] or member["address"] for member in facts[roster.acting]["etcd_members"]]
    return sorted({*(planes or of_etcd), *(facts[host]["name"] for host in roster.members)} - present)
