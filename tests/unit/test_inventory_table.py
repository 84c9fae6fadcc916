"""What people type, kind by kind. tests/integration/test_inventory_kinds.py runs each kind through ansible-playbook."""

import pytest

from tests.support.inventories import effective_settings, read

DIGEST = "ab" * 32
TAINT = {"key": "gpu", "value": "yes", "effect": "NoSchedule"}
THREE = {"cp2": {}, "cp3": {}}

NORMALISED = {
    "retyped": [
        ("encrypt_secrets", ["true", "Yes", "on", 1, " True\n"], True),
        ("ingress_redirect_https", ["false", "no", 0, None, ""], False),
        ("ingress", [False, "None", "off"], "none"),
        ("swap", [False, "Disable", None, "null"], "disable"),
        ("ingress_http_port", ["8080", " 8080\r\n", ":8080", [8080], "8080/tcp"], 8080),
        (
            "node_labels",
            [{"rack": 7, "gpu": True}, "rack=7,gpu=true", ["rack=7", "gpu=true"]],
            {"rack": "7", "gpu": "true"},
        ),
        ("kubelet_config", [{"maxPods": "50"}, '{"maxPods": 50}', "maxPods: 50", "maxPods=50"], {"maxPods": 50}),
        ("kubelet_config", [{"failSwapOn": "no"}, "{'failSwapOn': False}"], {"failSwapOn": False}),
        ("cluster_domain", ["Example.ORG.", ".example.org", "'example.org'", "example.org\u200b"], "example.org"),
        ("cluster_name", [" ", ["\t"], "\u200b"], "kubernetes"),
        ("kubernetes_version", ["v1.34.3", "V1.34.3 ", ["1.34.3"]], "1.34.3"),
    ],
    "spellings": [
        ("https_proxy", ["p.example.com:3128", "HTTP://P.example.com:3128/"], "http://p.example.com:3128"),
        ("control_plane_endpoint", ["API.example.com", "https://api.example.com:6443/"], "api.example.com:6443"),
        ("control_plane_endpoint", ["2001:DB8:0::1", "[2001:db8::1]", "[2001:db8::1]:6443"], "[2001:db8::1]:6443"),
        ("cert_sans", ["a.org, B.org", "[a.org,b.org]", "- a.org\n- b.org", "DNS:a.org;b.org:443"], ["a.org", "b.org"]),
        ("node_port_range", ["80-32767", "80 - 32767", "80..32767", "80\u201332767", "80+32687"], "80-32767"),
        ("node_port_range", [[443, 80, "30000-32767"], "80, 443,30000-32767,"], "80,443,30000-32767"),
        ("scheduler_args", [{"--v": 2}, "--v=2", "--v 2", ["--v=2"], [{"name": "v", "value": "2"}]], {"v": ["2"]}),
        ("etcd_args", ["--a=1,b --c=2", "--a=1,b, --c=2", "--a=1,b,--c=2"], {"a": ["1,b"], "c": ["2"]}),
        ("checksums", [{"runc": f"sha256:{DIGEST.upper()}"}, {"runc": f"{DIGEST}  runc.amd64"}], {"runc": DIGEST}),
        ("node_taints", ["gpu=yes:NoSchedule", ["gpu=yes:noschedule"], TAINT], [TAINT]),
        ("pod_cidr", ["10.8.0.0/16 ", "10.8.0.0 / 16", "10.8.0.0/255.255.0.0", ["10.8.0.0/16"]], "10.8.0.0/16"),
        (
            "download_mirrors",
            ["https://dl.k8s.io=https://m.org/", {"dl.k8s.io": "m.org"}],
            {"https://dl.k8s.io": "https://m.org"},
        ),
        ("ingress_mode", ["NodePort", "node-port"], "node_port"),
    ],
}
REFUSED = {
    "retyped": [
        ({"kubernetes_version": 1.3}, "was read as a number"),
        ({"proxy_password": True}, "portside_proxy_password: expected text"),
        ({"encrypt_secrets": "maybe"}, "neither true nor false"),
        ({"cluster_name": ["a", "b"]}, "expected one value"),
        ({"cluster_name": "$ANSIBLE_VAULT;1.1;AES256\n6162"}, "Write !vault |"),
        ({"kubelet_config": {"maxPods": "many"}}, 'maxPods: "many"'),
    ],
    "spellings": [
        ({"https_proxy": "http://p.example.com:31280000"}, "portside_https_proxy"),
        ({"control_plane_endpoint": "2001:db8::1:6443"}, "Write [2001:db8::1]:6443"),
        ({"control_plane_endpoint": "192.0.2.1.6443"}, "a port follows a colon"),
        ({"node_port_range": "30000:32767"}, "Write 30000-32767"),
        ({"node_port_range": "32767-30000"}, "Write 30000-32767"),
        ({"pod_cidr": "10.244.1.0/16"}, "Write 10.244.0.0/16"),
        ({"apiserver_args": {"audit-log-maxag": 14}}, "Did you mean audit-log-maxage?"),
        ({"scheduler_args": "--porfiling=false"}, "Did you mean profiling?"),
        ({"apiserver_args": {"profiling": "flase"}}, 'profiling: "flase" is neither true nor false'),
        ({"controller_manager_args": {"cluster-signing-duration": "365d"}}, "there are no days"),
        ({"apiserver_args": {"audit-log-maxage": "30d"}}, "not a whole number"),
        ({"kubelet_config": {"evictionHard": {"memory.available": "100MB"}}}, "Write it like 500Mi"),
        ({"cluster_config": {"networking.podSubnet": "10.1.0.0/16"}}, "each part of a path as a mapping"),
        ({"kubelet_config": {"noSuchField": 1}}, 'unknown field "noSuchField"'),
        ({"images": {"traefik": "v3.7.1"}}, "only a tag"),
        ({"http_proxy": "false"}, "is not a proxy"),
        ({"no_proxy": "a.org - b.org"}, '"-" is not a host name'),
        ({"corefile": "/etc/Corefile"}, "lookup('file'"),
        ({"checksums": {"runc": "abc"}}, "64 hex digits"),
        ({"ca_certificates": "files/ca.crt"}, "not a file's name"),
        ({"node_address": "eth0"}, "not as the name of a host or an interface"),
    ],
    "address plans": [
        ({"pod_cidr": "10.96.0.0/16"}, "overlaps portside_service_cidr"),
        ({"pod_cidr": "10.244.0.0/24"}, "Widen it to a /23"),
        ({"service_cidr": "10.0.0.0/11"}, "too large"),
        ({"service_cidr": "fd00::/112"}, "different address families"),
        ({"node_address": "fd00::/64"}, "address family that portside_service_cidr does not have"),
        ({"service_cidr": "10.96.0.0/26", "node_port_range": "80,30000-32767"}, "needs 120 placeholder Services"),
        ({"node_cidrs": "192.0.2.1/32"}, "too few addresses for 2 nodes"),
        ({"hosts": {"w1": {"node_address": "10.244.0.9"}}}, "w1: portside_node_address 10.244.0.9 overlaps"),
        ({"hosts": {"w1": {"ansible_host": "192.0.2.9"}}, "control_plane_vip": "192.0.2.9"}, "is taken"),
        ({"control_plane_vip": "10.96.0.9"}, "is in portside_service_cidr"),
        ({"control_plane_vip": "192.0.3.9", "node_cidrs": "192.0.2.0/24"}, "outside portside_node_cidrs"),
    ],
    "identity": [
        ({"hosts": {"w1": {"node_name": "Worker_1"}}}, "Write worker-1"),
        ({"hosts": {"w1": {"node_name": "a" * 40 + "." + "b" * 40}}}, "63 characters"),
        ({"hosts": {"w1": {"node_name": "N"}, "w2": {"node_name": "n"}}}, 'portside_node_name "n" is given to 2 hosts'),
        ({"node_address": "192.0.2.1"}, "is given to 2 hosts"),
        ({"ansible_host": "192.0.2.1"}, "a machine is one node"),
    ],
    "shape": [
        ({"hosts": THREE}, "3 hosts, which need one address"),
        (
            {"hosts": {"w1": {"cni": "calico"}}},
            'portside_cni differs between cp1 and w1, as "flannel" against "calico"',
        ),
    ],
    "contradictions": [
        ({"ingress_https_port": 80}, "portside_ingress_http"),
        ({"node_port_range": "80-90", "apiserver_args": "--service-node-port-range=1-9"}, "Keep one"),
        ({"apiserver_args": {"authentication-config": "/a", "oidc-client-id": "k"}}, "cannot be combined"),
        ({"apiserver_args": "--enable-admission-plugins=Priority --disable-admission-plugins=Priority"}, "Keep one"),
        ({"kubelet_config": {"clusterDomain": "other.local"}}, "Set only portside_cluster_domain"),
        ({"kubelet_config": {"imageGCHighThresholdPercent": 70}}, "is 80 by default, which must be below"),
        ({"kubelet_config": {"evictionSoft": {"memory.available": "1Gi"}}}, "evictionSoftGracePeriod does not"),
        ({"kube_proxy_config": {"nodePortAddresses": "primary,192.0.2.0/24"}}, '"primary" beside CIDRs'),
        ({"swap": "allow", "kubelet_config": {"failSwapOn": True}}, "failSwapOn"),
    ],
    "versions": [
        ({"kubernetes_version": "1.30.1"}, "Choose one of 1.32"),
        ({"apiserver_args": {"insecure-port": 0}}, "portside_apiserver_args: insecure-port"),
        ({"apiserver_args": {"enable-admission-plugins": "NodeRestriction,PodSecurityPolicy"}}, "PodSecurityPolicy"),
        ({"kubelet_config": {"featureGates": {"TTLAfterFinished": True}}}, "portside_kubelet_config"),
        ({"kube_proxy_config": {"mode": "userspace"}}, "portside_kube_proxy_config"),
    ],
}
WARNED = [
    ({"hosts": {"cp2": {}}, "control_plane_endpoint": "api.example.com"}, "even number of hosts, 2"),
    ({"hosts": {"w1": {"ansible_host": "10.96.0.9"}}}, "w1: its ansible_host 10.96.0.9 is in portside_service_cidr"),
    ({"apiserver_args": {"oidc-issuer-url": "https://id.example.com"}}, "does not start without oidc-client-id"),
    ({"kubelet_config": {"cgroupDriver": "cgroupfs"}}, "SystemdCgroup in portside_containerd_config is true"),
    ({"containerd_config": {"plugins": {"io.containerd.grpc.v1.cri": {"sandbox_image": "p"}}}}, "another layout"),
    ({"control_plane_endpoint": "localhost"}, "a load balancer of its own"),
    ({"kubelet_config": {"noSuchField": 1}, "kubernetes_version": "1.37.0"}, "unless it is new"),
    ({"kubelet_config": {"clusterDNS": "10.233.0.3"}}, "is not CoreDNS"),
    ({"kube_proxy_config": {"clusterCIDR": "192.168.0.0/16"}}, "is not portside_pod_cidr"),
    ({"kube_proxy_config": {"mode": "ipvs"}, "kubernetes_version": "1.35.0"}, "ipvs"),
    ({"versions": {"containerd": "1.7.24"}, "kubernetes_version": "1.35.0"}, "containerd"),
]


def rows(table):
    return [pytest.param(*row, id=f"{kind}-{n}") for kind, listed in table.items() for n, row in enumerate(listed)]


@pytest.mark.parametrize(("name", "forms", "normal"), rows(NORMALISED))
def test_every_form_gives_the_normal_one(name, forms, normal):
    assert [effective_settings(**{name: form})[name] for form in forms] == [normal] * len(forms)


@pytest.mark.parametrize(("given", "words"), rows(REFUSED))
def test_one_mistake_gives_one_problem_with_its_cause(given, words):
    [problem] = read(**given).problems.lines()
    assert words in problem


@pytest.mark.parametrize(("given", "words"), WARNED)
def test_what_may_work_is_a_warning(given, words):
    problems = read(**given).problems
    [warning] = problems.warnings.lines()
    assert words in warning
    assert not problems.lines()


def test_a_flag_that_a_later_version_may_have_is_left_to_its_binary():
    assert not read(controller_manager_args={"concurrent-pod-syncs": 5}, kubernetes_version="1.37.0").problems.lines()


def test_a_node_may_be_named_by_a_number():
    assert effective_settings({"w1": {"node_name": 101}})["node_name"] == "101"


def test_a_problem_of_500_hosts_is_one_line_and_500_of_a_kind_are_six():
    hosts = {f"w{number}": {"node_name": f"W_{number}"} for number in range(1, 500)}
    lines = read(hosts, cni="flanel", pod_cidr="10.128.0.0/10").problems.lines()
    assert lines[0].startswith("[all] cp1, w1, w2 and 497 more: portside_cni")
    assert lines[-1] == "w6, w7, w8 and 491 more: the same, each with its own value."
    assert len(lines) == 7


def test_every_mistake_is_reported_beside_all_others():
    given = {
        "cni": "x",
        "no_proxy": "10.*,*.*",
        "pod_cidr": "10.96.0.0/16",
        "apiserver_args": "--insecure-port=0 --help",
    }
    text = "\n".join(read({"w1": {"node_name": "_"}}, **given).problems.lines())
    for words in ('cni: "x"', '"10.*"', '"*.*"', "overlaps", "insecure-port", "help: cannot", "w1: portside_node_name"):
        assert words in text


def test_a_secret_beside_a_mistake_is_not_printed():
    arguments = {"providers.redis.password": "hunter2", "entrypoints.web.address": ":81"}
    [problem] = read(ingress_extra_args=arguments).problems.lines()
    assert "hunter2" not in problem
