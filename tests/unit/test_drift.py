from ansible_collections.portside.k8s.plugins.module_utils._model.control_plane.components import APISERVER, ETCD
from ansible_collections.portside.k8s.plugins.module_utils._model.health import health
from ansible_collections.portside.k8s.plugins.module_utils._model.kubeadm import drift


def test_a_joined_member_and_the_order_of_values_are_no_disagreement():
    stored = {"initial-cluster": ["b=x"], "cipher-suites": ["a", "b"]}
    joined = {"initial-cluster": ["a=y,b=x"], "initial-cluster-state": ["existing"], "cipher-suites": ["b", "a"]}
    assert drift.of_flags(ETCD, "cp2", stored, joined, joined, complete=True) == []


def test_secret_flags_are_compared_and_then_masked():
    [found] = drift.of_flags(ETCD, "cp1", {}, {"discovery-password": ["a"]}, {"discovery-password": ["b"]}, True)
    assert drift.sentence(found) == (
        'etcd on cp1: --discovery-password is unset in the ConfigMap, "********" in the manifest, '
        '"********" in the process.'
    )


def test_extra_args_of_an_older_kubeadm():
    assert drift.extra_args({"apiServer": {"extraArgs": {"v": "2"}}}, APISERVER) == {"v": ["2"]}


def test_an_ipv6_endpoint():
    annotations = {"kubeadm.kubernetes.io/kube-apiserver.advertise-address.endpoint": "[2001:db8::1]:8443"}
    found = drift.local_endpoint({"metadata": {"annotations": annotations}})
    assert found == {"advertiseAddress": "2001:db8::1", "bindPort": 8443}


def test_only_kubelet_fields_that_the_configmap_sets_are_compared():
    stored = {
        "authentication": {"anonymous": {"enabled": False}, "webhook": {"cacheTTL": "0s"}},
        "containerRuntimeEndpoint": "unix:///a",
        "failSwapOn": False,
        "logging": {"flushFrequency": 0, "options": {"json": {"infoBufferSize": "0"}}},
        "memorySwap": {},
        "readOnlyPort": 10255,
        "resolvConf": "/a",
        "staticPodURLHeader": {"Authorization": ["secret"]},
        "syncFrequency": "90s",
    }
    running = {
        "authentication": {"anonymous": {"enabled": True}, "webhook": {"cacheTTL": "2m0s"}},
        "containerRuntimeEndpoint": "unix:///b",
        "failSwapOn": False,
        "logging": {"flushFrequency": "5s"},
        "resolvConf": "/b",
        "staticPodURLHeader": {"Authorization": ["<redacted>"]},
        "syncFrequency": "1m30s",
    }
    assert list(map(drift.sentence, drift.of_kubelet("w1", stored, running))) == [
        "kubelet on w1: authentication.anonymous.enabled is false in the ConfigMap, true in the process.",
        "kubelet on w1: readOnlyPort is 10255 in the ConfigMap, unset in the process.",
    ]


def test_the_failing_checks_are_picked_from_readyz():
    answer = r'Error from server: an error on the server ("[+]ping ok\n[-]etcd failed: reason withheld\n[+]log ok")'
    assert health.server_problem(answer) == "The API server is not ready: these checks fail: etcd."
