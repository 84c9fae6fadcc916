"""The hardening profile's files, and the pods that it would reject, as a real API server judges them."""

import json

import kubernetes
import pytest

from ansible_collections.portside.k8s.plugins.module_utils._host.control_plane import etcd
from ansible_collections.portside.k8s.plugins.module_utils._host.kube.kubectl import Kubectl
from ansible_collections.portside.k8s.plugins.module_utils._ops.hardening import control_plane_hardening
from tests.support import servers
from tests.support.inventories import read
from tests.support.playbooks import eventually

PRIVILEGED = {"securityContext": {"privileged": True}}


def pod(name, container=None, **spec):
    return {
        "metadata": {"name": name},
        "spec": {"containers": [{"name": "c", "image": "i", **(container or {})}], **spec},
    }


def warnings_about(kubeconfig, namespace):
    found = control_plane_hardening.rejected_pods(Kubectl(kubeconfig))
    return [each.partition(". They keep")[0].partition(": ")[2] for each in found if f" {namespace}:" in each]


def test_each_pod_that_would_be_rejected_is_named_and_nothing_is_changed(kubeconfig, core, namespace):
    for each in (pod("a", PRIVILEGED), pod("b", PRIVILEGED), pod("plain"), pod("host", hostPID=True)):
        core.create_namespaced_pod(namespace, each)
    (listed,) = eventually(lambda: warnings_about(kubeconfig, namespace))
    assert sorted(listed.split("; ")) == ["a, b: privileged", "host: host namespaces"]
    assert list(core.read_namespace(namespace).metadata.labels) == ["kubernetes.io/metadata.name"]


def test_pods_that_we_cannot_tell_apart_are_counted(kubeconfig, core, namespace):
    unconfined = {"securityContext": {"seccompProfile": {"type": "Unconfined"}}}
    for each in (pod("a", unconfined), pod("b", unconfined), pod("plain")):
        core.create_namespaced_pod(namespace, each)
    assert warnings_about(kubeconfig, namespace) == ["a (and 1 other pod): seccompProfile"]


def test_a_namespace_with_a_level_of_its_own_is_left_out(kubeconfig, core, namespace):
    core.create_namespaced_pod(namespace, pod("a", PRIVILEGED))
    assert warnings_about(kubeconfig, namespace) == ["a: privileged"]
    core.patch_namespace(namespace, {"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "privileged"}}})
    assert warnings_about(kubeconfig, namespace) == []


def test_every_secret_is_read_from_etcd_however_many_there_are(kubeconfig, core, namespace):
    names = [f"s{number:03}" for number in range(205)]
    for name in names:
        core.create_namespaced_secret(namespace, {"metadata": {"name": name}})
    found = etcd.entries_below(f"/registry/secrets/{namespace}/", servers.etcd_of(kubeconfig))
    assert [path.rpartition("/")[2] for path, _ in found] == names


def test_a_server_with_the_profiles_files_rejects_pods_and_logs_no_secret(tmp_path, ca):
    cluster = read(hardening="cis").cluster
    flags = {name: given[0] for name, given in cluster["apiserver_args"].items()}
    flags |= {"audit-log-path": tmp_path / "audit.log", "kubelet-certificate-authority": ca}
    for number, file in enumerate(cluster["control_plane_files"]):
        (copy := tmp_path / f"file{number}").write_text(file["content"])
        flags = {name: copy if value == file["dest"] else value for name, value in flags.items()}
    with servers.api_server(tmp_path, ca, *(f"--{name}={value}" for name, value in flags.items())) as kubeconfig:
        core = kubernetes.client.CoreV1Api(kubernetes.config.new_client_from_config(str(kubeconfig)))
        core.create_namespaced_pod("default", pod("plain", {"env": [{"name": "A", "value": "hush-hush"}]}))
        core.create_namespaced_pod("kube-system", pod("ours", PRIVILEGED))
        with pytest.raises(kubernetes.client.ApiException, match="violates PodSecurity"):
            core.create_namespaced_pod("default", pod("theirs", PRIVILEGED))
        core.create_namespaced_secret("default", {"metadata": {"name": "s"}, "stringData": {"key": "hush-hush"}})
        core.read_namespaced_secret("s", "default")
    logged = (tmp_path / "audit.log").read_text()
    events = [each for each in map(json.loads, logged.splitlines()) if each["user"]["username"] == "admin"]
    assert [each["verb"] for each in events if each.get("objectRef", {}).get("name") == "s"] == ["create", "get"]
    assert [each for each in ("hush-hush", "aHVzaC1odXNo") if each in logged] == []
    assert [each for each in events if each["requestURI"].startswith("/readyz")] == []
