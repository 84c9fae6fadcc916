"""Certificates that are due, and ones that have expired. A host may not set its clock, so they are signed anew."""

import base64
import datetime
import re

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from tests.support.cluster import (
    KUBECONFIG,
    assert_ingress_answers,
    fingerprint,
    kubectl,
    on,
    power_cycle,
    roles,
    run,
    site,
)
from tests.support.life import ensure_removed, nodes
from tests.support.playbooks import eventually

PKI = "/etc/kubernetes/pki"
KUBELET = "/var/lib/kubelet/pki/kubelet-client-current.pem"
LEAVES = {
    "ca": ("apiserver", "apiserver-kubelet-client"),
    "front-proxy-ca": ("front-proxy-client",),
    "etcd/ca": ("apiserver-etcd-client", "etcd/server", "etcd/peer", "etcd/healthcheck-client"),
}


@pytest.fixture(scope="module", autouse=True)
def one_worker():
    ensure_removed("w2")


def ending(text, days, authority="ca"):
    old, now = x509.load_pem_x509_certificate(text.encode()), datetime.datetime.now(datetime.UTC)
    key = serialization.load_pem_private_key(on("cp1", f"cat {PKI}/{authority}.key").encode(), None)
    ends = (now - datetime.timedelta(days=300), now + datetime.timedelta(days=days))
    builder = x509.CertificateBuilder(
        old.issuer, old.subject, old.public_key(), old.serial_number, *ends, list(old.extensions)
    )
    new = builder.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM).decode()
    return re.sub(r"(?s)-----BEGIN CERTIFICATE.*?END CERTIFICATE-----\n", new, text, count=1)


def kubeconfig_ending(text, days):
    data = re.search(r"client-certificate-data: (\S+)", text)[1]
    return text.replace(data, base64.b64encode(ending(base64.b64decode(data).decode(), days).encode()).decode())


def rewrite(host, path, change):
    on(host, f"cat >{path}", stdin=change(on(host, f"cat {path}")))


def test_site_warns_30_days_ahead_and_a_dry_run_only_reports():
    rewrite("cp1", f"{PKI}/front-proxy-client.crt", lambda text: ending(text, 29, "front-proxy-ca"))
    assert re.search(
        r"front-proxy-client expires at \S+ Run `ansible-playbook -i .+? portside.k8s.certificates`",
        site().succeeded().text,
    )
    before = fingerprint("cp1")
    assert "apiserver: expires at" in run("playbooks/certificates.yml", "--check").succeeded().text
    assert fingerprint("cp1") == before


@pytest.mark.parametrize(
    "renew",
    [lambda: run("playbooks/certificates.yml"), lambda: roles("certificates", "verify")],
    ids=["by the playbook", "by the role, before verify"],
)
def test_a_cluster_that_was_off_until_all_had_expired_comes_back(renew):
    for authority, names in LEAVES.items():
        for name in names:
            rewrite("cp1", f"{PKI}/{name}.crt", lambda text, authority=authority: ending(text, -1, authority))
    for name in ("admin", "super-admin", "controller-manager", "scheduler"):
        rewrite("cp1", f"/etc/kubernetes/{name}.conf", lambda text: kubeconfig_ending(text, -1))
    KUBECONFIG.write_text(kubeconfig_ending(KUBECONFIG.read_text(), -1))
    for host in ("cp1", "w1"):
        rewrite(host, KUBELET, lambda text: ending(text, -1))
    power_cycle("cp1", "w1")
    site().failed_with("expired at", "portside.k8s.certificates`")

    assert "EXPIRED" not in renew().succeeded().text

    on("cp1", f"for file in {PKI}/*.crt {PKI}/etcd/*.crt; do openssl x509 -checkend 31000000 -in $file; done")
    on("w1", f"openssl x509 -checkend 31000000 -in {KUBELET}; test ! -e /etc/kubernetes/bootstrap-kubelet.conf")
    assert kubectl("get", "secrets", "-nkube-system", "-oname") == ""
    eventually(lambda: assert_ingress_answers("cp1", "w1"), 180)
    assert nodes() == {"cp1": True, "w1": True}


def test_a_second_run_renews_nothing():
    assert set(run("playbooks/certificates.yml").succeeded().changed.values()) == {0}
    assert "portside.k8s.certificates" not in site().succeeded().text
