"""What a run makes of portside_network_policies, by the hosts' facts."""

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._addons.kube_network_policies import operation_rules
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.plugin_utils.cluster.desired_state import DesiredState
from ansible_collections.portside.k8s.plugins.plugin_utils.inventory import effective
from ansible_collections.portside.k8s.plugins.plugin_utils.steps import site, tags
from tests.support.inventories import plan, read, said
from tests.support.policies import daemon_set, policy

NO_QUEUE = {"machine": {"kernel_modules": ["overlay", "br_netfilter", "vxlan"]}}
SWITCHED_OFF = {"machine": {"switched_off_modules": {"nft_queue": "/etc/modprobe.d/cis.conf"}}}
FLANNEL = {"cni": "flannel", "cni_file": "10-flannel.conflist"}
BUILT = {"node_name": "cp1", "node_address": "192.0.2.1", "control_plane_endpoint": "192.0.2.1:6443"}
FIXED = effective.init_request(read().cluster, BUILT).configuration.fixed()
THEIRS = daemon_set("kube-router")


def running(is_on=False, policies=(), enforcers=(), w1=None, **cp1):
    reported = {"is_on": is_on, "policies": list(policies), "enforcers": list(enforcers)}
    own = {"role": "control_plane", "ca_cert_hash": "a", "answers": True, "cluster_cni": "flannel", **FLANNEL}
    own |= {"fixed": FIXED}
    return {"cp1": {**own, "network_policies": reported, **cp1}, "w1": w1 or {"role": "worker", "ca_cert_hash": "a"}}


def restored(is_on):
    return {"cp1": {"role": "initialising", "ca_cert_hash": "a", "network_policies": {"is_on": is_on}}}


DOWN = running(answers=False, network_policies=None, cluster_cni=None)


@pytest.mark.parametrize(
    ("facts", "settings", "outcome"),
    [
        pytest.param({}, {}, True, id="new"),
        pytest.param({}, {"network_policies": "no"}, False, id="new, turned off"),
        pytest.param({"w1": NO_QUEUE}, {}, None, id="a kernel lacks the module"),
        pytest.param({"w1": SWITCHED_OFF}, {}, None, id="the module may not load"),
        pytest.param({}, {"cni": "calico"}, None, id="calico"),
        pytest.param({}, {"manifests": [THEIRS, policy()]}, None, id="new, with the user's enforcer"),
        pytest.param({"cp1": {"role": "initialising", "ca_cert_hash": "a"}}, {}, True, id="killed in kubeadm init"),
        pytest.param(running(cluster_cni="", cni=None, cni_file=None), {}, True, id="killed before the pod network"),
        pytest.param(running(), {}, None, id="existing, off"),
        pytest.param(running(cluster_cni=""), {}, None, id="existing, with its record lost"),
        pytest.param(running(cluster_cni=""), {"cni": "none"}, None, id="adopted"),
        pytest.param(running(is_on=True), {}, True, id="existing, on"),
        pytest.param(running(), {"network_policies": True}, True, id="turned on"),
        pytest.param(DOWN, {"manifests": [policy()]}, None, id="down"),
        pytest.param(restored(True), {}, True, id="restored, on"),
        pytest.param(restored(False), {"manifests": [policy()]}, None, id="restored, off"),
        pytest.param(running(enforcers=[THEIRS]), {"manifests": [policy()]}, None, id="existing, with an enforcer"),
        pytest.param(running(), {"manifests": [policy()], "network_policies": False}, False, id="accepted"),
    ],
)
def test_it_is_on_for_a_new_cluster_and_any_other_keeps_its_state(facts, settings, outcome):
    assert plan(facts, **settings)["cluster"]["network_policies"] is outcome


@pytest.mark.parametrize(("facts", "given", "runs"), [(DOWN, None, False), (running(), False, True), ({}, None, True)])
def test_its_steps_run_only_where_it_is_on_or_turned_off(facts, given, runs):
    planned = DesiredState(**{**plan(facts, network_policies=given), "parts": tags.PARTS})
    steps = [step.tasks for step in site.of(planned) if step.role == "cni"]
    assert steps == (["cni/kube_network_policies", "cni/flannel", "cni/policy_rules"] if runs else ["cni/flannel"])


@pytest.mark.parametrize(
    ("facts", "settings", "words"),
    [
        ({"w1": NO_QUEUE}, {"network_policies": True}, "w1: its kernel 6.12.0 has no module nft_queue"),
        ({"w1": SWITCHED_OFF}, {"network_policies": True}, "cis.conf keeps the module nft_queue from loading"),
        (running(**NO_QUEUE), {"network_policies": True}, "cp1: its kernel 6.12.0 has no module nft_queue"),
        (running(is_on=True, w1=NO_QUEUE), {}, "Or set portside_network_policies: false."),
        (running(enforcers=[THEIRS]), {"network_policies": True}, "kube-system/kube-router enforces NetworkPolicies"),
        (running(is_on=True), {"manifests": [THEIRS]}, "kube-system/kube-router enforces NetworkPolicies too"),
        ({"w1": NO_QUEUE}, {"manifests": [policy()]}, "NetworkPolicy default/deny-all would have no effect"),
        (running(), {"manifests": [{"apiVersion": "v1", "kind": "List", "items": [policy()]}]}, "deny-all would"),
        (running(policies=[policy("default")]), {"manifests": [policy("shop")]}, "shop/deny-all would have no"),
        (running(), {"manifests": [daemon_set("kube-router", "--run-firewall=false"), policy()]}, "no effect"),
    ],
)
def test_what_cannot_work_is_refused_before_any_change(facts, settings, words):
    with pytest.raises(PortsideError) as caught:
        plan(facts, **settings)
    problem, outcome = caught.value.args
    assert words in problem
    assert outcome == "No host was changed."


def test_a_policy_that_exists_already_is_only_named():
    (warning,) = plan(running(policies=[policy("default")]), manifests=[policy()])["warnings"]
    assert warning.startswith("Nothing enforces NetworkPolicy default/deny-all, as flannel ignores")


def test_a_new_cluster_that_goes_without_says_why():
    (warning,) = plan({"w1": NO_QUEUE})["warnings"]
    assert "w1 cannot load the kernel module nft_queue" in warning


def test_a_member_that_has_lost_the_module_does_not_stop_the_run():
    (warning,) = plan(running(is_on=True, **NO_QUEUE))["warnings"]
    assert warning.startswith("cp1: its kernel 6.12.0 has no module nft_queue")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"cni": "calico"}, "portside_cni calico enforces NetworkPolicies itself"),
        ({"cni": "none"}, "is for flannel and bridge"),
        ({"manifests": [daemon_set("calico-node")]}, "calico-node enforces NetworkPolicies too"),
    ],
)
def test_the_inventory_alone_can_rule_it_out(settings, words):
    assert words in said(read(network_policies=True, **settings))[0]


def test_the_inventory_alone_warns_of_a_policy_on_the_bridge_network():
    problems, warnings = said(read(cni="bridge", manifests=[policy("shop")]))
    assert (problems, "refuses to create NetworkPolicy shop/deny-all" in warnings) == ("", True)
    assert said(read(cni="bridge", manifests=[policy("shop")], network_policies=False)) == ("", "")


def test_its_image_counts_as_used_unless_it_is_turned_off():
    images = {"kube_network_policies": "registry.example.com/netpol"}
    assert said(read(images=images)) == ("", "")
    assert "kube_network_policies is not used" in said(read(images=images, network_policies=False))[1]


# As nft 1.1 and Linux 6.12 print them.
RULES = "table inet kube-network-policies {{\n\t\tip saddr @podips-v4 queue flags bypass to {}\n}}\n"
LISTENER = "   97 3588721015     0 2   128     0     0        0  1\n"


@pytest.fixture
def node(monkeypatch, tmp_path):
    """Plan the packet rules of a node that has these rules, and this in its list of queues."""

    def call(state, rules, queues):
        (tmp_path / "queues").write_text(queues)
        monkeypatch.setattr(operation_rules, "_QUEUES", tmp_path / "queues")
        monkeypatch.setattr(operation_rules.network, "table_rules", lambda table: rules)
        return operation_rules.plan({"state": state, "wait_timeout": 0})

    return call


def test_only_our_packet_rules_are_removed_and_only_once_the_pod_has_gone(node):
    assert node("absent", RULES.format(97), "").changes == ["remove the nftables table inet kube-network-policies"]
    assert node("absent", RULES.format(98), "").changes == []
    with pytest.raises(PortsideError, match="its pod still runs"):
        node("absent", RULES.format(97), LISTENER).execute()


def test_a_pod_that_takes_no_packets_fails_the_run(node):
    node("present", RULES.format(97), LISTENER).execute()
    with pytest.raises(PortsideError, match="does not enforce NetworkPolicies on this node"):
        node("present", RULES.format(97), "").execute()
