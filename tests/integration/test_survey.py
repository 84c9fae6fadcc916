"""The survey finds the calls that have nothing to do, and makes none of the others' changes."""

import pytest
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ansible_collections.portside.k8s.plugins.module_utils._ops import calls
from ansible_collections.portside.k8s.plugins.modules import kube_apply
from ansible_collections.portside.k8s.plugins.plugin_utils.steps import payload


@pytest.fixture
def call(kubeconfig, namespace):
    def make(name, kind="ConfigMap", api_version="v1", **body):
        item = {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": namespace}, **body}
        given = {"definition": item, "kubeconfig": kubeconfig, "wait_timeout": 0}
        options = ArgumentSpecValidator(kube_apply.OPTIONS).validate(given).validated_parameters
        return payload.call("kube_apply", options, name)

    return make


def applied(call):
    calls.plan_call({**call, "options": {**call["options"], "wait": False}}).execute()
    return call


def survey(*stages):
    result = calls.survey(list(stages)).carry_out(check_mode=False, diff_mode=False)
    assert not result["changed"]
    return list(result["unchanged"])


def test_what_is_applied_has_nothing_to_do(call):
    a, b, c = (applied(call(name)) for name in "abc")
    assert survey([[a]], [[b], [c]]) == ["a", "b", "c"]


def test_a_change_is_not_made_and_holds_back_its_list_and_the_next_stage(call, core, namespace):
    a, b, c, d = (applied(call(name)) for name in "abcd")
    assert survey([[a, call("new"), b], [c]], [[d]]) == ["a", "c"]
    assert "new" not in [each.metadata.name for each in core.list_namespaced_config_map(namespace).items]


def test_an_unchanged_workload_that_is_not_ready_is_left_to_its_task(call):
    labels = {"app": "x"}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "x", "image": "x"}]}}
    unready = applied(
        call("x", "Deployment", "apps/v1", spec={"selector": {"matchLabels": labels}, "template": template})
    )
    assert calls.plan_call(unready).changes == []
    assert survey([[unready]]) == []


def test_a_refusal_is_left_to_its_task(call):
    assert survey([[call("a", misspelt=1)]]) == []
