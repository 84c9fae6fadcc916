"""A cluster built with the range 80-32767 and no ingress, then with a list, then with the wide range again."""

import json

from tests.support.cluster import (
    ARTIFACTS,
    api,
    apiserver_flag,
    apiserver_pid,
    everywhere,
    kubectl,
    modules,
    on,
    power_cycle,
    run,
    site,
)
from tests.support.ports import assert_answers, assert_cannot_get, create, service

HOSTS = ("cp1", "w1")
# A short gap: the full-size list is for the plain API server of the integration tests.
LIST = "29900,30000-32767"


def reserved(host):
    return on(host, "sysctl -n net.ipv4.ip_local_reserved_ports").strip()


def test_a_service_answers_on_port_80_of_every_node_after_init():
    create(service("web", 80))
    assert_answers(80, *HOSTS)


def test_no_service_gets_a_port_of_the_cluster_or_a_reserved_one():
    assert_cannot_get(2379, 6443, 10250, 10248, 9100)
    assert "6443" not in on("w1", "iptables-save -t nat | grep KUBE-NODEPORTS")


def test_the_kernel_keeps_off_the_node_ports_and_off_somebody_elses():
    assert [reserved(host) for host in HOSTS] == ["80-32767", "80-32767,45000"]


def test_a_narrower_range_is_refused_with_the_services_in_its_way():
    create(service("secure", 443))
    create(service("balanced", 30443, type="LoadBalancer", externalTrafficPolicy="Local", healthCheckNodePort=444))
    before = apiserver_pid()
    site(node_port_range="30000-32767").failed_with("default/web (80), default/secure (443), default/balanced (444)")
    assert (apiserver_pid(), reserved("w1")) == (before, "80-32767,45000")
    kubectl("delete", "service", "web", "secure", "balanced")


def test_a_service_answers_on_the_same_port_after_a_rename_and_a_recreation():
    versions = [service("kept"), service("kept", port_name="web"), service("kept", clusterIP="10.112.0.99")]
    results = modules("cp1", *(("kube_apply", {"definition": each}) for each in versions))
    assert [result["objects"][0]["result"] for result in results] == ["created", "updated", "recreated"]
    (port,) = {entry["node_port"] for result in results for entry in result["node_ports"]}
    assert_answers(port, *HOSTS)
    kubectl("delete", "service", "kept")


def test_a_list_holds_its_gaps_and_cluster_json_has_the_ports():
    site(node_port_range=LIST, manifests=[service("low", 29900), service("dealt")]).succeeded()
    assert apiserver_flag("service-node-port-range") == everywhere("29900-32767")
    assert_answers(29900, *HOSTS)
    assert_cannot_get(29901, 29999)
    description = json.loads((ARTIFACTS / "cluster.json").read_text())
    dealt = api().read_namespaced_service("dealt", "default").spec.ports[0].node_port
    assert dealt >= 30000
    assert description["node_port_range"] == LIST
    assert [(each["service"], each["node_port"]) for each in description["node_ports"]] == [
        ("low", 29900),
        ("dealt", dealt),
    ]
    assert reserved("w1") == "8080,29900,30000-32767,45000"


def test_the_reserved_source_ports_outlast_a_reboot():
    power_cycle("w1")
    assert reserved("w1") == "8080,29900,30000-32767,45000"
    assert_answers(29900, "w1")


def test_deleted_placeholders_are_reported_and_restored():
    kubectl("delete", "namespace", "portside-node-ports")
    run("playbooks/verify.yml").failed_with("No placeholder holds the node ports 29901-29999")
    before = apiserver_pid()
    site(node_port_range=LIST).succeeded()
    assert_cannot_get(29950)
    assert apiserver_pid() == before


def test_a_rolled_back_change_leaves_the_list_as_it_was():
    (result,) = modules(
        "cp1", ("apiserver_args", {"node_port_range": "80-32767", "args": {"tls-min-version": "VersionTLS99"}})
    )
    assert "rolled back" in result["msg"]
    assert_cannot_get(29950)
    assert kubectl("get", "validatingadmissionpolicies", "-o", "name") == ""


def test_the_placeholders_go_with_the_list():
    kubectl("delete", "service", "low", "dealt")
    site(node_port_range="30000-32767").succeeded()
    assert api().list_namespaced_service("portside-node-ports").items == []
    kubectl("wait", "--for=delete", "namespace/portside-node-ports", "--timeout=170s")
    assert reserved("w1") == "8080,30000-32767,45000"


def test_the_module_alone_widens_a_live_cluster():
    first, second = modules("cp1", *[("apiserver_args", {"node_port_range": "22-32767"})] * 2)
    assert (first["restarted"], second["changed"]) == (True, False)
    create(service("web", 80))
    # This was the API server's fourth restart in a row, after which kube-proxy pauses twice, for up to a minute each.
    assert_answers(80, *HOSTS, seconds=150)
    assert_cannot_get(22, 6443, 9100)


def test_the_ingress_refuses_a_port_that_a_service_has():
    (result,) = modules("cp1", ("ingress_traefik", {}))
    assert "the ingress cannot have port 80: Service default/web" in result["msg"]
    kubectl("delete", "service", "web")
