"""Flags with consequences: a component starts with them and looks healthy, so no rollback would catch the damage."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ..base import addresses
from ..base.errors import BACKUP, RESTORE, PortsideError, refuse, setting
from . import encryption
from .components import APISERVER, CONTROLLER_MANAGER, ETCD, SCHEDULER, Component
from .flags import NODE_PORT_RANGE, Flags

Values = list[str]
# Acts as the setting that the reason names.
ALIAS = "alias"
REFUSED = "refused"
# Takes effect, with a warning.
WEAKENS = "weakens"
# Refused on a running cluster where the test, given the values before and after, holds.
UNSAFE_CHANGE = "unsafe change"
# The same, unless allow_irreversible is set.
IRREVERSIBLE = "irreversible"


@dataclass(frozen=True)
class Rule:
    """What to do about the flags in `names`, which spaces separate, where `applies` holds."""

    components: tuple[Component, ...]
    names: str
    verdict: str
    reason: str
    # Takes the flag's values before and after. Without a running cluster, there are none before.
    applies: Callable[[Values, Values], object] = lambda old, new: old != new
    # The setting that the reason names, in place of its {}.
    instead: str = ""


def _items(given: Values) -> set[str]:
    return {item.strip() for value in given for item in value.split(",")}


def _is_off(_: Values, new: Values) -> bool:
    return new[-1].lower() in ("false", "f", "0")


def _is_on(old: Values, new: Values) -> bool:
    return not _is_off(old, new)


def _has(*items: str) -> Callable[[Values, Values], object]:
    return lambda _, new: _items(new) & set(items)


def _lacks(*items: str) -> Callable[[Values, Values], object]:
    return lambda _, new: set(items) - _items(new)


def _is_not(usual: str) -> Callable[[Values, Values], object]:
    return lambda _, new: new[-1] != usual


def _lacks_node_or_rbac(_: Values, new: Values) -> bool:
    return "AlwaysAllow" not in _items(new) and not {"Node", "RBAC"} <= _items(new)


def _is_loopback(_: Values, new: Values) -> bool:
    return bool(addresses.as_address(new[-1])) and (new[-1].startswith("127.") or new[-1] == "::1")


def _lacks_bootstrap_signer(_: Values, new: Values) -> bool:
    names = {name.replace("-controller", "").replace("bootstrap-signer", "bootstrapsigner") for name in _items(new)}
    return "bootstrapsigner" not in names


def _drops_the_first(old: Values, new: Values) -> bool:
    return bool(old) and old[0] not in new


def _is_tiny(_: Values, new: Values) -> bool:
    return bool(re.fullmatch("[1-9][0-9]{0,6}", new[-1]))


_API, _MANAGER, _ETCD = (APISERVER,), (CONTROLLER_MANAGER,), (ETCD,)
_MODES = ("Node", "RBAC", "Webhook", "ABAC", "AlwaysAllow", "AlwaysDeny")
_LEADERS = (CONTROLLER_MANAGER, SCHEDULER)
_OWN_CERT = "clients trust only the cluster's CA. Add names with {}, or a certificate with tls-sni-cert-key"

RULES = (
    Rule(_API, NODE_PORT_RANGE, ALIAS, "node_port_range"),
    Rule(_API + _MANAGER, "service-cluster-ip-range", ALIAS, "service_cidr"),
    Rule(_MANAGER, "cluster-cidr", ALIAS, "pod_cidr"),
    Rule(_API + _LEADERS + _ETCD, "help version", REFUSED, "the program would print that and exit. Remove it"),
    Rule(
        _API,
        "advertise-address",
        REFUSED,
        "certificates and etcd depend on it. Set {} before the cluster is built",
        instead="node_address",
    ),
    Rule(
        _API,
        "secure-port",
        REFUSED,
        "probes and kubeconfigs would still use the old port. Put a load balancer in front instead",
    ),
    Rule(
        _API,
        "anonymous-auth",
        REFUSED,
        "false breaks the server's probes and every join. Limit anonymous requests with authentication-config",
        _is_off,
    ),
    Rule(
        _API,
        "enable-bootstrap-token-auth",
        REFUSED,
        "false breaks every join. Remove it: the cluster keeps no token unless you ask for one",
        _is_off,
    ),
    Rule(
        _API,
        "bind-address",
        REFUSED,
        "on loopback, neither the probes nor the nodes reach the server. Use the node's address",
        _is_loopback,
    ),
    Rule(
        _API,
        "authorization-mode",
        REFUSED,
        "the kubelets need Node, and administrators and joins need RBAC. Write it like Node,Webhook,RBAC",
        _lacks_node_or_rbac,
    ),
    Rule(
        _API,
        "authorization-mode",
        REFUSED,
        f"the server would not start. Its modes are {', '.join(_MODES)}",
        lambda _, new: _items(new) - set(_MODES),
    ),
    Rule(
        _API,
        "allow-privileged",
        REFUSED,
        "false keeps kube-proxy from starting. Use Pod Security admission, with admission-control-config-file",
        _is_off,
    ),
    Rule(_API, "tls-cert-file", REFUSED, _OWN_CERT, _is_not("/etc/kubernetes/pki/apiserver.crt"), "cert_sans"),
    Rule(_API, "tls-private-key-file", REFUSED, _OWN_CERT, _is_not("/etc/kubernetes/pki/apiserver.key"), "cert_sans"),
    Rule(
        _API,
        "disable-admission-plugins",
        REFUSED,
        "without ServiceAccount, kube-proxy and CoreDNS get no token. Set automountServiceAccountToken on your pods",
        _has("ServiceAccount"),
    ),
    Rule(_MANAGER, "secure-port", REFUSED, "kubeadm's probe would still ask 10257. Remove it", _is_not("10257")),
    Rule((SCHEDULER,), "secure-port", REFUSED, "kubeadm's probe would still ask 10259. Remove it", _is_not("10259")),
    Rule(
        _MANAGER,
        "controllers",
        REFUSED,
        "without bootstrapsigner no node can join. Start the list with *,bootstrapsigner,tokencleaner",
        _lacks_bootstrap_signer,
    ),
    Rule(
        _MANAGER,
        "use-service-account-credentials",
        REFUSED,
        "with false, RBAC denies the controllers their work. Remove it",
        _is_off,
    ),
    Rule(
        _ETCD,
        "force-new-cluster",
        REFUSED,
        "it would drop every other member at each start. It is for one recovery by hand",
        _is_on,
    ),
    Rule(_ETCD, "config-file", REFUSED, "etcd would ignore every other flag. Give its keys as flags"),
    Rule(
        _ETCD,
        "quota-backend-bytes",
        REFUSED,
        "the cluster would soon take no more writes. It counts bytes: 8 GiB is 8589934592",
        _is_tiny,
    ),
    Rule(
        _API,
        "enable-admission-plugins",
        WEAKENS,
        "this replaces kubeadm's list and so drops NodeRestriction, which confines each kubelet to its own node. "
        "Add NodeRestriction to keep it",
        _lacks("NodeRestriction"),
    ),
    Rule(_API, "authorization-mode", WEAKENS, "AlwaysAllow lets every user do everything", _has("AlwaysAllow")),
    Rule(_API, "token-auth-file", WEAKENS, "its tokens never expire. Prefer certificates or OIDC"),
    Rule(_API, "service-account-lookup", WEAKENS, "with false, a deleted token stays valid", _is_off),
    Rule(_ETCD, "client-cert-auth peer-client-cert-auth", WEAKENS, "with false, etcd asks for no proof", _is_off),
    Rule(
        _API + _MANAGER,
        "service-cluster-ip-range cluster-cidr allocate-node-cidrs"
        " node-cidr-mask-size node-cidr-mask-size-ipv4 node-cidr-mask-size-ipv6",
        UNSAFE_CHANGE,
        "Services and nodes keep the addresses that they were dealt. Set it back, or build another cluster",
    ),
    Rule(_API, "etcd-prefix", UNSAFE_CHANGE, "the server would see an empty cluster. Set it back"),
    Rule(
        _ETCD,
        "name data-dir wal-dir initial-advertise-peer-urls",
        UNSAFE_CHANGE,
        f"the member would lose its data or its peers. Set it back, or run {BACKUP} and then {RESTORE}",
    ),
    Rule(
        _API,
        "service-account-issuer service-account-key-file api-audiences",
        UNSAFE_CHANGE,
        "the tokens of running pods need its first value. List the new value first and that one second, "
        "and drop it in a later run",
        _drops_the_first,
    ),
    Rule(
        _API,
        encryption.FLAG,
        IRREVERSIBLE,
        "whatever is still encrypted with its keys can no longer be read",
        lambda old, new: old and not new,
    ),
)


def aliases(component: Component) -> dict[str, str]:
    """Each flag that acts as a setting, with that setting."""
    return {rule.names: rule.reason for rule in RULES if rule.verdict == ALIAS and component in rule.components}


def check(component: Component, given: Flags) -> Flags:
    """Refuse the flags that would break the cluster, and return the given ones."""
    refused = dict(reversed(list(_matches(REFUSED, component, {}, given))))
    refuse(
        f'{name}: cannot be set like this, to "{given[name][-1]}": {refused[name]}.'
        for name in given
        if name in refused
    )
    return given


def warnings(component: Component, given: Flags) -> list[str]:
    """A sentence for each flag that weakens the cluster."""
    return [f"The {component.title}'s {name}: {reason}." for name, reason in _matches(WEAKENS, component, {}, given)]


def check_change(component: Component, old: Flags, new: Flags, allow_irreversible: bool) -> None:
    """Refuse a change of flags that a running cluster would not survive, or that cannot be undone."""
    for name, reason in _matches(UNSAFE_CHANGE, component, old, new):
        before, after = (", ".join(each.get(name, ["nothing"])) for each in (old, new))
        raise PortsideError(
            f"the {component.title}'s {name} cannot change from {before} to {after} on a running cluster: {reason}."
        )
    if not allow_irreversible:
        for name, reason in _matches(IRREVERSIBLE, component, old, new):
            raise PortsideError(f"without {name}, {reason}. To go ahead, set allow_irreversible: true.")


def _matches(verdict: str, component: Component, old: Flags, new: Flags) -> Iterator[tuple[str, str]]:
    """The flag and the reason of each rule with that verdict that applies."""
    for rule in RULES:
        if rule.verdict == verdict and component in rule.components:
            for name in rule.names.split():
                if (name in old or name in new) and rule.applies(old.get(name, []), new.get(name, [])):
                    yield name, rule.reason.format(setting(rule.instead))
