"""The rules on flags and fields. tests/integration/test_tuning_against_binaries.py asks the programs themselves."""

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._model.kubeadm.tuning_rules import RULES
from tests.support.inventories import read, said
from tests.support.tuning import CASES, settings_of


def test_each_rule_has_one_case():
    assert [name for name, *_ in CASES] == [rule.name for rule in RULES]


@pytest.mark.parametrize(("rule", "case"), list(zip(RULES, CASES, strict=False)), ids=[rule.name for rule in RULES])
def test_a_broken_rule_is_named_and_its_fix_is_accepted(rule, case):
    _, broken, words, fix = case
    problems, warnings = said(read(**settings_of(rule, broken)))
    assert words in (problems if rule.is_refused else warnings)
    assert bool(problems) == rule.is_refused
    problems, warnings = said(read(**settings_of(rule, broken, fix)))
    assert not problems
    assert words not in warnings


def test_a_zero_is_the_kubelets_default():
    exported = {"imageMaximumGCAge": "0s", "imageMinimumGCAge": "0s", "shutdownGracePeriod": "0s", "maxPods": 0}
    assert said(read(kubelet_config=exported)) == ("", "")


def test_a_zero_counts_in_a_field_where_the_kubelet_keeps_it():
    assert said(read(kubelet_config={"imageGCHighThresholdPercent": 1, "imageGCLowThresholdPercent": 0})) == ("", "")
    assert "Write 2." in said(read(kubelet_config={"containerLogMaxFiles": 0}))[0]


def test_our_own_encryption_counts_as_its_flag():
    assert not said(read(apiserver_args={"encryption-provider-config-automatic-reload": True}, encrypt_secrets=True))[0]
