"""The support bundle of a cluster that is full of secrets."""

import base64
import json
import re
import stat
import tarfile
from pathlib import Path

import pytest

from tests.support.cluster import ARTIFACTS, KUBECONFIG, PROXY_URL, command, diagnose, kubectl, labctl, on
from tests.support.playbooks import eventually

BASIC = base64.b64encode(b"svc:p@ss%w0rd").decode()
DROP_IN = "/etc/systemd/system/containerd.service.d/mine.conf"
LEAKY_POD = {
    "apiVersion": "v1",
    "kind": "Pod",
    "metadata": {"name": "leaky", "namespace": "kube-system", "annotations": {"note": "planted-annotation"}},
    "spec": {
        "containers": [
            {
                "name": "leaky",
                "image": "busybox:latest",
                "command": ["sh", "-c", "echo $ANYTHING; sleep 3600"],
                "env": [{"name": "ANYTHING", "value": "planted-environment"}],
            }
        ]
    },
}


def bundle(*arguments):
    path = Path(re.search(r"The support bundle is in (\S+)", diagnose(*arguments).output)[1])
    with tarfile.open(path) as archive:
        return path, {each.name.partition("/")[2]: archive.extractfile(each).read().decode() for each in archive}


@pytest.fixture(scope="module")
def secrets():
    token = on("cp1", "kubeadm token create").strip()
    key = re.search(r'"secret": "(.*)"', on("cp1", "cat /etc/kubernetes/pki/portside-encryption.json"))[1]
    private = on("cp1", "cat /etc/kubernetes/pki/ca.key")
    client = re.search(r"client-key-data: (\S+)", KUBECONFIG.read_text())[1]
    kubectl("create", "secret", "generic", "planted", "--namespace=kube-system", "--from-literal=a=planted-secret")
    kubectl("apply", "--filename=-", stdin=json.dumps(LEAKY_POD))
    kubectl("annotate", "node", "w1", "note=planted-annotation")
    kubectl("wait", "--for=condition=Ready", "--namespace=kube-system", "pod/leaky")
    on("w1", f"cat >{DROP_IN}; systemctl daemon-reload", stdin="[Service]\nEnvironment=ANYTHING=planted-drop-in\n")
    said = [PROXY_URL, "p@ss%w0rd", "p%40ss%25w0rd", BASIC, token, key, client, "planted-static-token", private]
    log = "$(ls /var/log/pods/kube-system_kube-scheduler-*/*/*.log | tail -n 1)"
    on("cp1", f"cat >>{log}", stdin="".join(f"careless {each}\n" for each in said))
    return ["w0rd", BASIC, token.partition(".")[2], key, client[200:240], *private.splitlines()[1:-1], "planted-"]


def assert_free_of(secrets, texts):
    assert [(name, secret) for name, text in texts.items() for secret in secrets if secret in text] == []


def test_check_mode_writes_no_bundle():
    assert "The support bundle would be in" in diagnose("--check", "--limit=w1").output
    assert not (ARTIFACTS / "bundles").exists()


def test_it_holds_logs_configuration_and_state_and_no_secret(secrets, tmp_path):
    path, texts = bundle()
    assert_free_of(secrets, texts)
    assert "".join(texts.values()).count("careless") == 9
    assert "No problems found" in texts["report.txt"]
    assert "second-worker" in texts["nodes/cp1/cluster/nodes.txt"]
    assert "podSubnet" in texts["nodes/cp1/cluster/kubeadm-config.yaml"]
    assert "--advertise-address" in texts["nodes/cp1/files/etc/kubernetes/manifests/kube-apiserver.yaml"]
    assert "private.example.com" in texts["nodes/w1/files/etc/containerd/config.toml"]
    assert "ANYTHING" in texts["nodes/w1/units/containerd.txt"]
    assert all(texts[f"nodes/{host}/logs/kubelet.log"] for host in ("cp1", "w1", "w2"))
    assert [name for name, text in texts.items() if text.startswith("Left out")] == []
    assert (path.parent.parent, stat.S_IMODE(path.stat().st_mode)) == (ARTIFACTS, 0o600)
    command("git", "init", "--quiet", tmp_path)
    assert command("git", f"--git-dir={tmp_path}/.git", f"--work-tree={ARTIFACTS}", "status", "--porcelain") == ""


def test_it_is_written_with_the_api_server_and_a_node_down(secrets):
    labctl("stop", "w2")
    on("cp1", "mv /etc/kubernetes/manifests/kube-apiserver.yaml /root")
    try:
        eventually(lambda: on("cp1", "! ss -Hltn | grep :6443"))
        _, texts = bundle("--timeout=3")
    finally:
        on("cp1", "mv /root/kube-apiserver.yaml /etc/kubernetes/manifests")
        labctl("start", "w2")
    assert_free_of(secrets, texts)
    assert "refused" in texts["nodes/cp1/cluster/readyz.txt"]
    assert any("kube-system_etcd-cp1" in name for name in texts)
    assert "nodes/w1/logs/containerd.log" in texts
    assert re.search(r"could not be asked:\n +w2: ", texts["report.txt"])
    eventually(lambda: kubectl("wait", "--for=condition=Ready", "--timeout=5s", "node", "--all"), 120)
