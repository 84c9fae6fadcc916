"""The option `namespace`, kustomize folders, and the warnings of what nothing serves, against a real API server."""

import json

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._host.kube.kubectl import Kubectl
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._ops.kube import kube_apply
from ansible_collections.portside.k8s.plugins.module_utils._ops.manifests import unserved
from ansible_collections.portside.k8s.plugins.plugin_utils.inventory import manifests
from tests.integration.test_helm_release import CLAIM
from tests.lab.shell import run, write
from tests.support import servers


@pytest.fixture
def apply(operate):
    return lambda **options: operate("kube_apply", kube_apply.plan, **options)


def thing(kind, name, api_version="v1", **metadata):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **metadata}}


def test_objects_without_a_namespace_get_the_given_one_which_is_made(apply, core, namespace):
    new = f"{namespace}-new"
    priority = {**thing("PriorityClass", new, "scheduling.k8s.io/v1"), "value": 1}
    items = [thing("ConfigMap", "a"), thing("LimitRange", "b"), thing("ConfigMap", "c", namespace=namespace), priority]
    made = [
        f"Namespace {new}",
        f"ConfigMap {new}/a",
        f"LimitRange {new}/b",
        f"ConfigMap {namespace}/c",
        f"PriorityClass {new}",
    ]
    for check in (True, False):
        assert apply(definition=items, namespace=new, check=check)["changes"] == [f"{each} created" for each in made]
    assert not apply(definition=items, namespace=new)["changed"]
    assert len(apply(definition=items, namespace=new, state="absent")["changes"]) == 4
    assert core.read_namespace(new).status.phase == "Active"


def test_a_namespace_keeps_its_labels_and_one_that_nothing_takes_is_named(apply, core, namespace):
    apply(definition=thing("Namespace", namespace, labels={"team": "shop"}))
    result = apply(definition=thing("ConfigMap", namespace, namespace="default"), namespace=namespace)
    assert result["warned"] == [
        f"No object goes into the namespace {namespace}, as each names its own, such as default."
    ]
    assert core.read_namespace(namespace).metadata.labels["team"] == "shop"


@pytest.fixture
def overlay(tmp_path):
    """With a base beside it, a generator, a patch, and a file that it does not name."""
    write(tmp_path / "base/kustomization.yaml", "resources: [objects/one.yml]")
    write(tmp_path / "base/objects/one.yml", json.dumps({**thing("ConfigMap", "one"), "data": {"a": "base"}}))
    write(tmp_path / "live/shop/patch.yml", json.dumps({**thing("ConfigMap", "one"), "data": {"a": "patched"}}))
    write(tmp_path / "live/shop/app.conf", "port = 1\n")
    write(tmp_path / "live/shop/vault.yml", "not for the node")
    generator = {"name": "two", "files": ["conf=app.conf"], "options": {"disableNameSuffixHash": True}}
    document = {"resources": ["../../base"], "patches": [{"path": "patch.yml"}], "configMapGenerator": [generator]}
    write(tmp_path / "live/shop/kustomization.yaml", json.dumps({**document, "namePrefix": "x-"}))
    return tmp_path / "live/shop"


def test_a_kustomization_of_the_controller_travels_with_its_base_and_no_other_file(apply, overlay, core, namespace):
    packed = manifests.read_file(str(overlay))
    assert not [name for name in packed["kustomization"]["files"] if "vault" in name]
    assert apply(src="elsewhere", **packed, namespace=namespace)["changed"]
    found = {each.metadata.name: each.data for each in core.list_namespaced_config_map(namespace).items}
    assert found == {"x-one": {"a": "patched"}, "x-two": {"conf": "port = 1\n"}}
    on_the_host = apply(src=str(overlay), namespace=namespace)
    assert (on_the_host["changed"], "warned" in on_the_host) == (False, False)


def test_a_file_that_a_kustomization_lacks_is_named(apply, overlay):
    (overlay / "patch.yml").unlink()
    with pytest.raises(PortsideError, match=r"live/shop/patch\.yml: no such file"):
        apply(src="elsewhere", **manifests.read_file(str(overlay)))


def test_a_kustomizations_url_comes_from_its_mirror_through_the_proxy(apply, tmp_path, site, squid, core, namespace):
    site.pages["/app.yml"] = json.dumps(thing("ConfigMap", "remote")).encode()
    url = "https://files.example.org/app.yml"
    write(tmp_path / "k/kustomization.yml", f"resources:\n  - {url}\ncommonAnnotations: {{source: {url}}}\n")
    mirrors = {"https://files.example.org": site.https}
    apply(
        src="k",
        **manifests.read_file(str(tmp_path / "k")),
        namespace=namespace,
        download_mirrors=mirrors,
        **squid.options,
    )
    assert core.read_namespaced_config_map("remote", namespace).metadata.annotations == {"source": url}


def test_a_base_in_git_comes_from_its_mirror_through_the_proxy_with_the_given_ca(apply, tmp_path, ca, squid, namespace):
    repository = tmp_path / "team/app.git"
    write(repository / "base/kustomization.yaml", "resources: [one.yml]")
    write(repository / "base/one.yml", json.dumps(thing("ConfigMap", "one")))
    for words in (
        "init --initial-branch=v1",
        "add .",
        "-c user.name=test -c user.email=test@example.com commit -m one",
    ):
        run("git", "-C", repository, *words.split())
    write(tmp_path / "k/kustomization.yaml", 'resources: ["https://git.example.org/team/app.git//base?ref=v1"]')
    with servers.git_site(tmp_path, ca) as url:
        way = {"download_mirrors": {"https://git.example.org": url}, "ca_certificates": ca.read_text(), **squid.options}
        result = apply(src="k", **manifests.read_file(str(tmp_path / "k")), namespace=namespace, **way)
    assert result["changes"] == [f"ConfigMap {namespace}/one created"]


def test_a_claim_a_load_balancer_and_an_autoscaler_are_named_until_something_serves_them(
    apply, kubeconfig, core, namespace
):
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
    claim = {**CLAIM, "spec": {**CLAIM["spec"], "storageClassName": namespace}}
    service = {**thing("Service", "web"), "spec": {"type": "LoadBalancer", "ports": [{"port": 80}]}}
    scaler = {
        **thing("HorizontalPodAutoscaler", "web", "autoscaling/v2"),
        "spec": {"scaleTargetRef": target, "maxReplicas": 2},
    }
    apply(definition=[claim, service, scaler], namespace=namespace)

    def warnings():
        return [each for each in unserved.everything(Kubectl(kubeconfig), 0) if f" {namespace}/" in each]

    assert [each.partition("docs/add-ons.md has ")[2].split(".")[0] for each in warnings()] == [
        "local-path storage",
        "MetalLB",
        "metrics-server",
    ]
    group = {"group": "metrics.k8s.io", "version": "v1beta1", "groupPriorityMinimum": 1, "versionPriority": 1}
    servers = [
        {**thing("StorageClass", namespace, "storage.k8s.io/v1"), "provisioner": "example.com/disks"},
        {**thing("APIService", "v1beta1.metrics.k8s.io", "apiregistration.k8s.io/v1"), "spec": group},
    ]
    apply(definition=servers)
    core.patch_namespaced_service_status(
        "web", namespace, {"status": {"loadBalancer": {"ingress": [{"ip": "192.0.2.9"}]}}}
    )
    try:
        assert warnings() == []
    finally:
        apply(definition=[*servers, service], namespace=namespace, state="absent", wait=False)


def test_a_base_may_be_a_link(apply, overlay, namespace, tmp_path):
    write(tmp_path / "shared/middle/kustomization.yaml", "resources: [../../base]")
    (overlay / "linked").symlink_to(tmp_path / "shared/middle")
    write(overlay / "kustomization.yaml", "resources: [linked]")
    assert apply(src="k", **manifests.read_file(str(overlay)), namespace=namespace)["changes"] == [
        f"ConfigMap {namespace}/one created"
    ]


def test_a_generators_mistake_shows_none_of_its_literals(apply, tmp_path):
    write(tmp_path / "k/kustomization.yaml", "secretGenerator: [{name: s, literals: [DB=hush, oops]}]")
    with pytest.raises(PortsideError, match="literal sources") as error:
        apply(src=str(tmp_path / "k"))
    assert "hush" not in str(error.value)
