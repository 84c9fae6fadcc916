"""kube-network-policies' objects, and policies that nothing enforces, against a real API server."""

import json

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._addons.kube_network_policies import operation
from ansible_collections.portside.k8s.plugins.module_utils._host.health import pod_traffic
from ansible_collections.portside.k8s.plugins.module_utils._host.kube import network_policies
from ansible_collections.portside.k8s.plugins.module_utils._host.kube.kubectl import Kubectl
from ansible_collections.portside.k8s.plugins.module_utils._host.node import cni_files
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._ops.kube import kube_apply
from ansible_collections.portside.k8s.plugins.module_utils._ops.manifests import manifests_entry
from ansible_collections.portside.k8s.plugins.plugin_utils.inventory import manifests
from tests.lab.shell import write
from tests.support import charts
from tests.support.policies import daemon_set, policy

NAME, SYSTEM = "kube-network-policies", "--namespace=kube-system"


@pytest.fixture(autouse=True)
def kubectl(kubeconfig, tmp_path, monkeypatch):
    """For a node with flannel, in a cluster that nothing enforces policies in."""
    write(tmp_path / "10-flannel.conflist", "{}")
    monkeypatch.setitem(cni_files.CONFIGURATIONS, "flannel", tmp_path / "10-flannel.conflist")
    made = Kubectl(kubeconfig)

    def clear():
        made.run("delete", "daemonsets,networkpolicies", "--all", SYSTEM)
        made.run("delete", "configmap", "portside-add-ons", "portside-manifests", SYSTEM, "--ignore-not-found")

    clear()
    yield made
    clear()


@pytest.fixture
def add_on(operate):
    return lambda **options: operate("network_policies", operation.plan, wait=False, **options)


@pytest.fixture
def apply(operate, squid):
    def call(entry, choice="refuse", **options):
        (source,) = manifests.with_objects(manifests.entries([entry]))
        given = {"manifest": source, "label": "x", "unenforced_policies": choice, "wait_timeout": 5}
        return operate("manifests_entry", manifests_entry.plan, **given, **squid.options, **options)

    return call


def image(kubectl):
    return kubectl.get("daemonset", NAME, SYSTEM)[0]["spec"]["template"]["spec"]["containers"][0]["image"]


def test_it_is_installed_once_and_removed_whole(add_on, kubectl):
    assert add_on(check=True)["changed"]
    assert not network_policies.facts(kubectl)["is_on"]
    assert [add_on()["changed"], add_on()["changed"]] == [True, False]
    assert image(kubectl) == "registry.k8s.io/networking/kube-network-policies:v1.1.1"
    assert [network_policies.facts(kubectl)[key] for key in ("is_on", "enforcers")] == [True, []]
    assert [len(add_on(state="absent")["changes"]) for _ in range(2)] == [4, 0]
    assert not network_policies.facts(kubectl)["is_on"]


def test_another_image_gets_the_tag_of_the_version(add_on, kubectl):
    add_on(image="registry.example.com/netpol", version="v1.0.0")
    assert image(kubectl) == "registry.example.com/netpol:v1.0.0"


@pytest.mark.parametrize("lost", [f"daemonset/{NAME}", "configmap/portside-add-ons"])
def test_it_is_still_on_when_its_daemon_set_or_its_record_is_deleted(add_on, kubectl, lost):
    add_on()
    kubectl.run("delete", lost, SYSTEM)
    assert network_policies.facts(kubectl)["is_on"]
    assert f"ClusterRole {NAME} deleted" in add_on(state="absent")["changes"]


def test_the_users_own_copy_is_neither_replaced_nor_removed(add_on, kubectl):
    kubectl.on([daemon_set(NAME)], "create")
    with pytest.raises(PortsideError, match=f"DaemonSet kube-system/{NAME} enforces NetworkPolicies too"):
        add_on()
    assert not add_on(state="absent")["changed"]
    assert image(kubectl) == "registry.example.com/any"


@pytest.fixture(params=["inline", "list", "url", "kustomization", "chart", "hook"])
def entry(request, namespace, tmp_path):
    """An entry of the manifests that has a policy."""
    item = policy(namespace)
    if request.param == "url":
        site = request.getfixturevalue("site")
        site.pages["/policy.yml"] = json.dumps(item).encode()
        return f"{site.https}/policy.yml"
    if request.param == "kustomization":
        write(tmp_path / "app/policy.yaml", json.dumps(policy()))
        write(tmp_path / "app/kustomization.yaml", f"{{namespace: {namespace}, resources: [policy.yaml]}}")
        return str(tmp_path / "app")
    if request.param in ("chart", "hook"):
        item = policy()
        item["metadata"]["annotations"] = {"helm.sh/hook": "pre-install"} if request.param == "hook" else {}
        chart = str(charts.folder(tmp_path / "shop"))
        return {"chart": chart, "release": "shop", "namespace": namespace, "values": {"objects": [item]}}
    return item if request.param == "inline" else {**item, "kind": "NetworkPolicyList", "items": [item]}


def test_a_new_policy_is_refused_with_the_fix_unless_that_is_allowed(entry, apply, kubectl, namespace):
    refusal = f"NetworkPolicy {namespace}/deny-all would have no effect.*portside_network_policies: true"
    for check in (True, False):
        with pytest.raises(PortsideError, match=refusal):
            apply(entry, check=check)
    assert kubectl.get("networkpolicies,configmaps", f"--namespace={namespace}") == []
    assert "warned" not in apply(entry, "allow")
    assert kubectl.get("networkpolicy", "deny-all", f"--namespace={namespace}")
    assert not apply(entry)["changed"]


def test_a_policy_is_taken_where_the_user_has_an_enforcer(apply, kubectl, namespace):
    kubectl.on([daemon_set("kube-router")], "create")
    assert apply(policy(namespace))["changes"] == [f"NetworkPolicy {namespace}/deny-all created"]


def test_the_single_module_warns(operate, namespace):
    done = operate("kube_apply", kube_apply.plan, definition=policy(namespace))
    assert done["changed"]
    assert done["warned"][0].startswith(f"Nothing enforces NetworkPolicy {namespace}/deny-all")


def test_a_policy_excuses_a_failed_probe_only_where_it_is_enforced(add_on, kubectl):
    kubectl.on([policy("kube-system")], "create")
    assert pod_traffic.policies_in_the_way(kubectl) == []
    add_on()
    assert pod_traffic.policies_in_the_way(kubectl) == ["NetworkPolicy kube-system/deny-all"]
