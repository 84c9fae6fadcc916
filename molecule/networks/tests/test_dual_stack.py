"""A dual-stack cluster on the bridge network, with kube-proxy in nftables mode."""

from tests.support.application import holders
from tests.support.cluster import NODES, api, environment, hello_pods, kubectl, on, run, site
from tests.support.playbooks import eventually
from tests.support.ports import assert_answers, create, service

EVERY_ADDRESS = (NODES["cp1"], "[fd00:99::11]", NODES["w1"], "[fd00:99::21]")


def test_nodes_and_pods_have_both_families_and_the_proxy_gets_neither():
    found = [each.address for each in api().read_node("w1").status.addresses if each.type == "InternalIP"]
    assert found == ["10.99.0.21", "fd00:99::21"]
    pod_address = kubectl("get", "pod", hello_pods()[0].metadata.name, "-o", "jsonpath={.status.podIPs[1].ip}")
    assert on("cp1", f"curl -fsS http://[{pod_address}]:8080").startswith("Hello from")
    no_proxy = set(environment("w1", "containerd")["NO_PROXY"].split(","))
    assert no_proxy >= {"fd00:244::/56", "fd00:112::/112", "fd00:99::/64"}


def test_the_ingress_and_a_node_port_answer_on_both_families_through_nftables():
    assert on("w1", "curl -fsS http://127.0.0.1:10249/proxyMode") == "nftables"
    assert_answers(80, *EVERY_ADDRESS)
    create(service("both", 30080, ipFamilyPolicy="RequireDualStack"))
    assert_answers(30080, *EVERY_ADDRESS)
    kubectl("delete", "service", "both")


def test_the_ingresss_address_may_be_of_ipv6_and_moves():
    address, hosts = "fd00:99::101", ["cp1", "w1"]
    site(ingress_vip=address).succeeded()
    assert site(ingress_vip=address).succeeded().changed == dict.fromkeys(hosts, 0)
    (holder,) = holders(hosts, address)
    assert_answers(80, f"[{address}]")
    on(holder, "systemctl stop portside-ingress-vip")
    assert_answers(80, f"[{address}]")
    assert holders(hosts, address) == [host for host in hosts if host != holder]


def test_the_ingress_answers_on_node_ports_too():
    site(ingress_mode="node_port").succeeded()
    assert "dport" in on("w1", "nft list table ip6 kube-proxy")
    assert_answers(443, *EVERY_ADDRESS, scheme="https")


def test_kube_proxy_changes_its_mode_live():
    site(ingress_mode="node_port", kube_proxy_config={"conntrack": {"maxPerCore": 0}}).succeeded()
    assert eventually(lambda: on("w1", "curl -fsS http://127.0.0.1:10249/proxyMode")) == "iptables"
    assert_answers(80, *EVERY_ADDRESS)
    site(ingress_mode="node_port").succeeded()
    assert_answers(80, *EVERY_ADDRESS)


def test_a_reset_leaves_no_table_route_or_reserved_port():
    run("playbooks/reset.yml", confirm=True).succeeded()
    assert "kube-proxy" not in on("w1", "nft list tables")
    assert on("w1", "ip -6 route show proto 177; sysctl -n net.ipv4.ip_local_reserved_ports").strip() == ""
