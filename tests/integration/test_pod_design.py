"""Flags and their files, judged by kubeadm and by the components' own binaries."""

import json

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._host.control_plane import flag_check
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.control_plane import flags
from ansible_collections.portside.k8s.plugins.module_utils._model.control_plane.components import (
    APISERVER,
    CONTROLLER_MANAGER,
    ETCD,
    SCHEDULER,
)
from ansible_collections.portside.k8s.plugins.module_utils._model.control_plane.static_pod import Request, flags_of
from ansible_collections.portside.k8s.plugins.module_utils._ops.control_plane import pod_change, pod_design
from tests.lab.layout import VENV_BIN

TREE = {
    "ClusterConfiguration": {"kubernetesVersion": "v1.34.3"},
    "InitConfiguration": {"localAPIEndpoint": {"advertiseAddress": "192.0.2.10"}, "nodeRegistration": {"name": "cp1"}},
}


def ask(component, given):
    folder = VENV_BIN if component == ETCD else (VENV_BIN / "kubeadm").resolve().parent
    flag_check.ask(component, flags.normalise(given), str(folder / component.program))


def design(given, component=APISERVER, supplied=None):
    return pod_design.design(component, TREE, None, Request(flags.normalise(given)), supplied or {})


def own_mounts(made):
    mounts = made.pod["spec"]["containers"][0]["volumeMounts"]
    return {each["mountPath"]: each.get("readOnly", False) for each in mounts if each["name"].startswith("portside")}


@pytest.mark.parametrize(
    ("component", "given", "message"),
    [
        (APISERVER, {"audit-log-maxag": 14}, "Did you mean audit-log-maxage"),
        (APISERVER, {"audit-log-maxage": "14d"}, 'invalid argument "14d"'),
        (APISERVER, {"feature-gates": "WatchLists=true"}, "Did you mean WatchList"),
        (CONTROLLER_MANAGER, {"node-monitor-period": 5}, "missing unit"),
        (CONTROLLER_MANAGER, {"feature-gates": "Nothing=true"}, "unrecognized feature gate: Nothing"),
        (SCHEDULER, {"profilng": False}, "Did you mean profiling"),
        (SCHEDULER, {"feature-gates": "Nothing=true"}, "unrecognized feature gate: Nothing"),
        (ETCD, {"snapshot-cont": 5}, "Did you mean snapshot-count"),
        (ETCD, {"snapshot-count": "many"}, 'invalid value "many"'),
    ],
)
def test_the_binary_refuses_a_flag(component, given, message):
    with pytest.raises(PortsideError, match=message):
        ask(component, given)


def test_the_authorization_modes_keep_their_order():
    made = design({"authorization-mode": "Node,Webhook,RBAC"})
    assert (flags_of(made.pod)["authorization-mode"], made.overrides) == (["Node,Webhook,RBAC"], [])


def test_files_and_those_that_they_name_are_mounted_until_their_flag_goes(tmp_path):
    webhook, ca = tmp_path / "webhook.yaml", tmp_path / "ca.crt"
    ca.write_text("")
    supplied = {str(webhook): {"text": f"certificate-authority: {ca}\n", "mode": 0o600}}
    given = {"audit-webhook-config-file": str(webhook), "audit-log-path": "/var/log/audit/api.log"}
    made = design(given, supplied=supplied)
    assert own_mounts(made) == {str(webhook): True, str(ca): True, "/var/log/audit": False}
    assert made.inputs == (str(webhook), str(ca))

    tree = {**TREE, "ClusterConfiguration": made.configuration}
    assert pod_design.design(APISERVER, tree, made.pod, Request(flags.normalise(given)), supplied).pod == made.pod
    without = pod_design.design(APISERVER, tree, made.pod, Request({}, set(given)), {})
    assert (own_mounts(without), without.configuration) == ({}, TREE["ClusterConfiguration"])


@pytest.mark.parametrize(
    ("component", "given", "message"),
    [
        (APISERVER, {"audit-policy-file": "/srv/missing.yaml"}, "no such file"),
        (APISERVER, {"audit-policy-file": "audit.yaml"}, "absolute path"),
        (SCHEDULER, {"config": "/srv/missing.yaml"}, "no such file"),
        (ETCD, {"client-crl-file": __file__}, "/etc/kubernetes/pki/etcd"),
    ],
)
def test_a_file_that_the_pod_could_not_read_is_refused(component, given, message):
    with pytest.raises(PortsideError, match=message):
        design(given, component)


def test_a_key_may_be_added_to_an_encryption_configuration_but_not_dropped():
    def with_keys(*names):
        provider = {"aescbc": {"keys": [{"name": name, "secret": f"secret-{name}"} for name in names]}}
        text = json.dumps({"resources": [{"resources": ["secrets"], "providers": [provider, {"identity": {}}]}]})
        return {"/srv/keys.yaml": {"text": text, "mode": 0o600}}

    pod = design({"encryption-provider-config": "/srv/keys.yaml"}, supplied=with_keys("a")).pod
    pod_change.require_keys_kept(pod, with_keys("a"), pod, with_keys("b", "a"))
    with pytest.raises(PortsideError, match="lacks the key a, and"):
        pod_change.require_keys_kept(pod, with_keys("b", "a"), pod, with_keys("b"))
