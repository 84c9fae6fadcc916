from tests.support.application import push
from tests.support.cluster import NODES, fingerprints, on, site


def test_a_dry_run_and_each_refusal_change_nothing(tmp_path):
    push(tmp_path, "1.0.0")
    before = fingerprints(NODES)
    assert (
        "apply shop/shop, of oci://registry.example.com/charts/shop 1.0.0" in site("--check", "--diff").succeeded().text
    )
    site(ingress_vip="10.99.0.2").failed_with("portside_ingress_vip 10.99.0.2 is taken: a host answers there")
    site(ingress_vip="192.0.2.80").failed_with("is beside no node that runs the ingress", "10.99.0.0/24")
    missing = {"chart": "shop", "repo": "https://charts.example.org", "version": "1.0.0"}
    site(manifests=[missing]).failed_with("https://charts.example.org/index.yaml", "Nothing was changed")
    on("w1", "systemd-run --unit=database python3 -m http.server 5432")
    try:
        site().failed_with("port 5432 is in use by python3", "portside_ingress_tcp_services")
    finally:
        on("w1", "systemctl stop database")
    assert fingerprints(NODES) == before
