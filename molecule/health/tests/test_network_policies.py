"""NetworkPolicies on the bridge network, which ignores them."""

import json

import pytest

from tests.support.cluster import hello_pods, kubectl, on, site
from tests.support.faults import assert_unhealthy, dropping, verify
from tests.support.policies import daemon_set, policy


def test_true_is_refused_where_the_module_cannot_load():
    on("w2", "mkdir -p /etc/modprobe.d && echo 'install nft_queue /bin/false' >/etc/modprobe.d/no-queue.conf")
    try:
        site(network_policies=True).failed_with("nft_queue", "portside_network_policies: false", "No host was changed")
    finally:
        on("w2", "rm /etc/modprobe.d/no-queue.conf")


@pytest.fixture
def manifests():
    yield [policy("kube-system")]
    kubectl("delete", "networkpolicy", "deny-all", "-nkube-system", "--ignore-not-found")


def test_a_policy_needs_an_explicit_false_and_is_then_listed(manifests):
    site(manifests=manifests).failed_with("kube-system/deny-all would have no effect", "No host was changed")
    site(manifests=manifests, network_policies=False).succeeded()
    assert set(site(manifests=manifests).succeeded().changed.values()) == {0}
    done = verify().succeeded()
    assert "Nothing enforces NetworkPolicy kube-system/deny-all" in done.text
    assert "Not checked" not in done.text


def test_an_app_that_the_ingress_cannot_reach_is_only_a_warning_where_policies_are_enforced():
    """Packet rules stand in for the enforcer, whose DaemonSet runs nowhere."""
    enforcer = daemon_set("kube-router")
    enforcer["spec"]["template"]["spec"]["nodeSelector"] = {"runs": "nowhere"}
    items = "\n".join(map(json.dumps, (enforcer, policy("default"))))
    to_app = [f"-d {pod.status.pod_ip}" for pod in hello_pods()]
    with dropping("w1", "FORWARD", *to_app), dropping("w2", "FORWARD", *to_app):
        assert_unhealthy(verify(), "Port 80 of w1 does not answer")
        kubectl("create", "-f-", stdin=items)
        try:
            assert "The ingress answers on port 80, but its app for" in verify().succeeded().text
        finally:
            kubectl("delete", "-f-", stdin=items)
