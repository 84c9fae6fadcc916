"""The cluster's openings in an active ufw or firewalld, now and after a reload or a reboot."""

from __future__ import annotations

from functools import partial

from .._addons.registry import ADD_ONS
from .._host import firewalls
from .._host.system import commands, files, state
from .._model.base import addresses, values
from .._model.base.errors import PortsideError, about
from .._model.base.values import Json, option
from .._model.firewall import firewalld_policies, openings, ufw_rules
from .._model.firewall.firewalld_policies import ZONE
from .._model.ports import ports
from .plan import Plan

_ALTERNATIVE = 'Or open the ports yourself, and set firewall to "ignore".'


def node_of(given: Json | None, node_ports: str | None) -> openings.Node:
    """Parse the option firewall_for."""
    if given is None:
        raise PortsideError('firewall is "open", and firewall_for does not say what to open. Give it.')
    with about("firewall_for"):
        networks = values.required(given, "node_networks", addresses.networks)
        if not given["exclusive"]:
            networks = sorted({*networks, *(state.load(firewalls.RECORD) or {}).get("node_networks", [])})
        floating = option(given, "control_plane_vip", addresses.floating_address)
        return openings.Node(
            networks,
            values.required(given, "pod_cidr", addresses.cluster_cidr),
            given["cni"],
            given["control_plane"],
            floating,
            frozenset(ports.port_set(given["public_ports"])),
            node_ports or ports.DEFAULT_RANGE,
            frozenset(ports.port_set(given["reserved_ports"])),
            values.required(given, "kubelet_port", ports.port),
            [values.one_of(*ADD_ONS)(name) for name in given["add_ons"]],
            [_further_port(each) for each in given["cni_ports"]],
            frozenset(ports.port_set(given.get("public_udp_ports"))),
            option(given, "ingress_vip", addresses.floating_address),
        )


def _further_port(written: str) -> tuple[str, str]:
    number, _, protocol = written.partition("/")
    return values.one_of("tcp", "udp")(protocol or "tcp"), str(ports.port(number))


def converge(result: Plan, node: openings.Node) -> None:
    """Open what the node needs in each active firewall."""
    active, wanted = firewalls.active(), openings.needed(node)
    if firewalls.UFW in active:
        _converge_ufw(result, wanted, addresses.by_family(node.pod_cidr))
    if firewalls.FIREWALLD in active:
        _converge_firewalld(result, wanted, set(node.pod_cidr.split(",")))
    record = {"node_networks": node.node_networks}
    if active and state.load(firewalls.RECORD) != record:
        result.change("remember the nodes' networks", partial(state.save, firewalls.RECORD, record))


def remove(result: Plan) -> None:
    """Remove our rules, also from a firewall that has been switched off since."""
    if commands.find("ufw"):
        _converge_ufw(result, [], {})
    for path in (firewalls.ZONE_FILE, *map(firewalls.policy_file, firewalld_policies.NAMES)):
        result.remove(path)
        result.remove(f"{path}.old")  # firewalld's copy, after an edit through firewall-cmd
    if firewalls.FIREWALLD in firewalls.active() and any(map(firewalls.rich_rules, firewalld_policies.NAMES)):
        result.change("reload firewalld", firewalls.reload_firewalld)


def _converge_ufw(result: Plan, needed: list[openings.Opening], pods: dict[int, str]) -> None:
    """Add the missing rules and delete ours that are no longer wanted.

    ufw holds one rule for each match, so adding ours would replace the user's. Theirs stays and serves.
    """
    wanted = ufw_rules.expressible(needed)
    stored = {rule.opening: rule for rule in firewalls.stored_ufw_rules()}
    missing = [each for each in wanted if each not in stored]
    for each in wanted:
        if each in stored and not stored[each].allows:
            raise PortsideError(
                f"firewall: a rule of ufw denies {each}, which the cluster needs. "
                f"Delete it; `ufw status numbered` lists it. {_ALTERNATIVE}"
            )
    for each in missing:
        result.change(f"ufw: allow {each}", partial(_ufw, ufw_rules.adding(each)))
    # Between the new rules and the old ones' removal, so that the published ports answer throughout.
    for family in ufw_rules.AFTER_FILES:
        _converge_ufw_forwarding(result, family, pods.get(family), ufw_rules.tunnel_rules(family, needed))
    for each, rule in stored.items():
        if rule.is_ours and rule.allows and each not in wanted:
            result.change(f"ufw: no longer allow {each}", partial(_ufw, ufw_rules.deleting(each)))

    def verify() -> None:
        now = {rule.opening for rule in firewalls.stored_ufw_rules()}
        if lacking := [each for each in missing if each not in now]:
            raise PortsideError(f"firewall: ufw did not keep the rule for {lacking[0]}. Check ufw. {_ALTERNATIVE}")

    result.then(verify)


def _converge_ufw_forwarding(result: Plan, family: int, pods: str | None, tunnels: list[list[str]]) -> None:
    """Write the rules for ufw's next start, and load them ourselves: `ufw reload` turns the firewall off meanwhile."""
    wanted, path = ufw_rules.after_rules(family, pods) + tunnels, firewalls.UFW_FOLDER / ufw_rules.AFTER_FILES[family]
    if (text := files.read(path)) is not None:
        result.edit(str(path), ufw_rules.with_after_rules(text, wanted))
    elif wanted:
        raise PortsideError(f"firewall: ufw has lost {path}. Copy it from /usr/share/ufw/iptables. {_ALTERNATIVE}")

    def run(option: str, rules: list[list[str]]) -> None:
        with about("firewall"):
            for rule in rules:
                firewalls.iptables(family, option, *rule)

    def replace(old: list[list[str]], new: list[list[str]]) -> None:
        run("-A", new)
        run("-D", old)  # of two equal rules, this deletes the first

    chains = (ufw_rules.AFTER_CHAINS[family], ufw_rules.AFTER_INPUT)
    live = ufw_rules.our_after_rules("".join(firewalls.chain(family, name) for name in chains))
    if len(live) != len(wanted) or not all(firewalls.iptables(family, "-C", *each, check=False).ok for each in wanted):
        summary = f"forward only replies and published ports from other hosts to {pods}"
        summary = summary if pods else f"remove our rules from {ufw_rules.AFTER_CHAINS[family]}"
        result.change(f"ufw: {summary}", partial(replace, live, wanted))
    # They come first where ufw was switched on after the pod network had started.
    if pods and (early := ufw_rules.ahead_of_ufw(family, firewalls.chain(family, "FORWARD"))):
        result.change(f"ufw: move the pod network's IPv{family} rules behind ufw's", partial(replace, early, early))


def _ufw(arguments: list[str]) -> None:
    done = commands.run("ufw", *arguments, check=False)
    if not done.ok:
        raise PortsideError(f"firewall: `ufw {' '.join(arguments)}` failed: {done.tail(3)}\nRepair ufw. {_ALTERNATIVE}")


def _converge_firewalld(result: Plan, wanted: list[openings.Opening], pod_cidrs: set[str]) -> None:
    policies = firewalld_policies.by_policy(wanted)
    rules = {name: set(map(firewalld_policies.rich_rule, own)) for name, own in policies.items()}

    def is_in_effect() -> bool:
        is_bound = pod_cidrs <= set(firewalls.zones_by_source())
        return is_bound and all(firewalls.rich_rules(name) == rules[name] for name in rules)

    def reload() -> None:
        with about("firewall"):
            firewalls.reload_firewalld()
        if not is_in_effect():
            raise PortsideError(
                "firewall: firewalld did not load our zone and policies. It must be 0.9 or later; "
                f"`firewall-cmd --check-config` may say more. {_ALTERNATIVE}"
            )

    # A source can be in only one zone, and the user may have put the pods in one of theirs.
    taken = {source for source, zone in firewalls.zones_by_source("--permanent").items() if zone != ZONE}
    result.file(firewalls.ZONE_FILE, firewalld_policies.zone_document(pod_cidrs - taken))
    for name, own in policies.items():
        result.file(firewalls.policy_file(name), firewalld_policies.document(name, own))
    # Ask the daemon, not the files, so that a run which was killed before its reload is finished.
    if not is_in_effect():
        result.change("reload firewalld", reload)
