"""What counts as a container's log."""

from types import SimpleNamespace

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._ops.kube import evidence

FILE = "/var/log/pods/kube-system_kube-proxy-z9s7b_378f0dbb/kube-proxy/0.log"


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("unable to retrieve container logs for containerd://5a1f", ""),
        (f'failed to try resolving symlinks in path "{FILE}": lstat {FILE}: no such file or directory', ""),
        (f'failed to open log file "{FILE}": open {FILE}: no such file or directory', ""),
        ("failed to open log file app.log\n", "failed to open log file app.log"),
    ],
)
def test_the_kubelets_complaint_about_a_removed_container_is_not_its_log(printed, expected):
    kubectl = SimpleNamespace(run=lambda *_, **__: SimpleNamespace(stdout=printed))
    assert evidence.log(kubectl, "kube-proxy-z9s7b") == expected
