"""Kubelets whose serving certificates the cluster signs: turned on live, at a join, renewed, and turned off."""

import base64
import json

from tests.support.cluster import kubectl, labctl, on, run, site
from tests.support.faults import assert_unhealthy, verify
from tests.support.life import flag_on
from tests.support.playbooks import eventually
from tests.support.witnesses import lab_setting

CA = "/etc/kubernetes/pki/ca.crt"
SERVING = "/var/lib/kubelet/pki/kubelet-server-current.pem"


def signed():
    return {
        "kubelet_config": {**lab_setting("kubelet_config"), "serverTLSBootstrap": True},
        "apiserver_args": {"kubelet-certificate-authority": CA},
    }


def serial(host):
    """Of the certificate that the kubelet presents, which must be the cluster's for the node's name."""
    client = f"openssl s_client -connect localhost:10250 -CAfile {CA} -verify_return_error -verify_hostname {host}"
    return on(host, f"{client} </dev/null 2>/dev/null | openssl x509 -noout -serial")


def assert_logs_work(host):
    pod = kubectl(
        "get", "pods", "-nkube-system", "-lk8s-app=kube-proxy", f"--field-selector=spec.nodeName={host}", "-oname"
    )
    assert kubectl("logs", "-nkube-system", pod.strip())


def request_as(host, name, alternative_names):
    subject = f"-subj /O=system:nodes/CN=system:node:{host} -addext subjectAltName={alternative_names}"
    pem = on(host, f"openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout /dev/null {subject}")
    spec = {
        "request": base64.b64encode(pem.encode()).decode(),
        "signerName": "kubernetes.io/kubelet-serving",
        "usages": ["digital signature", "server auth"],
    }
    item = {"apiVersion": "certificates.k8s.io/v1", "kind": "CertificateSigningRequest", "metadata": {"name": name}}
    on(host, "kubectl --kubeconfig=/etc/kubernetes/kubelet.conf create -f-", stdin=json.dumps({**item, "spec": spec}))


def test_one_run_signs_the_kubelets_a_new_one_too_and_has_the_api_server_check_them():
    request_as("w1", "impostor", "DNS:w1,IP:10.99.0.21,IP:10.99.0.11")
    labctl("up", "w3")
    done = site(**signed()).succeeded()
    assert flag_on("cp1", "kubelet-certificate-authority") == [CA]
    for host in ("cp1", "w1", "w2", "w3"):
        assert serial(host)
        assert_logs_work(host)
    assert "impostor of w1 is not approved: it asks for IP Address:10.99.0.11" in done.text
    assert kubectl("get", "csr", "impostor", "-ojsonpath={.status}") == "{}"
    kubectl("delete", "csr", "impostor")
    again = site(**signed()).succeeded()
    assert (set(again.changed.values()), again.task_count <= 25) == ({0}, True)


def test_verify_names_a_request_that_waits_and_site_approves_it():
    on("w2", f"rm {SERVING}; systemctl restart kubelet")
    eventually(lambda: on("cp1", "kubectl --kubeconfig=/etc/kubernetes/admin.conf get csr | grep Pending"))
    assert_unhealthy(verify(**signed()), "cannot reach the kubelet on w2", "of system:node:w2", "waits for approval")
    site(**signed()).succeeded()
    assert_logs_work("w2")


def test_they_are_renewed_with_the_other_certificates():
    before = {serial(host) for host in ("cp1", "w1")}
    assert "kubelet-serving: expires at" in run("playbooks/certificates.yml", **signed()).succeeded().text
    assert before.isdisjoint(serial(host) for host in ("cp1", "w1"))
    assert_logs_work("w1")


def test_a_first_build_has_them_too():
    run("playbooks/reset.yml", confirm=True).succeeded()
    for host in ("w2", "w3"):
        labctl("remove", host)
    site(**signed()).succeeded()
    for host in ("cp1", "w1"):
        assert serial(host)
        assert_logs_work(host)
