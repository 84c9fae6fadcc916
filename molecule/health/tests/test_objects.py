"""Objects that the cluster needs are deleted, or something keeps them from being written."""

import json

import pytest

from tests.support.cluster import apiserver_pid, assert_ingress_answers, flag, kubectl, on, run, site
from tests.support.faults import assert_unhealthy, verify
from tests.support.life import processes
from tests.support.playbooks import eventually


def test_deleted_add_ons_are_named_and_made_again():
    kubectl("delete", "daemonset", "traefik", "-nportside-ingress")
    kubectl("delete", "daemonset/kube-proxy", "deployment/coredns", "-nkube-system")
    try:
        named = (
            "DaemonSet portside-ingress/traefik",
            "DaemonSet kube-system/kube-proxy",
            "Deployment kube-system/coredns",
        )
        assert_unhealthy(verify(), *(f"{name} is missing" for name in named))
    finally:
        site().succeeded()
    assert kubectl("get", "daemonset", "kube-proxy", "-nkube-system", "-ojsonpath={.status.numberReady}") == "3"
    assert_ingress_answers("cp1", "w1", "w2")


def test_kubeadms_config_maps_are_named_written_again_and_not_needed_for_a_backup(tmp_path):
    def stored():
        return kubectl("get", "configmap", "kubeadm-config", "kubelet-config", "-nkube-system", "-ojsonpath={..data}")

    before, running = stored(), processes(["cp1", "w1"])
    kubectl("delete", "configmap", "kubeadm-config", "kubelet-config", "-nkube-system")
    assert_unhealthy(verify(), "ConfigMap kube-system/kubeadm-config is missing", "portside.k8s.site` to make it again")
    run("playbooks/backup.yml", snapshot=str(tmp_path / "backup.tar.gz")).succeeded()
    site().succeeded()
    assert (stored(), processes(["cp1", "w1"])) == (before, running)


@pytest.fixture
def dead_webhook():
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["configmaps"]}
    webhook = {"name": "gone.example.com", "clientConfig": {"url": "https://127.0.0.1:9/"}, "rules": [rule]}
    configuration = {
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingWebhookConfiguration",
        "metadata": {"name": "gone"},
        "webhooks": [{**webhook, "admissionReviewVersions": ["v1"], "sideEffects": "None"}],
    }
    kubectl("create", "-f-", stdin=json.dumps(configuration))
    eventually(lambda: on("cp1", "! kubectl --kubeconfig=/etc/kubernetes/admin.conf create cm a --dry-run=server"))
    yield
    kubectl("delete", "validatingwebhookconfiguration", "gone")


def test_a_dead_webhook_is_named_and_refuses_a_flag_before_any_restart(dead_webhook):
    before = apiserver_pid()
    site(apiserver_args={"event-ttl": "2h"}).failed_with('webhook "gone.example.com"', "Repair or delete that webhook")
    assert apiserver_pid() == before
    assert_unhealthy(verify(), "does not take a new ConfigMap", "gone.example.com")


def test_the_flag_that_turns_a_dead_webhook_off_is_taken(dead_webhook):
    site(apiserver_args={"disable-admission-plugins": "ValidatingAdmissionWebhook"}).succeeded()
    assert flag("kube-apiserver", "disable-admission-plugins") == (["ValidatingAdmissionWebhook"],) * 3
