"""What root can run on a node. No registry has crictl, so a script stands in where only its install is tested."""

import hashlib
import io
import tarfile

from tests.support.cluster import NODES, labctl, on, publish, site

URL = "https://github.com/kubernetes-sigs/cri-tools/releases/download/v1.34.0/crictl-v1.34.0-linux-amd64.tar.gz"


def test_root_has_kubectl_and_etcdctl_on_the_control_plane():
    assert on("cp1", "HOME=/root kubectl get nodes -oname").split() == [f"node/{host}" for host in NODES]
    assert on("cp1", "etcdctl get --keys-only /registry/namespaces/default").strip() == "/registry/namespaces/default"
    assert "Use sudo" in on("cp1", "su ops -c '/usr/local/bin/etcdctl member list' 2>&1 || true")


def test_a_mirror_without_crictl_is_a_warning_until_it_has_it(tmp_path):
    without = site().succeeded()
    assert (without.changed, "crictl 1.34.0 is not installed" in without.text) == (dict.fromkeys(NODES, 0), True)
    assert "crictl" not in site(crictl=False).succeeded().text

    program, member = b"#!/bin/sh\ncat /etc/crictl.yaml\n", tarfile.TarInfo("crictl")
    member.size, member.mode = len(program), 0o755
    with tarfile.open(tmp_path / "crictl.tar.gz", "w:gz") as archive:
        archive.addfile(member, io.BytesIO(program))
    labctl("publish", tmp_path / "crictl.tar.gz", URL)
    publish(f"{URL}.sha256", hashlib.sha256((tmp_path / "crictl.tar.gz").read_bytes()).hexdigest())
    assert "is not installed" not in site().succeeded().text
    assert "runtime-endpoint: unix:///run/containerd/containerd.sock" in on("w1", "crictl")
