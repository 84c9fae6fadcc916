"""A cluster that was built with the hardening profile."""

import json

from tests.support import kube_bench
from tests.support.cluster import kubectl, on, run, site
from tests.support.hardening import assert_hardened, assert_it_works, modes, privileged_pod


def test_it_is_hardened_and_works():
    assert_hardened("cp1", "w1")
    assert_it_works("cp1", "w1")
    assert "The cluster is healthy." in run("playbooks/verify.yml").succeeded().text


def test_every_scored_check_of_kube_bench_passes():
    assert list(kube_bench.scored("cp1").values()) == [True] * 65
    assert kube_bench.failing("w1") == []


def test_another_run_changes_nothing():
    again = site().succeeded()
    assert again.changed == {"cp1": 0, "w1": 0}
    assert again.task_count <= 25
    assert site("--check").succeeded().changed == {"cp1": 0, "w1": 0}


def test_modes_and_owners_that_were_changed_by_hand_come_back():
    paths = "/etc/kubernetes/pki/ca.key /etc/kubernetes/scheduler.conf /var/lib/etcd"
    on("cp1", f"chmod go+r {paths}; chown ops /etc/kubernetes/pki/ca.key; chown root: /var/lib/etcd")
    assert "set the mode of /etc/kubernetes/pki/ca.key to 0600" in site("--check").succeeded().text
    assert modes("cp1", paths) == ["644 ops:root", "644 root:root", "744 root:root"]
    site().succeeded()
    assert modes("cp1", paths) == ["600 root:root", "600 root:root", "700 etcd:etcd"]


def test_a_workload_that_pod_security_rejects_fails_the_run_with_the_reason_until_its_namespace_allows_it():
    pod = json.loads(privileged_pod("agent", "agents"))
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "agents"}}
    template = {"metadata": {"labels": {"app": "agent"}}, "spec": pod["spec"]}
    spec = {"selector": {"matchLabels": {"app": "agent"}}, "template": template}
    agent = {**pod, "apiVersion": "apps/v1", "kind": "DaemonSet", "spec": spec}
    site("--tags=manifests", manifests=[namespace, agent], timeout_scale=0.1).failed_with("violates PodSecurity")
    kubectl("delete", "daemonset", "agent", "-nagents")
    namespace["metadata"]["labels"] = {"pod-security.kubernetes.io/enforce": "privileged"}
    site("--tags=manifests", manifests=[namespace, agent]).succeeded()
    assert kubectl("get", "pods", "-nagents", "-ojsonpath={..phase}") == "Running"
    site(prune=True).succeeded()
