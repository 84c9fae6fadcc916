"""Requests for serving certificates, sent to a real API server in the name of nodes and others."""

import base64
from ipaddress import ip_address

import kubernetes
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._ops.node import kubelet_certificates

NODES = {"w1": ["192.0.2.21", "2001:db8:0:0::21"], "w2": ["192.0.2.22"]}
SUBJECT = "CN=system:node:w1,O=system:nodes"
OWN = x509.DNSName("w1")


def address(text):
    return x509.IPAddress(ip_address(text))


def pem(names=(OWN,), subject=SUBJECT, extension=None):
    builder = x509.CertificateSigningRequestBuilder().subject_name(x509.Name.from_rfc4514_string(subject))
    for each in filter(None, (names and x509.SubjectAlternativeName(names), extension)):
        builder = builder.add_extension(each, critical=False)
    signed = builder.sign(ec.generate_private_key(ec.SECP256R1()), hashes.SHA256())
    return signed.public_bytes(serialization.Encoding.PEM)


def beside_its_own(name):
    return {"request": pem([OWN, name])}


GOOD = {
    "name": {},
    "both-families": {"request": pem([OWN, address("192.0.2.21"), address("2001:db8::21")])},
    "address-alone": {"request": pem([address("2001:db8::21")])},
    "rsa-usages": {"usages": ["digital signature", "key encipherment", "server auth"]},
    "second-node": {"user": "system:node:w2", "request": pem([x509.DNSName("w2")], SUBJECT.replace("w1", "w2"))},
}
REFUSED = {
    "other-name": beside_its_own(x509.DNSName("w2")),
    "other-address": beside_its_own(address("192.0.2.22")),
    "other-ipv6": beside_its_own(address("2001:db8::22")),
    "kubernetes": beside_its_own(x509.DNSName("kubernetes")),
    "wildcard": beside_its_own(x509.DNSName("*.w1")),
    "e-mail": beside_its_own(x509.RFC822Name("w1@example.com")),
    "uri": beside_its_own(x509.UniformResourceIdentifier("w1")),
    "comma": {"request": pem([x509.DNSName("w1, DNS:w1")])},
    "comma-and-address": {"request": pem([x509.DNSName("w1, IP Address:192.0.2.21")])},
    "line-break": {"request": pem([x509.DNSName("w1\n    Signature Algorithm"), x509.DNSName("kubernetes")])},
    "last-line-break": {"request": pem([x509.DNSName("w1\r")])},
    "no-names": {"request": pem([])},
    "authority": {"request": pem(extension=x509.BasicConstraints(True, None))},
    "other-subject": {"request": pem(subject=SUBJECT.replace("w1", "w2"))},
    "further-group": {"request": pem(subject=f"{SUBJECT},O=system:masters")},
    "client-usage": {"usages": ["digital signature", "server auth", "client auth"]},
    "two-in-one": {"request": pem([x509.DNSName("kubernetes")]) + pem()},
}
NOT_OURS = {
    "no-node": {"user": "alice"},
    "outside-the-group": {"group": "visitors"},
    "other-signer": {"signerName": "kubernetes.io/kube-apiserver-client-kubelet"},
    "unknown-node": {"user": "system:node:w9", "request": pem([x509.DNSName("w9")], SUBJECT.replace("w1", "w9"))},
}


@pytest.fixture(scope="module")
def requests(client, kubeconfig):
    rbac, api = kubernetes.client.RbacAuthorizationV1Api(client), kubernetes.client.CertificatesV1Api(client)
    role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "system:node-bootstrapper"}
    groups = [{"kind": "Group", "name": name} for name in ("system:nodes", "visitors")]
    rbac.create_cluster_role_binding({"metadata": {"name": "senders"}, "roleRef": role, "subjects": groups})

    def send(name, user="system:node:w1", group="system:nodes", request=None, **differing):
        spec = {"signerName": "kubernetes.io/kubelet-serving", "usages": ["digital signature", "server auth"]}
        spec |= {"request": base64.b64encode(request or pem()).decode(), **differing}
        sender = kubernetes.config.new_client_from_config(kubeconfig)
        sender.set_default_header("Impersonate-User", user)
        sender.set_default_header("Impersonate-Group", group)
        body = {"metadata": {"name": name}, "spec": spec}
        sent = kubernetes.client.CertificatesV1Api(sender).create_certificate_signing_request(body)
        assert sent.spec.username == user

    for name, differing in {**GOOD, **REFUSED, **NOT_OURS}.items():
        send(name, **differing)
    yield api
    api.delete_collection_certificate_signing_request()
    rbac.delete_cluster_role_binding("senders")


def answered(requests):
    listed = requests.list_certificate_signing_request().items
    return {each.metadata.name: each.status.conditions[0].type for each in listed if each.status.conditions}


def plan(kubeconfig):
    return kubelet_certificates.plan({"kubeconfig": kubeconfig, "nodes": NODES, "wait_timeout": 0})


def test_a_dry_run_names_what_it_would_approve_and_why_not_the_rest(requests, kubeconfig):
    planned = plan(kubeconfig)
    changes = planned.carry_out(check_mode=True, diff_mode=False)["changes"]
    assert {change.split()[3] for change in changes} == set(GOOD)
    assert "approve the request second-node of the kubelet on w2" in changes
    warnings = {warning.split()[3]: warning for warning in planned.warnings}
    assert set(warnings) == set(REFUSED)
    assert warnings["other-address"] == (
        "The certificate request other-address of w1 is not approved: "
        "it asks for IP Address:192.0.2.22, which is not that node's."
    )
    assert "DNS:kubernetes" in warnings["kubernetes"] and "its subject" in warnings["other-subject"]
    assert all(warning.isprintable() for warning in planned.warnings)
    assert answered(requests) == {}


def test_only_a_nodes_own_requests_are_approved_and_a_silent_kubelet_fails_the_run(requests, kubeconfig):
    with pytest.raises(PortsideError, match=r"(?s)does not reach these kubelets.*w1: .*request wildcard of w1"):
        plan(kubeconfig).carry_out(check_mode=False, diff_mode=False)
    assert answered(requests) == dict.fromkeys(GOOD, "Approved")
    assert plan(kubeconfig).changes == []
