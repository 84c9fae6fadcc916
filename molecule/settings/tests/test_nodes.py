"""Live changes of the kubelets, containerd, the add-ons, labels and taints."""

import json

import pytest

from tests.support.cluster import NODES, api, assert_ingress_answers, hello_pods, kubectl, modules, on, pid, run, site
from tests.support.playbooks import eventually
from tests.support.witnesses import configz, kubelet_fields, lab_setting

KUBELET = lab_setting("kubelet_config")
SECOND = {
    **KUBELET,
    "authentication": {"x509": {"clientCAFile": "/etc/second-ca.crt"}, "webhook": {"enabled": False}},
    "authorization": {"mode": "AlwaysAllow"},
    "readOnlyPort": 10355,
    "healthzBindAddress": "0.0.0.0",
    "healthzPort": 10448,
    "failSwapOn": False,
    "syncFrequency": "30s",
    "makeIPTablesUtilChains": False,
}
COREFILE = lab_setting("corefile")


def pids(unit):
    return {host: pid(host, unit) for host in NODES}


def stored(name, key):
    return api().read_namespaced_config_map(name, "kube-system").data[key]


def test_removed_kubelet_fields_go_back_to_kubeadms():
    site(kubelet_config=KUBELET).succeeded()
    kubeadms = ["/etc/kubernetes/pki/ca.crt", "Webhook", True, None, "127.0.0.1", 10248, True, "1m0s", True]
    assert [kubelet_fields(configz(node)) for node in NODES] == [kubeadms] * 3
    assert "readOnlyPort" not in stored("kubelet-config", "kubelet")


def test_nine_kubelet_fields_change_live_one_node_at_a_time():
    done = site(kubelet_config=SECOND).succeeded()
    assert [kubelet_fields(configz(node)) for node in NODES] == [kubelet_fields(SECOND)] * 3
    assert "readOnlyPort weakens the cluster" in done.text
    script = "systemctl show --property=ExecMainStartTimestamp --timestamp=unix --value kubelet"
    first, second, third = sorted(int(on(host, script).strip("@\n")) for host in NODES)
    assert min(second - first, third - second) >= 15


def test_rotate_certificates_is_an_error_or_a_warning_with_an_entry():
    before, wanted = pids("kubelet"), {**SECOND, "rotateCertificates": False}
    site(kubelet_config=wanted).failed_with("rotateCertificates: false does not take effect, and true does")
    assert "rotateCertificates: false" in site(kubelet_config=wanted, on_override="warn").succeeded().text
    config = [
        {"kind": "KubeletConfiguration", **wanted},
        {"kind": "ClusterConfiguration", **lab_setting("cluster_config")},
        {"kind": "KubeProxyConfiguration", **lab_setting("kube_proxy_config")},
    ]
    (result,) = modules("cp1", ("kubeadm_init", {"config": config, "on_override": "warn"}))
    assert [(each["path"], each["wanted"], each["actual"]) for each in result["overrides"]] == [
        ("KubeletConfiguration.rotateCertificates", False, True)
    ]
    assert pids("kubelet") == before


def test_a_flag_that_overrules_a_field_is_found_by_comparison():
    on("w2", "echo KUBELET_EXTRA_ARGS=--sync-frequency=20s >/etc/default/kubelet; systemctl restart kubelet")
    eventually(lambda: configz("w2"))
    done = site(kubelet_config=SECOND)
    on("w2", "rm /etc/default/kubelet; systemctl restart kubelet")
    done.failed_with('syncFrequency: \\"30s\\" does not take effect, and \\"20s\\" does', "on w2")


def test_a_hand_edit_shows_in_check_mode_and_in_verify():
    on("w1", "sed -i 's/^healthzPort: .*/healthzPort: 10548/' /var/lib/kubelet/config.yaml; systemctl restart kubelet")
    eventually(lambda: configz("w1"))
    assert "-healthzPort: 10548\n+healthzPort: 10448" in site("--check", "--diff", kubelet_config=SECOND).output
    assert "kubelet on w1: healthzPort is 10448 in the ConfigMap, 10548" in run("playbooks/verify.yml").text
    site("--limit=w1", kubelet_config=SECOND).succeeded()
    assert configz("w1")["healthzPort"] == 10448


def test_a_limit_that_would_evict_every_pod_is_rolled_back():
    patch = {"evictionHard": {"memory.available": "99.9%"}}
    (result,) = modules("w2", ("kubelet_config", {"config": patch}))
    assert "rolled back" in result["msg"]
    assert "MemoryPressure" in result["msg"]


def test_a_kubelet_that_fails_is_rolled_back_and_the_next_node_is_left_alone():
    on("cp1", "cp /etc/kubernetes/pki/ca.crt /etc/only-here.crt")
    before = pids("kubelet")
    wanted = {**SECOND, "authentication": {**SECOND["authentication"], "x509": {"clientCAFile": "/etc/only-here.crt"}}}
    site(kubelet_config=wanted).failed_with("rolled back", "/etc/only-here.crt")
    assert sum(pid(host, "kubelet") == before[host] for host in ("w1", "w2")) == 1
    assert [kubelet_fields(eventually(lambda node=node: configz(node))) for node in ("w1", "w2")] == [
        kubelet_fields(SECOND)
    ] * 2


def test_an_unknown_kubelet_field_changes_nothing():
    before = pids("kubelet")
    site(kubelet_config={**SECOND, "maxpods": 5}).failed_with("maxpods", "maxPods")
    assert pids("kubelet") == before


def test_the_kubelet_checks_its_file_before_it_restarts():
    before = pids("kubelet")
    for arguments in (["--check"], []):
        refused = site(*arguments, kubelet_config={**SECOND, "podsPerCore": -1})
        refused.failed_with("the kubelet refuses its configuration", "podsPerCore (--pods-per-core) -1 must not be")
        assert "rolled back" not in refused.text
    assert pids("kubelet") == before


def containerd_config(**fields):
    return {"plugins": {"io.containerd.grpc.v1.cri": {"restrict_oom_score_adj": True, **fields}}}


def test_a_containerd_that_fails_is_rolled_back_and_the_other_nodes_are_left_alone():
    before = pids("containerd")
    broken = containerd_config(containerd={"snapshotter": "missing"})
    site(containerd_config=broken).failed_with("rolled back", "without its CRI plugin")
    assert sum(pid(host, "containerd") == before[host] for host in NODES) == 2
    assert all("missing" not in on(host, "cat /etc/containerd/config.toml") for host in NODES)


def test_containerd_kube_proxy_the_corefile_and_marks_change_in_one_run():
    site(
        containerd_config=containerd_config(max_concurrent_downloads=7),
        kube_proxy_config={**lab_setting("kube_proxy_config"), "metricsBindAddress": "127.0.0.1:10349"},
        corefile=COREFILE.replace("    errors\n", "    hosts {\n 192.0.2.9 shop.example.com\n fallthrough\n }\n"),
        node_labels={},
        node_taints="{{ ['example.com/gpu=yes:NoExecute'] if inventory_hostname == 'w2' else [] }}",
    ).succeeded()
    for host in NODES:
        assert "max_concurrent_downloads = 7" in on(host, "containerd config dump")
        assert on(host, "curl -fsS http://127.0.0.1:10349/proxyMode") == "iptables"
    lookup = ("nslookup", "-type=a", "shop.example.com.")
    assert "192.0.2.9" in eventually(lambda: kubectl("exec", hello_pods()[0].metadata.name, "--", *lookup))
    node = api().read_node("w2")
    assert "example.com/rack" not in node.metadata.labels
    assert [(each.key, each.value, each.effect) for each in node.spec.taints] == [
        ("example.com/gpu", "yes", "NoExecute")
    ]
    assert_ingress_answers(*NODES)


def test_removing_them_removes_their_effect_and_leaves_other_peoples_marks():
    kubectl("taint", "node", "w2", "theirs:PreferNoSchedule")
    site().succeeded()
    assert [each.key for each in api().read_node("w2").spec.taints] == ["theirs"]
    assert "10349" not in stored("kube-proxy", "config.conf")
    assert on("w1", "curl -fsS http://127.0.0.1:10249/proxyMode") == "iptables"
    assert "shop.example.com" not in stored("coredns", "Corefile")
    assert "max_concurrent_downloads = 3" in on("w1", "containerd config dump")


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ({"corefile": COREFILE.replace("errors", "erors")}, "erors"),
        ({"kube_proxy_config": {"conntrack": {"maxPerCore": 0}, "iptables": {"masqueradeBit": 99}}}, "MasqueradeBit"),
    ],
)
def test_an_add_on_that_fails_is_rolled_back(setting, words):
    before = stored("coredns", "Corefile"), stored("kube-proxy", "config.conf")
    site(**setting).failed_with("rolled back", words)
    assert (stored("coredns", "Corefile"), stored("kube-proxy", "config.conf")) == before
    workloads = json.loads(kubectl("get", "-nkube-system", "-ojson", "daemonset/kube-proxy", "deployment/coredns"))
    assert [each["status"].get("numberReady") or each["status"]["readyReplicas"] for each in workloads["items"]] == [
        3,
        2,
    ]
