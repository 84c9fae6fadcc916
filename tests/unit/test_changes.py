import pytest

from ansible_collections.portside.k8s.plugins.module_utils._host.control_plane import static_pods
from ansible_collections.portside.k8s.plugins.module_utils._host.system import state
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.control_plane import flag_rules, flags, pod_files
from ansible_collections.portside.k8s.plugins.module_utils._model.control_plane.components import (
    APISERVER,
    CONTROLLER_MANAGER,
    ETCD,
)
from ansible_collections.portside.k8s.plugins.module_utils._model.kubeadm import intent, overrides
from ansible_collections.portside.k8s.plugins.module_utils._ops import transaction
from ansible_collections.portside.k8s.plugins.module_utils._ops.kubeadm import first_start
from ansible_collections.portside.k8s.plugins.module_utils._ops.plan import Plan


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(state, "FOLDER", tmp_path)
    monkeypatch.setattr(state, "BACKUPS", tmp_path / "backups")
    return tmp_path


def test_an_unfinished_change_is_undone(folder):
    (folder / "apiserver-change.json").write_text('{"format": 1, "manifest": "old"}')
    activated, result = [], Plan()
    subject = transaction.Subject("apiserver", "API server", lambda wanted, _: activated.append(wanted["manifest"]))
    transaction.after_recovery(result, [subject], lambda _: activated.append("planned again"))
    assert activated == []
    result.execute()
    assert (activated, list(folder.iterdir())) == (["old", "planned again"], [])


def test_a_killed_change_that_may_have_written_with_a_new_key_is_finished(folder):
    activated = []

    def activate(wanted, _):
        activated.append(wanted["name"])
        if len(activated) == 1:
            raise KeyboardInterrupt

    subject, first, second = transaction.Subject("apiserver", "API server", activate), Plan(), Plan()
    transaction.plan(first, subject, {"name": "old"}, {"name": "new"}, one_way=True)
    with pytest.raises(KeyboardInterrupt):
        first.execute()
    transaction.after_recovery(second, [subject], lambda _: None)
    second.execute()
    assert activated == ["new", "new"]


def test_an_omitted_option_takes_back_nothing():
    owned = {"a": "apiserver_args", "b": "config", "c": "apiserver_args"}
    assert intent.update_claims(owned, {"apiserver_args": {"c": ["1"]}}) == (
        {"a"},
        {"b": "config", "c": "apiserver_args"},
    )


def test_a_flag_acts_as_the_setting_that_owns_it():
    asked = intent.read({"apiserver_args": {"service-cluster-ip-range": "10.8.0.0/16"}})
    assert (asked.configuration.get("service_cidr"), asked.flags(APISERVER)) == ("10.8.0.0/16", {})
    with pytest.raises(PortsideError, match="Keep one"):
        intent.read({"controller_manager_args": {"cluster-cidr": "10.8.0.0/16"}, "pod_cidr": "10.9.0.0/16"})


def test_replacing_the_admission_plugins_is_a_warning():
    def warnings(plugins):
        return intent.read({"apiserver_args": {"enable-admission-plugins": plugins}}).warnings()

    assert "drops NodeRestriction" in warnings("AlwaysPullImages")[0]
    assert warnings("AlwaysPullImages,NodeRestriction") == []


@pytest.mark.parametrize(
    ("component", "old", "new", "message"),
    [
        (ETCD, {"data-dir": "/a"}, {"data-dir": "/b"}, "lose its data"),
        (CONTROLLER_MANAGER, {}, {"node-cidr-mask-size": 25}, "from nothing to 25"),
        (APISERVER, {"service-account-issuer": "a"}, {"service-account-issuer": "b"}, "List the new value first"),
        (APISERVER, {"encryption-provider-config": "/a"}, {}, "allow_irreversible"),
    ],
)
def test_a_change_that_no_rollback_would_mend_is_refused(component, old, new, message):
    with pytest.raises(PortsideError, match=message):
        flag_rules.check_change(component, flags.normalise(old), flags.normalise(new), allow_irreversible=False)


@pytest.mark.parametrize(
    ("wanted", "actual", "is_same"),
    [("90s", "1m30s", True), ("1024Mi", "1Gi", True), (0, None, True), (0, 110, False), ([1, 2], [2, 1], False)],
)
def test_another_spelling_is_no_override(wanted, actual, is_same):
    assert overrides.same(wanted, actual) == is_same


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"dest": "audit.yaml", "content": ""}, "absolute path"),
        ({"dest": "/etc/kubernetes/pki/../manifests/a.yaml", "content": ""}, "kubeadm owns it"),
        ({"dest": "/a"}, "either src"),
        ({"dest": "/a", "contents": ""}, "Did you mean content"),
        ({"dest": "/a", "content": "x" * (2**20 + 1)}, "larger than 1 MiB"),
    ],
)
def test_bad_files_are_refused(entry, message):
    with pytest.raises(PortsideError, match=message):
        pod_files.supplied([entry])


@pytest.mark.parametrize("mode", ["0640", "640", 640, 0o640])
def test_a_mode_as_yaml_leaves_it(mode):
    assert pod_files.supplied({"dest": "/a", "content": "", "mode": mode})[0]["mode"] == "0640"


@pytest.mark.parametrize("name", ["audit-policy-file", "etcd-cafile", "etcd-certfile", "etcd-keyfile"])
def test_a_flag_names_a_file_by_its_last_word(name):
    given = {name: ["/srv/a"], "profile": ["false"]}
    assert list(pod_files.named_by(given, strict=given)) == [(name, "/srv/a")]


def test_a_failed_first_start_quotes_the_servers_errors_once(monkeypatch):
    monkeypatch.setattr(static_pods, "recent_errors", lambda component: "Error: no such version")
    crashing = "the API server keeps exiting with: Error: no such version"
    assert first_start._with_recent_errors(crashing) == crashing
    assert first_start._with_recent_errors("`kubeadm init` failed:") == (
        "`kubeadm init` failed:\nRecent errors of the API server or the kubelet:\nError: no such version"
    )
