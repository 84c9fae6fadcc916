"""Take the proxy away, and try the mirrors with mistakes."""

from tests.support.cluster import diagnose, fingerprints, on, site

HOSTS = ("cp1", "w1")


def test_with_the_proxy_stopped_diagnose_reaches_everything_at_the_mirror():
    on("gateway", "systemctl stop squid")
    for host in HOSTS:
        on(host, "sed -i s/mirror.example.com/internal.example.com/ /etc/apt/sources.list")
    run = diagnose()
    assert {(row[1], row[2], row[4].split("/")[2]) for row in run.rows} == {("ok", "direct", "internal.example.com")}
    assert "to allow" not in run.output


def test_diagnose_asks_for_the_policies_image_where_a_new_cluster_would_get_it():
    def asking(**settings):
        rows = diagnose(**settings).rows
        return [row[:2] for row in rows if "/kube-network-policies/" in row[4] and "internal.example.com" in row[4]]

    # The containers' kernel lacks the module, so only w1's index lists it.
    index = "/lib/modules/$(uname -r)/modules.dep"
    on("w1", f"mkdir -p $(dirname {index}) && echo kernel/net/netfilter/nft_queue.ko: >{index}")
    try:
        assert asking(cni="flannel") == [("w1", "404")]
        assert asking(cni="flannel", network_policies=False) == []
        assert asking(cni="bridge") == []
    finally:
        on("w1", f"rm {index}")


def test_a_wrong_password_or_an_unknown_ca_stops_the_run_before_any_change():
    before = fingerprints(HOSTS)
    wrong = site("-e", "lab_mirror_password=wr0ng")
    wrong.failed_with("https://internal.example.com/v2/registry.k8s.io/", "401", "Check the credentials")
    site(ca_certificates=[]).failed_with("https://internal.example.com/files/", "unknown CA")
    assert fingerprints(HOSTS) == before
