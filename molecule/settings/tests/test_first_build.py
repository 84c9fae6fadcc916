"""Each setting took effect at the first build."""

import pytest
import yaml

from tests.support.cluster import NODES, SCENARIO, api, everywhere, flag, kubectl, on, run
from tests.support.witnesses import configz, kubelet_fields, secret_in_etcd, served_names


@pytest.mark.parametrize("node", NODES)
def test_the_kubelet_runs_with_nine_values_that_are_not_kubeadms(node):
    wanted = yaml.safe_load(SCENARIO.read_text())["all"]["vars"]["portside_kubelet_config"]
    assert kubelet_fields(configz(node)) == kubelet_fields(wanted)


def test_each_component_has_its_flag():
    assert flag("kube-controller-manager", "terminated-pod-gc-threshold") == everywhere("100")
    assert flag("kube-scheduler", "profiling") == everywhere("false")
    assert flag("etcd", "quota-backend-bytes") == everywhere("4294967296")


def test_the_server_reads_its_policy_and_writes_its_log_on_the_host():
    assert '"username":"kubernetes-admin"' in on("cp1", "head -1 /var/log/first/audit.log")


def test_secrets_are_encrypted():
    kubectl("create", "secret", "generic", "first", "--from-literal=key=readable-value")
    assert secret_in_etcd("first").startswith(b"k8s:enc:secretbox:")


def test_the_certificate_has_its_name_and_each_node_its_label():
    assert "first.example.com" in served_names()
    assert [node.metadata.labels["example.com/rack"] for node in api().list_node().items] == list(NODES)


def test_verify_finds_a_healthy_cluster_and_no_drift():
    report = run("playbooks/verify.yml").succeeded()
    assert "The cluster is healthy." in report.output
    assert "in the ConfigMap" not in report.text
