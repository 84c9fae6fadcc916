"""Direct reads give what kubectl gives, and leave everything unusual to it."""

import json
import subprocess
from pathlib import Path

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._host.kube.kubectl import Kubectl, parse
from ansible_collections.portside.k8s.plugins.module_utils._host.system import commands
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from tests.lab import pki


@pytest.fixture
def started(monkeypatch):
    """The verbs with which kubectl is started."""
    verbs, run = [], commands.run

    def noting(program, *arguments, **keywords):
        verbs.append(arguments[0])
        return run(program, *arguments, **keywords)

    monkeypatch.setattr(commands, "run", noting)
    return verbs


@pytest.fixture
def filled(core, namespace):
    for name, labels in (("a", {"tier": "x"}), ("b.c", {})):
        core.create_namespaced_config_map(namespace, {"metadata": {"name": name, "labels": labels}, "data": {"k": "ü"}})
    core.create_namespaced_secret(namespace, {"metadata": {"name": "a"}})
    return namespace


def printed(kubeconfig, *arguments):
    words = ["kubectl", f"--kubeconfig={kubeconfig}", "get", *arguments, "--ignore-not-found", "--output=json"]
    document = json.loads(subprocess.run(words, capture_output=True, check=True).stdout or '{"items": []}')
    return document.get("items", [document])


def edited(kubeconfig, folder, cluster=(), user=()):
    document = json.loads(Path(kubeconfig).read_text())
    document["clusters"][0]["cluster"].update(cluster)
    document["users"][0]["user"].update(user)
    (folder / "kubeconfig").write_text(json.dumps(document))
    return Kubectl(str(folder / "kubeconfig"))


@pytest.mark.parametrize(
    ("words", "count"),
    [
        ("configmap b.c a missing", 2),
        ("configmap missing", 0),
        ("configmaps --selector=tier=x", 1),
        ("configmaps,secrets", 3),
        ("configmap/a secret/a deployment/missing", 2),
        ("namespace default", 1),
        ("pods", 0),
    ],
)
def test_a_read_is_what_kubectl_prints(kubeconfig, filled, started, words, count):
    arguments = (*words.split(), f"--namespace={filled}")
    found = Kubectl(kubeconfig).get(*arguments)
    assert (found, len(found)) == (printed(kubeconfig, *arguments), count)
    assert "get" not in started


def test_a_read_of_all_namespaces_is_what_kubectl_prints(kubeconfig, filled, started):
    found = Kubectl(kubeconfig).get("secrets", "--all-namespaces")
    assert found == printed(kubeconfig, "secrets", "--all-namespaces")
    assert filled in [each["metadata"]["namespace"] for each in found]
    assert "get" not in started


def test_a_name_with_a_colon_is_found(kubeconfig, started):
    role = {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "system:node"}}
    assert parse(Kubectl(kubeconfig).lookup([role])) == printed(kubeconfig, "clusterrole", "system:node") != []
    assert "get" not in started


def test_a_name_cannot_lead_to_another_object(kubeconfig, filled):
    with pytest.raises(PortsideError):
        Kubectl(kubeconfig).get("configmap", "../secrets/a", f"--namespace={filled}")


def test_a_refusal_is_in_kubectls_words(kubeconfig, tmp_path):
    with pytest.raises(PortsideError, match="You must be logged in"):
        edited(kubeconfig, tmp_path, user={"token": "wrong"}).get("nodes")


def test_impersonation_is_not_bypassed(kubeconfig, tmp_path):
    with pytest.raises(PortsideError, match='User "nobody" cannot list'):
        edited(kubeconfig, tmp_path, user={"as": "nobody"}).get("nodes")


def test_a_server_that_the_ca_has_not_signed_is_refused(kubeconfig, tmp_path):
    pki.make_ca(tmp_path / "other.crt")
    assert (
        "x509" in edited(kubeconfig, tmp_path, {"certificate-authority": str(tmp_path / "other.crt")}).why_not_ready()
    )


def test_a_rewritten_kubeconfig_counts_at_once(kubeconfig, tmp_path):
    kubectl = edited(kubeconfig, tmp_path)
    assert kubectl.why_not_ready() is None
    edited(kubeconfig, tmp_path, {"server": "https://127.0.0.1:1"})
    assert "refused" in kubectl.why_not_ready()
