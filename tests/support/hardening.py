"""What the hardening profile looks like from outside."""

import json
import socket
import ssl
import uuid

import pytest

from tests.lab import layout
from tests.support.cluster import assert_ingress_answers, hello_pods, in_pod, kubectl, kubelet_runs_with, on
from tests.support.life import etcdctl, flag_on
from tests.support.playbooks import eventually

CIS = {"hardening": "cis"}
FLAGS = {
    "kube-apiserver": {
        "profiling": "false",
        "kubelet-certificate-authority": "/etc/kubernetes/pki/ca.crt",
        "audit-log-path": "/var/log/kubernetes/audit.log",
        "audit-log-maxage": "30",
        "audit-log-maxbackup": "10",
        "audit-log-maxsize": "100",
        "service-account-extend-token-expiration": "false",
    },
    "kube-controller-manager": {"profiling": "false"},
    "kube-scheduler": {"profiling": "false"},
}
KUBELET_FILES = "/etc/systemd/system/kubelet.service /var/lib/kubelet/config.yaml"


def privileged_pod(name, namespace="default"):
    container = {"name": "main", "image": "busybox:latest", "command": ["sleep", "inf"]}
    spec = {"terminationGracePeriodSeconds": 0, "containers": [{**container, "securityContext": {"privileged": True}}]}
    return json.dumps(
        {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "namespace": namespace}, "spec": spec}
    )


def server(host):
    return f"--server=https://{layout.address(host)}:6443"


def modes(host, paths):
    return on(host, f"stat -c '%a %U:%G' {paths}").splitlines()


def takes_weak_cipher(host, port):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    tls.check_hostname, tls.verify_mode, tls.maximum_version = False, ssl.CERT_NONE, ssl.TLSVersion.TLSv1_2
    tls.set_ciphers("ECDHE-RSA-AES128-SHA:ECDHE-ECDSA-AES128-SHA")
    with socket.create_connection((layout.address(host), port), timeout=5) as link:
        try:
            tls.wrap_socket(link).close()
        except ssl.SSLError:
            return False
    return True


def stored_secret(host, name):
    return etcdctl(host, f"get /registry/secrets/default/{name}")


def assert_hardened(*hosts):
    for host in hosts:
        assert modes(host, KUBELET_FILES) == ["600 root:root"] * 2
        assert kubelet_runs_with(host)["serverTLSBootstrap"]
        assert not takes_weak_cipher(host, 10250)
        if host.startswith("cp"):
            _assert_control_plane(host)


def _assert_control_plane(host):
    for program, wanted in FLAGS.items():
        assert eventually(lambda p=program, w=wanted: {name: flag_on(host, name, p) for name in w}) == {
            name: [value] for name, value in wanted.items()
        }
    assert modes(host, "/var/lib/etcd") == ["700 etcd:etcd"]
    assert not takes_weak_cipher(host, 6443)
    with pytest.raises(AssertionError, match='violates PodSecurity "baseline:latest": privileged'):
        kubectl("create", "--dry-run=server", "-f-", server(host), stdin=privileged_pod("refused"))

    name = f"audited-{uuid.uuid4().hex[:8]}"
    kubectl("create", "secret", "generic", name, "--from-literal=key=hush-hush", server(host))
    assert "k8s:enc:secretbox" in stored_secret(host, name)
    logged = eventually(lambda: on(host, f"grep {name} /var/log/kubernetes/audit.log"))
    assert json.loads(logged.splitlines()[0])["verb"] == "create"
    assert "aHVzaC1odXNo" not in logged
    kubectl("delete", "secret", name)


def assert_it_works(*hosts):
    """The ingress, DNS and `kubectl logs`."""
    assert_ingress_answers(*hosts)
    assert "Hello from" in kubectl("logs", hello_pods()[0].metadata.name)
    for host in hosts:
        fetch = "until wget -T 3 -qO- http://hello.default.svc.cluster.local; do sleep 1; done"
        assert "Hello from" in in_pod(host, fetch)
