from xml.etree import ElementTree

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._host import firewalls
from ansible_collections.portside.k8s.plugins.module_utils._host.system import commands, state
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.firewall import (
    firewalld_policies,
    openings,
    ufw_rules,
)
from ansible_collections.portside.k8s.plugins.module_utils._ops import firewall
from ansible_collections.portside.k8s.plugins.module_utils._ops.plan import Plan

NETWORK, PODS = "192.0.2.0/24", "10.244.0.0/16"
OURS = " comment=706f7274736964652e6b3873"


def node(**given):
    return openings.Node(**{"node_networks": [NETWORK], "pod_cidr": PODS, "cni": "flannel", **given})


def opened(**given):
    return set(map(str, openings.needed(node(**given))))


def test_a_worker():
    assert opened(public_ports=frozenset([80])) == {
        *(f"{each} from any IPv4 address" for each in ("80/tcp", "30000-32767/tcp", "30000-32767/udp")),
        *(f"{each} from {NETWORK}" for each in ("10250/tcp", "10256/tcp", "8472/udp")),
        *(f"traffic from {PODS}", f"forwarding from {PODS}", f"forwarding from {NETWORK} to {PODS}"),
    }


def test_a_control_plane_with_a_floating_address():
    assert opened(is_control_plane=True, floating_address="192.0.2.100") - opened(floating_address="192.0.2.100") == {
        "6443/tcp from any IPv4 address",
        f"2379-2380/tcp from {NETWORK}",
        f"protocol 112 from {NETWORK} to 224.0.0.18",
    }


def test_dual_stack_and_calico():
    found = opened(node_networks=[NETWORK, "2001:db8::/64"], pod_cidr=f"{PODS},fd00::/56", cni="calico")
    assert found >= {"179/tcp from 2001:db8::/64", f"protocol 4 from {NETWORK}", "traffic from fd00::/56"}


@pytest.mark.parametrize(
    ("node_ports", "reserved", "spans"),
    [
        ("80-32767", [], {"30000-32767"}),
        ("80,443,20000-20100", [20050], {"80", "443", "20000-20049", "20051-20100"}),
        ("2379-2380", [], set()),
    ],
)
def test_node_ports_never_expose_the_hosts_own(node_ports, reserved, spans):
    found = openings.needed(node(node_ports=node_ports, reserved_ports=frozenset(reserved)))
    assert {each.ports for each in found if each.protocol == "tcp" and not each.source} == spans


@pytest.fixture
def ufw_plan(monkeypatch, tmp_path):
    monkeypatch.setattr(firewalls, "UFW_FOLDER", tmp_path)
    monkeypatch.setattr(firewalls, "active", lambda: ["ufw"])
    monkeypatch.setattr(state, "FOLDER", tmp_path)
    monkeypatch.setattr(commands, "find", lambda _: None)
    (tmp_path / "after.rules").write_text("*filter\n:ufw-after-forward - [0:0]\nCOMMIT\n")

    def changes(*tuples, **given):
        (tmp_path / "user.rules").write_text("".join(f"### tuple ### {each}\n" for each in tuples))
        firewall.converge(plan := Plan(), node(**given))
        return plan.changes

    return changes


def test_ufw_loses_only_our_stale_rules_and_a_users_rule_serves(ufw_plan):
    changes = ufw_plan(
        f"allow tcp 8080 0.0.0.0/0 any 0.0.0.0/0 in{OURS}",
        "allow tcp 8081 0.0.0.0/0 any 0.0.0.0/0 in",
        "allow tcp 10250 0.0.0.0/0 any 192.0.2.7 in comment=6d696e65",
        f"route:allow any any {PODS} any 192.0.2.7 in{OURS}",
        node_networks=["192.0.2.7/32"],
    )
    assert [each for each in changes if "no longer" in each] == ["ufw: no longer allow 8080/tcp from any IPv4 address"]
    assert "ufw: allow 10256/tcp from 192.0.2.7" in changes
    assert [each for each in changes if "10250" in each or f"192.0.2.7 to {PODS}" in each] == []


def test_ufw_gets_narrow_forwarding_before_it_loses_the_wide_one(ufw_plan, tmp_path):
    changes = ufw_plan(f"route:allow any any {PODS} any 0.0.0.0/0 in{OURS}")
    assert [each for each in changes if f"to {PODS}" in each or "after.rules" in each] == [
        f"ufw: allow forwarding from {NETWORK} to {PODS}",
        f"edit {tmp_path}/after.rules",
        f"ufw: forward only replies and published ports from other hosts to {PODS}",
        f"ufw: no longer allow forwarding from any IPv4 address to {PODS}",
    ]


def test_our_block_in_ufws_file_is_replaced_and_goes_without_a_trace():
    theirs = "*filter\n:ufw6-after-forward - [0:0]\n-A ufw6-after-forward -j LOG\nCOMMIT\n"
    first = ufw_rules.with_after_rules(theirs, ufw_rules.after_rules(6, "fd00::/56"))
    second = ufw_rules.with_after_rules(f"{first}# later\n", ufw_rules.after_rules(6, "fd01::/56"))
    assert "-A ufw6-after-forward -d fd00::/56 -m conntrack ! --ctstate RELATED,ESTABLISHED,DNAT" in first
    assert second == f"{first}# later\n".replace("fd00", "fd01")
    assert ufw_rules.with_after_rules(second, []) == f"{theirs}# later\n"


def test_only_the_pod_networks_rules_move_behind_ufws():
    flannel = '-A FORWARD -m comment --comment "flanneld forward" -j FLANNEL-FWD\n'
    others, ufw = "-P FORWARD DROP\n-A FORWARD -j DOCKER-USER\n", "-A FORWARD -j ufw-after-forward\n"
    assert ufw_rules.ahead_of_ufw(4, others + ufw + flannel) == []
    assert ufw_rules.ahead_of_ufw(4, others + flannel + ufw) == [
        ["FORWARD", "-m", "comment", "--comment", "flanneld forward", "-j", "FLANNEL-FWD"]
    ]


def test_a_rule_of_ufw_that_denies_is_not_replaced(ufw_plan):
    with pytest.raises(PortsideError, match=r"denies 10250/tcp from 192\.0\.2\.0/24"):
        ufw_plan(f"deny tcp 10250 0.0.0.0/0 any {NETWORK} in")


def test_ufw_gets_no_protocol_number():
    wanted = openings.needed(node(cni="calico", is_control_plane=True, floating_address="192.0.2.100"))
    commands = [" ".join(ufw_rules.adding(each)) for each in ufw_rules.expressible(wanted)]
    assert f"allow from {NETWORK} to 224.0.0.18 comment portside.k8s" in commands
    assert f"allow from {NETWORK} to 0.0.0.0/0 comment portside.k8s" not in commands
    assert {each.split()[2] for each in commands if "proto" in each} == {"tcp", "udp"}


def test_a_run_that_sees_only_some_nodes_keeps_the_others_networks(monkeypatch, tmp_path):
    monkeypatch.setattr(state, "FOLDER", tmp_path)
    state.save("firewall", {"node_networks": ["198.51.100.0/24"]})
    given = {"node_networks": NETWORK, "pod_cidr": PODS, "cni": "none", "control_plane": False, "kubelet_port": 10250}
    given |= {"public_ports": None, "reserved_ports": None, "add_ons": [], "cni_ports": []}
    assert firewall.node_of({**given, "exclusive": False}, None).node_networks == [NETWORK, "198.51.100.0/24"]
    assert firewall.node_of({**given, "exclusive": True}, None).node_networks == [NETWORK]


def test_firewallds_policy_for_pods():
    policies = firewalld_policies.by_policy(openings.needed(node()))
    policy = ElementTree.fromstring(firewalld_policies.document("portside-pods", policies["portside-pods"]).encode())
    assert policy.find("egress-zone").get("name") == "ANY"
    assert [[(part.tag, part.get("address")) for part in rule[:-1]] for rule in policy.iter("rule")] == [
        [("source", PODS)],
        [("source", NETWORK), ("destination", PODS)],
    ]


def test_what_a_reload_of_firewalld_could_drop():
    listing = (
        "public (default, active)\n  interfaces: eth0\n  sources: \n  services: ssh http\n  masquerade: no\n"
        '  forward-ports: \n\tport=1:proto=tcp:toport=2:toaddr=\n  rich rules: \n\trule service name="ftp" accept\n'
        "\nwork\n  ports: 22/tcp\n"
    )
    assert firewalld_policies.zone_settings(listing) == {
        ("public", "--add-service=ssh"),
        ("public", "--add-service=http"),
        ("public", "--add-forward-port=port=1:proto=tcp:toport=2:toaddr="),
        ("public", '--add-rich-rule=rule service name="ftp" accept'),
        ("work", "--add-port=22/tcp"),
    }
