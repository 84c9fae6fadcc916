"""helm_release with the real helm, against a real API server. No controller runs, so no workload gets ready."""

import json
import subprocess

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._ops.helm import helm_release
from ansible_collections.portside.k8s.plugins.module_utils._ops.kube import kube_apply
from tests.support import charts, playbooks

CLAIM = {
    "apiVersion": "v1",
    "kind": "PersistentVolumeClaim",
    "metadata": {"name": "data"},
    "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}},
}


@pytest.fixture
def chart(tmp_path):
    return charts.folder(tmp_path / "shop")


@pytest.fixture
def release(operate, chart, namespace):
    usual = {"chart": str(chart), "namespace": namespace, "wait_timeout": 1}
    return lambda check=False, **options: operate("helm_release", helm_release.plan, check, **{**usual, **options})


@pytest.fixture
def history(helm, namespace):
    return lambda: [each["status"] for each in json.loads(helm("history", "shop", "-n", namespace, "-ojson"))]


@pytest.fixture
def settings(core, namespace):
    return lambda: core.read_namespaced_config_map("shop", namespace).data


def test_a_release_changes_with_its_values_and_its_chart_and_not_otherwise(release, chart, history, settings):
    runs = [release(values={"greeting": "a"}), release(values="greeting: a"), release(values={"greeting": "b"})]
    runs += [release(), release()]
    charts.folder(chart, "1.1.0")
    runs += [release(), release()]
    assert [(each["changed"], each["revision"]) for each in runs] == [
        *((True, 1), (False, 1), (True, 2), (True, 3), (False, 3), (True, 4), (False, 4))
    ]
    assert history() == ["superseded"] * 3 + ["deployed"]
    assert (settings()["greeting"], settings()["version"]) == ("hello", "1.1.0")


def test_the_dry_run_names_what_the_run_does_and_no_value(release, core, namespace, history):
    place = f"{namespace}-new"
    dry = release(True, namespace=place)
    assert place not in [each.metadata.name for each in core.list_namespace().items]
    assert dry["changes"] == release(namespace=place)["changes"]
    assert f"ConfigMap {place}/shop created" in dry["changes"]

    release(values={"greeting": "first-word", "web": True}, wait=False)
    dry = release(True, values={"greeting": "second-word"})
    assert history() == ["deployed"]
    assert dry["changes"] == [
        f"upgrade the release {namespace}/shop to the chart shop-1.0.0",
        *(
            f"{kind} {namespace}/shop {end}"
            for kind, end in (("ConfigMap", "updated"), ("Service", "deleted"), ("Deployment", "deleted"))
        ),
    ]
    assert "value changed greeting" in dry["diff"][0]["after"]
    assert "-word" not in json.dumps(dry)


def test_values_stay_text(kubeconfig, chart, namespace, settings, tmp_path):
    texts = ["yes", "n", "0123", "1e3", "1.10", "12:30", "a,b=c", "$(id) `id`", "é😀", "one\ntwo\n", "null", ""]
    (tmp_path / "values.yml").write_text("settings: {from_file: 0x10, tag: replaced}")
    (tmp_path / "play.yml").write_text(f"""\
- hosts: localhost
  gather_facts: false
  tasks:
    - portside.k8s.helm_release:
        chart: shop
        namespace: {namespace}
        kubeconfig: {kubeconfig}
        values:
          - values.yml
          - greeting: !unsafe "{{{{ .Release.Name }}}}-private"
            settings: {{tag: 1.10, pin: 0123, share: 0.5, count: 3, open: true}}
          - settings: {{texts: {json.dumps(texts, ensure_ascii=False)}}}
""")
    run = playbooks.playbook(str(tmp_path / "play.yml"), "-vvv", "--diff").succeeded()
    typed = {"tag": "1.10", "pin": "0123", "share": 0.5, "count": 3, "open": True}
    assert json.loads(settings()["values"]) == {"texts": texts, "from_file": 16, **typed}
    assert settings()["greeting"] == "{{ .Release.Name }}-private"
    assert "-private" not in run.output


def test_an_upgrade_that_does_not_get_ready_is_rolled_back(release, history, settings, namespace):
    release(values={"greeting": "old"})
    with pytest.raises(PortsideError, match=f"rolled back to revision 1: Not ready .* Deployment {namespace}/shop"):
        release(values={"greeting": "new", "web": True})
    assert (history(), settings()["greeting"]) == (["superseded", "failed", "deployed"], "old")
    assert not release(values={"greeting": "old"})["changed"]


def test_a_first_install_that_does_not_get_ready_stays_and_is_not_taken_for_good(release, history):
    for _ in range(2):
        with pytest.raises(PortsideError, match="no good revision to go back to"):
            release(values={"web": True})
    assert history() == ["deployed"]
    assert [release()["changed"] for _ in range(2)] == [True, False]


def test_an_install_whose_hook_fails_is_made_anew(release, history):
    with pytest.raises(PortsideError, match=r"`helm install` failed: .*pre-install"):
        release(values={"hook": "true"})
    assert release()["changes"][0].startswith("install the release")
    assert history() == ["failed", "deployed"]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"fail": "private-word"}, r"execution error .*: \*{8}"),
        ({"fail": "private"}, r"execution error .*: \*{8}"),
        ({"raw": "*private2Word"}, r"unknown anchor '\*{8}'"),
        ({"web": True, "app": "private-word"}, "field is immutable"),
        ({"objects": [{**CLAIM, "spec": {"accessModes": ["private-word"]}}]}, "is invalid"),
    ],
)
def test_what_cannot_work_is_refused_before_any_change_and_without_its_value(release, history, values, message):
    release(values={"web": True}, wait=False)
    with pytest.raises(PortsideError, match=message) as error:
        release(True, values=values)
    assert "private" not in str(error.value)
    assert history() == ["deployed"]


@pytest.mark.parametrize("verb", ["install", "upgrade"])
def test_a_release_that_a_killed_helm_has_left_pending_is_recovered(
    release, helm, kubeconfig, chart, namespace, history, verb
):
    if verb == "upgrade":
        release()
    command = ["helm", verb, "shop", chart, "-n", namespace, "--set-string=hook=true", f"--kubeconfig={kubeconfig}"]

    def is_pending():
        assert helm("list", "--pending", "-qn", namespace)

    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        playbooks.eventually(is_pending)
        child.kill()
    assert f"which is still pending-{verb}" in release(True)["changes"][0]
    assert history()[-1] == f"pending-{verb}"
    assert [release()["changed"] for _ in range(2)] == [True, False]
    assert history()[-2:] == ["failed", "deployed"]


def test_an_upgrade_by_hand_an_edit_and_a_deleted_object_are_undone(release, helm, chart, namespace, core, settings):
    release()
    helm("upgrade", "shop", chart, "-n", namespace, "--set=greeting=by-hand")
    core.patch_namespaced_config_map("shop", namespace, {"data": {"version": "edited"}})
    assert release()["changed"]
    assert (settings()["greeting"], settings()["version"]) == ("hello", "1.0.0")
    core.delete_namespaced_config_map("shop", namespace)
    assert f"ConfigMap {namespace}/shop created" in release()["changes"]
    assert settings()["greeting"] == "hello"


def test_a_volume_goes_only_with_allow_irreversible(release, core, namespace, helm):
    release(values={"objects": [CLAIM]})
    for options in ({}, {"state": "absent"}):
        with pytest.raises(PortsideError, match=f"deletes PersistentVolumeClaim {namespace}/data.*allow_irreversible"):
            release(**options)
    assert core.read_namespaced_persistent_volume_claim("data", namespace).metadata.deletion_timestamp is None
    assert [release(state="absent", allow_irreversible=True, wait=False)["changed"] for _ in range(2)] == [True, False]
    assert helm("list", "-qn", namespace) == ""


def test_a_chart_takes_over_what_we_applied_but_nothing_of_another(release, operate, core, namespace, settings):
    item = {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": "shop", "namespace": namespace},
        "data": {"greeting": "a"},
    }
    core.create_namespaced_config_map(namespace, item)
    with pytest.raises(PortsideError, match=f"has ConfigMap {namespace}/shop, which exists already"):
        release()
    core.delete_namespaced_config_map("shop", namespace)
    operate("kube_apply", kube_apply.plan, definition=item)
    release()
    assert settings()["greeting"] == "hello"


def test_a_chart_may_bring_its_namespace_and_objects_of_its_own_kinds(release, chart, namespace):
    place, group = f"{namespace}-own", f"{namespace}.example.com"
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}
    spec = {"group": group, "scope": "Cluster", "names": {"kind": "Toy", "plural": "toys"}, "versions": [version]}
    definition = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": spec}
    charts.write(chart / "crds/toy.yaml", json.dumps({**definition, "metadata": {"name": f"toys.{group}"}}))
    own = [{"apiVersion": f"{group}/v1", "kind": "Toy", "metadata": {"name": "one"}}]
    assert "definitions of its kinds" in release(True, values={"objects": own})["not_checked"][0]
    assert [release(values={"objects": own})["changed"] for _ in range(2)] == [True, False]
    own = [{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": place}}]
    assert [release(namespace=place, values={"objects": own})["changed"] for _ in range(2)] == [True, False]


def test_the_login_environment_does_not_steer_helm(release, history, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("HELM_DRIVER", "memory")
        patch.setenv("HELM_KUBEAPISERVER", "https://127.0.0.1:1")
        release()
    assert history() == ["deployed"]


def config(name):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"a": "1"}}


def test_a_rollback_deletes_no_volume_and_nothing_that_was_taken_over(release, operate, core, namespace):
    operate("kube_apply", kube_apply.plan, definition=config("earlier"), namespace=namespace)
    release()
    values = {"web": True, "objects": [CLAIM, config("earlier"), config("new")]}
    with pytest.raises(PortsideError, match=r"(?s)rolled back.*/data, ConfigMap \w+/earlier, which was not deleted"):
        release(values=values)
    claim = core.read_namespaced_persistent_volume_claim("data", namespace).metadata
    assert (claim.deletion_timestamp, "helm.sh/resource-policy" in claim.annotations) == (None, False)
    assert [each.metadata.name for each in core.list_namespaced_config_map(namespace).items] == ["earlier", "shop"]
    assert release(values=values, wait=False)["changed"]


def test_what_only_a_failed_install_had_is_deleted_by_the_next(release, chart, core, namespace):
    hook = chart / "templates/hook.yaml"
    hook.write_text(hook.read_text().replace("pre-install", "post-install"))
    with pytest.raises(PortsideError, match="post-install"):
        release(values={"hook": "true", "objects": [config("extra")]})
    assert f"ConfigMap {namespace}/extra deleted" in release()["changes"]
    assert [each.metadata.name for each in core.list_namespaced_config_map(namespace).items] == ["shop"]


def test_a_folder_counts_with_its_hidden_files_and_without_the_ignored_ones(release, chart, core, namespace):
    charts.write(chart / "files/.ssh/config", "Host *")
    charts.write(chart / ".helmignore", "# logs\n*.log\n/build/\n")
    item = {**config("ssh"), "data": {"a": '{{ .Files.Get "files/.ssh/config" }}'}}
    charts.write(chart / "templates/ssh.yaml", json.dumps(item).replace('\\"', '"'))
    release()
    assert core.read_namespaced_config_map("ssh", namespace).data == {"a": "Host *"}
    for ignored in ("files/run.log", "build/out"):
        charts.write(chart / ignored, "x")
    assert not release()["changed"]
    with pytest.raises(PortsideError, match=r"has the version 1\.0\.0, not 9\.9\.9"):
        release(version="9.9.9")


def test_a_chart_may_render_one_object_twice(release, core, namespace):
    twice = {"objects": [config("twice"), config("twice")]}
    assert release(values=twice)["changes"].count(f"ConfigMap {namespace}/twice created") == 1
    assert not release(values=twice)["changed"]
    release()
    assert [each.metadata.name for each in core.list_namespaced_config_map(namespace).items] == ["shop"]
