"""A change is killed after each of its steps in turn. The next run must end well."""

import importlib
from itertools import count
from pathlib import Path

import pytest
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from tests.lab.layout import INVENTORY
from tests.support.cluster import apiserver_flag, everywhere, kubectl, modules, on
from tests.support.playbooks import eventually, playbook
from tests.support.witnesses import configz, secret_in_etcd


def is_killed(operation, options, step):
    module = importlib.import_module(f"ansible_collections.portside.k8s.plugins.modules.{operation}")
    complete = ArgumentSpecValidator(module.OPTIONS).validate(options).validated_parameters
    variables = {"operation": operation, "options": complete, "step": step}
    run = playbook(Path(__file__).parents[1] / "files/kill.yml", "-i", INVENTORY, variables=variables)
    assert run.ok or '"rc": 137' in run.output, run.output
    return not run.ok


def finish(operation, options):
    (result,) = modules("cp1", (operation, options))
    assert not result["failed"], result
    assert kubectl("get", "--raw=/readyz") == "ok"
    assert on("cp1", "find /var/lib/portside -name '*-change.json'") == ""


def test_a_flag_change_is_finished():
    for step in count(1):
        options = {"args": {"audit-log-maxbackup": step}}
        if not is_killed("apiserver_args", options, step):
            break
        finish("apiserver_args", options)
        assert apiserver_flag("audit-log-maxbackup") == everywhere(str(step))
    assert step > 5


def test_a_bad_flag_is_undone_also_when_its_rollback_is_killed():
    for step in count(1):
        if not is_killed("apiserver_args", {"args": {"tls-min-version": "VersionTLS99"}}, step):
            break
        finish("apiserver_args", {})
        assert apiserver_flag("tls-min-version") == everywhere()
    assert step > 5


def test_a_kubelet_change_is_finished():
    for step in count(1):
        options = {"config": {"maxPods": 50 + step}}
        if not is_killed("kubelet_config", options, step):
            break
        finish("kubelet_config", options)
        assert configz("cp1")["maxPods"] == 50 + step
    assert step > 5


@pytest.mark.parametrize(("step", "wanted"), [(13, True), (6, False)])
def test_no_secret_is_lost_when_encryption_is_killed_between_its_stages(step, wanted):
    """Each kill comes once a server runs that writes in the new way."""
    options = {"encrypt_secrets": wanted, "allow_irreversible": True}
    finish("kubeadm_init", {})  # its first call stores the cluster's no_proxy, and those steps must not count
    kubectl("create", "secret", "generic", f"before-{step}", "--from-literal=key=value")
    assert is_killed("kubeadm_init", options, step)
    eventually(lambda: kubectl("create", "secret", "generic", f"during-{step}", "--from-literal=key=value"))
    assert secret_in_etcd(f"during-{step}").startswith(b"k8s:enc:") == wanted
    finish("kubeadm_init", options)
    for name in (f"before-{step}", f"during-{step}"):
        assert kubectl("get", "secret", name, "-ojsonpath={.data.key}") == "dmFsdWU="
        assert secret_in_etcd(name).startswith(b"k8s:enc:") == wanted
