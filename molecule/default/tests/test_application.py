"""The short form of the scenario `apps`. The reset in test_rebuild.py must remove what this leaves."""

from tests.support.application import DEMO, VIP, helm, holders, push, shop
from tests.support.cluster import NODES, curl, kubectl, on, site
from tests.support.playbooks import eventually

SETTINGS = {"ingress_vip": VIP, "ingress_tcp_services": {5432: "shop/shop:80"}, "proxy_namespaces": ["shop"]}
# As test_changes.py leaves them, unless its slow tests have run. Others would restart the API server.
SETTINGS |= {"node_port_range": "80-32767", "apiserver_args": {"audit-log-maxage": 14}}


def assert_the_cluster_knows_the_service():
    address = kubectl("get", "-nshop", "service/shop", "-ojsonpath={.spec.clusterIP}")
    for host in NODES:
        assert f" {address}/32 " in on(host, "iptables-save -t nat")
    for server in kubectl("get", "-nkube-system", "pods", "-lk8s-app=kube-dns", "-ojsonpath={..podIP}").split():
        assert address in kubectl("exec", "deploy/hello", "--", "nslookup", "shop.shop.svc.cluster.local", server)


def test_a_chart_answers_on_the_floating_address_also_after_a_failed_upgrade_and_is_pruned(tmp_path):
    def answers():
        assert curl(f"http://{VIP}:5432/") == "first-greeting\n"

    push(tmp_path, "1.0.0")
    site(**SETTINGS, manifests=[DEMO, shop()]).succeeded()
    # The API server has just restarted, and kube-proxy and CoreDNS back off twice, for up to a minute each.
    eventually(assert_the_cluster_knows_the_service, 150)
    eventually(answers, 20)
    assert len(holders(NODES)) == 1
    site("--tags=manifests", **SETTINGS, manifests=[DEMO, shop(tag="missing")]).failed_with("rolled back to revision 1")
    answers()
    assert "uninstall the release shop/shop" in site("--tags=manifests", **SETTINGS, prune=True).succeeded().text
    assert helm("list", "--all-namespaces") == []
