"""Single modules on a cluster that site.yml has built, in order. The cluster is left as it was."""

import pytest

from tests.support.cluster import (
    NODES,
    api,
    apiserver_flag,
    assert_ingress_answers,
    environment,
    everywhere,
    fingerprints,
    kubectl,
    modules,
    on,
    pid,
    site,
)
from tests.support.playbooks import eventually

MANIFEST = "/etc/kubernetes/manifests/kube-apiserver.yaml"
VOLUME = {"name": "audit", "hostPath": "/srv/audit", "mountPath": "/audit"}


@pytest.fixture(scope="module", autouse=True)
def undone_afterwards():
    yield
    # site.yml keeps a token, a volume and a choice of services that it has not made.
    kubectl("delete", "secret", "bootstrap-token-abcdef", "-nkube-system", "--ignore-not-found")
    (volume,) = modules("cp1", ("apiserver_args", {"state": "absent", "volumes": [VOLUME]}))
    (services,) = modules("w1", ("node_proxy", {"services": ["containerd", "kubelet"]}))
    assert not (volume["failed"] or services["failed"]), (volume, services)
    site().succeeded()


def test_check_mode_reports_no_change():
    before = fingerprints(NODES)
    assert site("--check", "--diff").succeeded().changed == {"cp1": 0, "w1": 0, "w2": 0}
    assert fingerprints(NODES) == before


def test_kubeadm_init_makes_a_missing_token_and_join_refuses_another_cluster():
    token = {"token": "abcdef.0123456789abcdef", "token_ttl": "10m"}
    made, again = modules("cp1", ("kubeadm_init", token), ("kubeadm_init", token))
    assert (made["changes"], again["changed"]) == (["make the token abcdef"], False)
    assert "expiration" in api().read_namespaced_secret("bootstrap-token-abcdef", "kube-system").data
    (other,) = modules("w1", ("kubeadm_join", {"endpoint": "10.99.0.11", "ca_cert_hashes": ["sha256:" + "0" * 64]}))
    assert "belongs to another cluster" in other["msg"]


def test_a_second_manifest_of_the_server_is_refused():
    stray = f"{MANIFEST}.bak"
    on("cp1", f"sed /^spec:/q {MANIFEST} >{stray}")  # cut short, or the kubelet would run it
    (result,) = modules("cp1", ("apiserver_args", {"args": {"event-ttl": "2h"}}))
    on("cp1", f"rm {stray}")
    assert stray in result["msg"]


def test_the_module_sets_flags_and_a_volume_and_keeps_a_flag_added_by_hand():
    on("cp1", rf"mkdir -p /srv/audit; sed -i 's/^    - kube-apiserver$/&\n    - --profiling=false/' {MANIFEST}")
    eventually(lambda: on("cp1", "pgrep -f 'kube-apiserve[r] .*--profiling=false'"))
    options = {
        "args": {"audit-log-path": "/audit/$(HOME)-$$.log", "authorization-mode": "RBAC,Node"},
        "volumes": [VOLUME],
    }
    first, second = modules("cp1", ("apiserver_args", options), ("apiserver_args", options))
    assert (first["restarted"], first["unmanaged"], second["changed"]) == (True, ["profiling"], False)
    assert apiserver_flag("authorization-mode") == everywhere("RBAC,Node")
    assert apiserver_flag("profiling") == (["false"], ["false"], [])
    assert on("cp1", "ls /srv/audit") == "$(HOME)-$$.log\n"


def test_an_exclusive_run_removes_what_the_module_and_the_hand_have_set():
    site(apiserver_args_exclusive=True).succeeded()
    for name in ("audit-log-path", "profiling"):
        assert apiserver_flag(name) == everywhere()
    assert apiserver_flag("authorization-mode") == (["Node,RBAC"], ["Node,RBAC"], [])
    assert_ingress_answers(*NODES)


def test_node_proxy_restarts_only_the_service_that_is_stale():
    containerd, kubelet = pid("w1", "containerd"), pid("w1", "kubelet")
    unchanged, narrowed = modules("w1", ("node_proxy", {}), ("node_proxy", {"services": ["containerd"]}))
    assert (unchanged["changed"], narrowed["restarted"]) == (False, ["kubelet"])
    assert pid("w1", "containerd") == containerd
    assert pid("w1", "kubelet") != kubelet
    assert "HTTPS_PROXY" not in environment("w1", "kubelet")


def test_node_proxy_finishes_a_restart_that_an_interrupted_run_left_out():
    written = "/etc/kubernetes/proxy.env /etc/apt/apt.conf.d/99portside-proxy /var/lib/portside/proxy.json"
    on("w2", f"sed -i s/:3128/:3129/ {written}")
    (result,) = modules("w2", ("node_proxy", {}))
    assert result["changes"] == ["restart containerd.service", "restart kubelet.service"]
    assert environment("w2", "containerd")["HTTPS_PROXY"].endswith(":3129")


def test_node_proxy_absent_removes_its_files_and_variables():
    removed, again = modules("w2", ("node_proxy", {"state": "absent"}), ("node_proxy", {"state": "absent"}))
    assert (removed["restarted"], again["changed"]) == (["containerd", "kubelet"], False)
    assert on("w2", "grep -rl proxy.example.com:312 /etc /var/lib/portside || true") == ""
    assert not [name for name in environment("w2", "containerd") if name.lower().endswith("_proxy")]
