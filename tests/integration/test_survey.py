"""The survey finds the calls that have nothing to do, and makes none of the others' changes."""

import pytest
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ansible_collections.portside.k8s.plugins.module_utils._ops import calls, survey_calls
from ansible_collections.portside.k8s.plugins.modules import kube_apply


@pytest.fixture
def call(kubeconfig, namespace):
    def make(name, kind="ConfigMap", api_version="v1", **body):
        item = {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": namespace}, **body}
        given = {"definition": item, "kubeconfig": kubeconfig, "wait_timeout": 0}
        options = ArgumentSpecValidator(kube_apply.OPTIONS).validate(given).validated_parameters
        return {"id": name, "module": "kube_apply", "options": options}

    return make


def applied(call):
    calls.plan({**call, "options": {**call["options"], "wait": False}}).execute()
    return call


def survey(*stages):
    result = survey_calls.plan(list(stages)).carry_out(check_mode=False, diff_mode=False)
    assert not result["changed"]
    return [each["id"] for each in result["settled"]], result["is_whole"]


def test_what_is_applied_is_settled(call):
    a, b, c = (applied(call(name)) for name in "abc")
    assert survey([[a]], [[b], [c]]) == (["a", "b", "c"], True)


def test_a_change_is_not_made_and_holds_back_its_lane_and_the_next_stage(call, core, namespace):
    a, b, c, d = (applied(call(name)) for name in "abcd")
    assert survey([[a, call("new"), b], [c]], [[d]]) == (["a", "c"], False)
    assert "new" not in [each.metadata.name for each in core.list_namespaced_config_map(namespace).items]


def test_an_unchanged_workload_that_is_not_ready_is_left_to_its_task(call):
    labels = {"app": "x"}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "x", "image": "x"}]}}
    unready = applied(
        call("x", "Deployment", "apps/v1", spec={"selector": {"matchLabels": labels}, "template": template})
    )
    assert calls.plan(unready).changes == []
    assert survey([[unready]]) == ([], False)


def test_a_refusal_is_left_to_its_task(call):
    assert survey([[call("a", misspelt=1)]]) == ([], False)
