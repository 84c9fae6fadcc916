"""Charts, further ports and the ingress's address, as people write them in an inventory."""

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.plugin_utils.inventory import fetching
from tests.support import charts
from tests.support.inventories import effective_settings, plan, read, said, typed

SHOP = {"chart": "shop", "repo": "https://charts.example.com", "version": "1.4.0"}
NFTABLES = {"ingress_mode": "node_port", "kube_proxy_config": {"mode": "nftables"}}
ACME = {"certificatesresolvers.le.acme.tlschallenge": True}
PROXY = dict.fromkeys(("http_proxy", "https_proxy"), "proxy.example.com:3128")


def entry(given):
    found = read(manifests=[given])
    assert said(found) == ("", "")
    return found.objects["manifests"][0]


@pytest.mark.parametrize(
    "given",
    [
        {**SHOP, "chart": "example/shop", "repo": "https://charts.example.com/"},
        {**SHOP, "repo": " https://charts.example.com/index.yaml ", "release": "shop", "namespace": "default"},
        {**SHOP, "values": None},
        {**SHOP, "values": ""},
        "chart: shop\nrepo: https://charts.example.com\nversion: 1.4.0\n",
    ],
)
def test_a_chart_of_a_repository_has_one_meaning(given):
    assert entry(given) == {**SHOP, "release": "shop", "namespace": "default", "values": {}}


@pytest.mark.parametrize(
    "given",
    [
        {"chart": "oci://r.example.com:5000/a/shop", "version": "1.4.0", "username": "me", "password": "p@ss"},
        {"chart": "oci://me:p%40ss@r.example.com:5000/a/shop:1.4.0"},
        {"chart": "shop", "repo": "oci://me:p%40ss@r.example.com:5000/a/", "version": "1.4.0"},
    ],
)
def test_a_chart_of_a_registry_has_one_meaning_and_shows_no_password(given):
    source = {"chart": "oci://r.example.com:5000/a/shop", "version": "1.4.0", "username": "me", "password": "p@ss"}
    assert entry(given) == {**source, "release": "shop", "namespace": "default", "values": {}}
    shown = effective_settings(manifests=[{**given, "values": {"a": "private"}}])["manifests"]
    assert shown == ["default/shop, of oci://r.example.com:5000/a/shop 1.4.0"]


def test_values_stay_as_typed_and_an_object_beside_them_means_what_it_does_to_kubectl(tmp_path):
    (tmp_path / "values.yml").write_text("{mode: 0644, image: {name: shop, tag: replaced}}")
    found = typed(
        tmp_path,
        f"""
manifests:
  - chart: {charts.folder(tmp_path / "shop")}
    values: [{tmp_path}/values.yml, {{image: {{tag: 1.10}}, pin: 0123, axis: y, share: 0.5, debug: no}}]
  - {{apiVersion: v1, kind: Toy, metadata: {{name: a, labels: {{chart: b}}}}, spec: {{chart: c, mode: 0644}}}}
""",
    )
    chart, inline = found.objects["manifests"]
    assert chart["values"] == {
        "mode": 420,
        "image": {"name": "shop", "tag": "1.10"},
        "pin": "0123",
        "axis": "y",
        "share": 0.5,
        "debug": False,
    }
    assert inline["definition"][0]["spec"]["mode"] == 420


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"manifests": [{**SHOP, "version": None}]}, "needs a version"),
        ({"manifests": [{"chart": "oci://r.example.com/shop"}]}, "needs a version"),
        *(({"manifests": [{**SHOP, "version": each}]}, "not one exact version") for each in ("^1.4.0", 1.4, "latest")),
        ({"manifests": [{**SHOP, "value": {}}]}, "Did you mean values?"),
        ({"manifests": [{"chart": "bitnami/redis"}]}, "For a chart in a repository, give repo and version"),
        ({"manifests": [{**SHOP, "chart": "oci://r.example.com/shop"}]}, "repo would be ignored"),
        ({"manifests": [{**SHOP, "release": "My_Shop"}]}, "cannot name a release"),
        ({"manifests": [{**SHOP, "namespace": "a.b"}]}, "cannot name a namespace"),
        ({"manifests": [{**SHOP, "password": "hush"}]}, "both username and password"),
        ({"manifests": [{"chart": "oci://me:hush@hush@r.example.com/shop:1.0.0"}]}, "Give username and password"),
        ({"manifests": [{**SHOP, "values": "missing.yml"}]}, "there is no file missing.yml"),
        ({"manifests": [{**SHOP, "values": ["replicas=hush"]}]}, "values: expected a mapping, or the name of a file"),
        ({"manifests": [SHOP, {**SHOP, "version": "1.5.0"}]}, "2 entries are the release default/shop"),
        ({"manifests": ["oci://r.example.com/shop"]}, "is a chart"),
        ({"manifests": [{"src": "https://example.com/a.yml", "namspace": "a"}]}, "Did you mean namespace?"),
        ({"manifests": [{"namespace": "a"}]}, "give one of src, definition and chart"),
        ({"proxy_namespaces": "shop, Blog"}, '"Blog" cannot name a namespace'),
        ({"ingress_tcp_services": {5432: "postgres:5432"}}, "Write NAMESPACE/SERVICE:PORT"),
        ({"ingress_tcp_services": {5432: "shop/postgres:sql"}}, '"sql" is not a port'),
        ({"ingress_tcp_services": {5432: "shop/postgres:5432::PROXY"}}, "PROXY protocol"),
        ({"ingress_tcp_services": {443: "shop/web"}}, "443 is the ingress's port"),
        ({"ingress_tcp_services": {6443: "shop/web"}}, "the port of the API server"),
        ({"ingress_tcp_services": {2222: "git/ssh"}, "ansible_port": 2222}, "2222 is the port of SSH"),
        ({"ingress_udp_services": {8472: "shop/web"}}, "8472 is the port of flannel"),
        (
            {"ingress_udp_services": {53: "a/b"}, "ingress_mode": "node_port", "node_port_range": "80-32767"},
            "leaves out 53",
        ),
        (
            {"ingress_tcp_services": {1: "a/b"}, "ingress_extra_args": {"entrypoints.tcp-1.address": ":2"}},
            "depends on ours",
        ),
        ({"ingress_vip": "shop.example.com"}, "a name for it belongs in your DNS"),
        ({"ingress_vip": "10.244.0.9"}, "is in portside_pod_cidr"),
        ({"ingress_vip": "192.0.2.9", "control_plane_vip": "192.0.2.9"}, "is the API's address"),
        ({"ingress_vip": "192.0.3.8", "control_plane_vip": "192.0.2.9"}, "the same VRRP router ID"),
        ({"ingress_vip": "192.0.2.9", **NFTABLES}, "nodePortAddresses"),
        ({"ingress_extra_args": ACME}, "add traefik to portside_proxy_components"),
    ],
)
def test_what_cannot_work_is_named(settings, words):
    problems, _ = said(read(**settings))
    assert (words in problems, "hush" in problems) == (True, False), problems


@pytest.mark.parametrize(
    "given",
    [
        {5432: "shop/postgres:5432"},
        {"5432/tcp": " shop/postgres "},
        "5432=shop/postgres:5432",
        '{"5432": "shop/postgres"}',
    ],
)
def test_a_further_port_has_one_meaning(given):
    assert effective_settings(ingress_tcp_services=given)["ingress_tcp_services"] == {"5432": "shop/postgres:5432"}


def test_what_goes_together_is_not_refused():
    services = {"ingress_tcp_services": {53: "a/b"}, "ingress_udp_services": {53: "a/b", 443: "a/b"}}
    assert said(read(**services, ingress_extra_args={"entrypoints.udp-53.udp.timeout": "9s"})) == ("", "")
    assert effective_settings(**services, ingress_mode="node_port")["node_port_range"] == "53-32767"
    covering = {"mode": "nftables", "nodePortAddresses": ["192.0.2.0/24"]}
    assert said(read(ingress_vip="192.0.2.9", ingress_mode="node_port", kube_proxy_config=covering)) == ("", "")
    assert said(read(**PROXY, proxy_username="a", proxy_password="b", proxy_components="traefik")) == ("", "")


def test_a_further_port_is_checked_against_the_hosts_by_its_protocol():
    facts = {"w1": {"listeners": {"53/udp": "systemd-resolve"}}}
    plan(facts, ingress_tcp_services={53: "a/b"})
    with pytest.raises(PortsideError, match=r"port 53/udp is in use by systemd-resolve.*portside_ingress_udp_services"):
        plan(facts, ingress_udp_services={53: "a/b"})


def test_the_address_floats_between_the_ingresss_nodes_in_its_subnet():
    assert plan(ingress_vip="198.51.100.9")["ingress_floating"] == ["w1"]
    facts = {"cp1": {"ingress_vip": "192.0.2.9", "node_labels": {"w1": {"edge": "yes"}}}}
    found = plan(facts, ingress_vip="198.51.100.9", ingress_node_selector={"edge": "yes"})
    assert (found["ingress_floating"], found["ingress_not_floating"]) == (["w1"], ["cp1"])


def test_without_kube_proxy_its_image_is_not_pulled_and_its_sysctls_are_free():
    settings = {"cni": "none", "sysctls": {"net.netfilter.nf_conntrack_max": 1000000}}
    assert "kube-proxy sets" in said(read(**settings))[0]
    found = read(**settings, cluster_config={"proxy": {"disabled": True}})
    assert said(found) == ("", "")
    assert [each for each in fetching.node_images(found.cluster, True) if "proxy" in each] == []


def test_a_chart_in_a_list_that_arrives_as_text_is_read_as_typed_too():
    found = read(manifests="- {chart: 'oci://r.example.com/shop:1.0.0', release: 0123, values: {tag: 1.10, axis: n}}")
    assert [(each["release"], each["values"]) for each in found.objects["manifests"]] == [
        ("0123", {"tag": "1.10", "axis": "n"})
    ]
