"""NetworkPolicies on the bridge network, which ignores them."""

import pytest

from tests.support.cluster import kubectl, on, site
from tests.support.faults import verify
from tests.support.policies import policy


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
