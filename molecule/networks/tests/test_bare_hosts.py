"""Dual stack needs an address of each family on every host."""

from tests.support.cluster import fingerprint, on, site


def test_a_host_without_ipv6_is_refused_before_any_change():
    on("w1", "ip address delete fd00:99::21/64 dev eth0")
    before = fingerprint("cp1")
    run = site()
    on("w1", "ip address add fd00:99::21/64 dev eth0 nodad")
    run.failed_with("the cluster uses IPv6, and this host has no IPv6 address")
    assert fingerprint("cp1") == before
