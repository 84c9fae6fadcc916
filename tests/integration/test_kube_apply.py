"""kube_apply against a real API server. There are no controllers, so tests write the status themselves."""

import base64
import json
import threading
from pathlib import Path

import kubernetes
import pytest
import yaml

from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._ops.kube import kube_apply
from ansible_collections.portside.k8s.plugins.plugin_utils.inventory import manifests
from tests.lab.shell import run


@pytest.fixture
def apply(operate):
    return lambda definition=None, **options: operate("kube_apply", kube_apply.plan, definition=definition, **options)


def thing(kind, namespace, api_version="v1", name="x", **body):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": namespace}, **body}


def deployment(namespace, image="busybox"):
    pod = {"containers": [{"name": "main", "image": image, "resources": {"requests": {"cpu": "0.5"}}}]}
    spec = {"selector": {"matchLabels": {"app": "x"}}, "template": {"metadata": {"labels": {"app": "x"}}, "spec": pod}}
    return thing("Deployment", namespace, "apps/v1", spec=spec)


def outcomes(result):
    return [item["result"] for item in result["objects"]]


def test_changed_is_true_only_for_a_real_change(apply, core, namespace):
    def config(**data):
        return thing("ConfigMap", namespace, data=data)

    runs = [apply(config(a="1", b="2")), apply(config(a="1", b="2")), apply(config(a="1")), apply(config(a="1"))]
    assert [(run["changed"], *outcomes(run)) for run in runs] == [
        (True, "created"),
        (False, "unchanged"),
        (True, "updated"),
        (False, "unchanged"),
    ]
    assert core.read_namespaced_config_map("x", namespace).data == {"a": "1"}


def test_defaults_and_normal_forms_are_no_change(apply, namespace):
    service = thing("Service", namespace, spec={"type": "NodePort", "ports": [{"port": 80}]})
    items = [deployment(namespace), service, thing("Secret", namespace, stringData={"key": "value"})]
    assert [apply(items, wait=False)["changed"] for _ in range(2)] == [True, False]


def test_drift_is_repaired(apply, core, namespace):
    wanted = thing("ConfigMap", namespace, data={"a": "1"})
    apply(wanted)
    core.patch_namespaced_config_map("x", namespace, {"data": {"a": "edited"}})
    assert apply(wanted)["changed"]
    assert core.read_namespaced_config_map("x", namespace).data == {"a": "1"}


def test_a_namespace_may_be_left_out_or_given_to_a_kind_that_has_none(apply, namespace):
    items = [
        {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": namespace}},
        thing("ConfigMap", namespace, name=namespace),
        thing("ClusterRole", namespace, "rbac.authorization.k8s.io/v1", name=namespace),
    ]
    assert outcomes(apply(items[1])) == ["created"]
    assert sorted(outcomes(apply(items))) == ["created", "created", "unchanged"]
    assert not apply(items)["changed"]


def test_check_mode_shows_the_diff_and_changes_nothing(apply, core, namespace):
    apply(thing("ConfigMap", namespace, data={"a": "1"}))
    result = apply(
        [thing("ConfigMap", namespace, data={"a": "2"}), thing("ConfigMap", namespace, name="y")], check=True
    )
    assert result["changes"] == [f"ConfigMap {namespace}/y created", f"ConfigMap {namespace}/x updated"]
    assert [yaml.safe_load(result["diff"][1][side])["data"] for side in ("before", "after")] == [{"a": "1"}, {"a": "2"}]
    assert [item.data for item in core.list_namespaced_config_map(namespace).items] == [{"a": "1"}]


def test_check_mode_without_a_cluster_says_not_checked(apply, tmp_path):
    options = {"definition": thing("ConfigMap", "default"), "kubeconfig": str(tmp_path / "none")}
    assert "no cluster" in apply(check=True, **options)["not_checked"][0]
    with pytest.raises(PortsideError, match="there is no kubeconfig"):
        apply(**options)


def test_objects_may_come_before_their_namespace_and_their_definition(apply, namespace):
    group, new = f"{namespace}.example.com", f"{namespace}-new"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {
        "group": group,
        "scope": "Namespaced",
        "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
    }
    items = [
        thing("Widget", new, f"{group}/v1", size=1),
        thing("ConfigMap", new),
        thing("CustomResourceDefinition", None, "apiextensions.k8s.io/v1", name=f"widgets.{group}", spec=spec),
        thing("Namespace", None, name=new),
    ]
    assert len(apply(items, check=True)["changes"]) == len(apply(items)["changes"]) == 4
    assert outcomes(apply(items)) == ["unchanged"] * 4


@pytest.mark.parametrize(
    ("kind", "body", "message"),
    [
        ("ConfigMap", {"datta": {}}, "datta"),
        ("Service", {"spec": {"ports": [{"port": 70000}]}}, "must be between 1 and 65535"),
        ("ConfigMapp", {}, 'no matches for kind "ConfigMapp"'),
    ],
)
def test_one_bad_object_stops_them_all(apply, core, namespace, kind, body, message):
    with pytest.raises(PortsideError, match=message):
        apply([thing("ConfigMap", namespace, name="good"), thing(kind, namespace, **body)])
    assert core.list_namespaced_config_map(namespace).items == []


def test_secret_values_reach_no_result_and_no_error(apply, namespace):
    shown = [
        apply(thing("Secret", namespace, stringData={"same": "hunter1", "key": key})) for key in ("hunter2", "hunter3")
    ]
    assert yaml.safe_load(shown[1]["diff"][0]["after"])["data"] == {"same": "********", "key": "******** (changed)"}
    assert "hunter" not in json.dumps(shown)
    assert base64.b64encode(b"hunter").decode() not in json.dumps(shown)
    with pytest.raises(PortsideError, match="expected string") as caught:
        apply(thing("Secret", namespace, stringData={"key": 73519246}))
    assert "73519246" not in str(caught.value)


def test_a_file_saved_on_windows_is_the_same_as_a_clean_one(apply, core, namespace, tmp_path):
    text = f"---\n# note\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: x, namespace: {namespace}}}\n"
    text += "data:\n  day: 2026-01-02\n  time: 12:30\n  80: =\n  text: |\n    é\n---\n"
    (tmp_path / "clean.yml").write_text(text)
    (tmp_path / "windows.yml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert [apply(src=str(tmp_path / name))["changed"] for name in ("clean.yml", "windows.yml")] == [True, False]
    assert core.read_namespaced_config_map("x", namespace).data == {
        "day": "2026-01-02",
        "time": "12:30",
        "80": "=",
        "text": "é\n",
    }


def test_a_url_is_fetched_through_the_proxy(apply, core, namespace, squid, site):
    site.pages["/list.json"] = json.dumps(
        {"kind": "List", "items": [thing("ConfigMap", namespace)]}, indent="\t"
    ).encode()
    assert [apply(src=f"{site.https}/list.json", **squid.options)["changed"] for _ in range(2)] == [True, False]
    assert core.read_namespaced_config_map("x", namespace)


@pytest.mark.parametrize(
    ("page", "message"),
    [(b"<html><body>Please log in</body></html>", "interception page"), (b"Please log in", "expected YAML or JSON")],
)
def test_a_web_page_in_place_of_a_manifest_is_refused(apply, site, page, message):
    site.pages["/app.yml"] = page
    with pytest.raises(PortsideError, match=rf"/app\.yml.*{message}"):
        apply(src=f"{site.by_address}/app.yml")


def test_absent_deletes_once(apply, core, namespace):
    items = [thing("ConfigMap", namespace), thing("Gone", namespace, "example.com/v1")]
    apply(items[0])
    assert [apply(items, state="absent", check=check)["changed"] for check in (True, False, False)] == [
        True,
        True,
        False,
    ]
    assert core.list_namespaced_config_map(namespace).items == []


def test_it_waits_until_a_deployment_is_ready(apply, client, namespace):
    with pytest.raises(PortsideError, match=f"Not ready after 1 s: Deployment {namespace}/x"):
        apply(deployment(namespace), wait_timeout=1)
    status = {"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1, "readyReplicas": 1, "availableReplicas": 1}
    apps = kubernetes.client.AppsV1Api(client)
    timer = threading.Timer(2, apps.patch_namespaced_deployment_status, ("x", namespace, {"status": status}))
    timer.start()
    assert not apply(deployment(namespace), wait_timeout=60)["changed"]
    assert apps.read_namespaced_deployment("x", namespace).status.available_replicas == 1
    timer.join()


def test_an_image_that_does_not_exist_ends_the_wait(apply, core, namespace):
    wanted = deployment(namespace, "busybox:nope")
    core.create_namespaced_pod(
        namespace, {**wanted["spec"]["template"], "metadata": {"name": "x", "labels": {"app": "x"}}}
    )
    state = {"waiting": {"reason": "ErrImagePull", "message": "busybox:nope: not found"}}
    status = {"name": "main", "image": "busybox:nope", "imageID": "", "ready": False, "restartCount": 0, "state": state}
    core.patch_namespaced_pod_status("x", namespace, {"status": {"containerStatuses": [status]}})
    with pytest.raises(PortsideError, match="there is no image busybox:nope"):
        apply(wanted, wait_timeout=60)


def test_the_gateway_api_definitions_apply_once(apply, sample):
    text = sample("gateway-api-v1.5.1-standard.yml").decode()
    assert [apply(text)["changed"] for _ in range(2)] == [True, False]


def test_every_shape_that_kubectl_takes_gives_the_same_objects(apply, core, namespace, kubeconfig, tmp_path):
    one, two = (thing("ConfigMap", namespace, name=name, data={"a": "1"}) for name in "ab")
    assert outcomes(apply([one, two])) == ["created"] * 2
    asking = ("kubectl", f"--kubeconfig={kubeconfig}", f"--cache-dir={tmp_path}", "get", f"--namespace={namespace}")
    shapes = [
        f"{json.dumps(one, indent=chr(9))}\n{json.dumps(two)}",
        {"kind": "List", "items": [one, {"kind": "List", "items": [two]}, {"kind": "List", "items": None}]},
        [{**one, "data": {"a": "earlier"}}, two, one],
        run(*asking, "configmaps", "--output=yaml", "--show-managed-fields"),
        run(*asking, f"--raw=/api/v1/namespaces/{namespace}/configmaps"),
    ]
    core.patch_namespaced_config_map("a", namespace, {"metadata": {"labels": {"outdates": "the-export"}}})
    assert [outcomes(apply(shape)) for shape in shapes] == [["unchanged"] * 2] * len(shapes)


def test_a_folder_is_read_on_the_host_and_on_the_controller(apply, namespace, tmp_path):
    (tmp_path / "below").mkdir()
    for name in ("b.yaml", "a.json", "c.yml", "d.txt", "below/e.yml"):
        (tmp_path / name).write_text(json.dumps(thing("ConfigMap", namespace, name=Path(name).stem)))
    assert [item["name"] for item in apply(src=str(tmp_path))["objects"]] == ["a", "b", "c"]
    found = manifests.read_file(str(tmp_path), recursive=True)["definition"]
    assert sorted(item["metadata"]["name"] for item in found) == ["a", "b", "c", "e"]
    (tmp_path / "kustomization.yaml").write_text("resources: [a.json]")
    assert [item["name"] for item in apply(src=str(tmp_path))["objects"]] == ["a"]


def test_a_failure_carries_the_events_of_the_workload_and_no_secret(apply, core, namespace):
    for name, kind, target, message in (
        ("own", "ReplicaSet", "x-5d4f", "exceeded quota, token hunter22"),
        ("other", "ReplicaSet", "y-5d4f", "unrelated"),
    ):
        about = {"kind": kind, "name": target, "namespace": namespace}
        event = {"involvedObject": about, "type": "Warning", "reason": "FailedCreate", "message": message}
        core.create_namespaced_event(namespace, {"metadata": {"name": name}, **event})
    with pytest.raises(PortsideError) as caught:
        apply([deployment(namespace), thing("Secret", namespace, stringData={"a": "hunter22"})], wait_timeout=1)
    assert str(caught.value).splitlines()[1:] == [
        "Event of ReplicaSet x-5d4f: FailedCreate: exceeded quota, token ********"
    ]
