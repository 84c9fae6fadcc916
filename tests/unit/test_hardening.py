"""The hardening profile among the user's settings."""

import re

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._model.hardening import cis
from tests.lab.layout import PROJECT
from tests.support.inventories import read, said

POLICY, ADMISSION = "/etc/kubernetes/hardening/audit-policy.yaml", "/etc/kubernetes/hardening/admission.yaml"
OWN_POLICY = {"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [{"level": "Metadata"}]}


def hardened(hosts=None, **settings):
    """The cluster's settings, and the controls that the warnings name."""
    found = read(hosts, **{"hardening": "cis", **settings})
    problems, warnings = said(found)
    assert problems == ""
    return found.cluster, sorted(re.findall(r"CIS control (\S+)", warnings))


def paths(cluster):
    return [each["dest"] for each in cluster["control_plane_files"]]


@pytest.mark.parametrize("written", ["cis", "CIS", " cis\n", True, "yes"])
def test_the_profile_alone_is_valid_without_a_warning(written):
    found = read(hardening=written)
    assert said(found) == ("", "")
    assert (found.cluster["encrypt_secrets"], paths(found.cluster)) == (True, [POLICY, ADMISSION])
    assert found.cluster["scheduler_args"] == {"profiling": ["false"]}


@pytest.mark.parametrize("written", ["none", "None", False, "off", "", None])
def test_without_it_nothing_is_added(written):
    cluster, _ = hardened(hardening=written)
    assert (cluster["encrypt_secrets"], cluster["apiserver_args"], paths(cluster)) == (False, {}, [])


def test_another_profile_is_refused():
    assert '"cis-1.23" is not one of none, cis' in said(read(hardening="cis-1.23"))[0]


@pytest.mark.parametrize("given", [{"audit-log-maxage": 14}, "--audit-log-maxage=14", {"audit_log_maxage": "14"}])
def test_a_flag_of_the_users_wins_with_a_warning(given):
    found = read(hardening="cis", apiserver_args=given)
    assert found.cluster["apiserver_args"]["audit-log-maxage"] == ["14"]
    assert said(found) == (
        "",
        "portside_apiserver_args: audit-log-maxage differs from the hardening profile's 30. "
        "Your setting wins, so CIS control 1.2.17 is yours to meet.",
    )


def test_a_flag_in_kubeadms_own_form_wins_too():
    cluster, controls = hardened(cluster_config={"scheduler": {"extraArgs": [{"name": "profiling", "value": "true"}]}})
    assert (cluster["scheduler_args"], controls) == ({}, ["1.4.1"])


def test_the_profiles_own_values_get_no_warning():
    flags = {"profiling": False, "audit-log-maxage": 30, "enable-admission-plugins": "NodeRestriction,AlwaysPullImages"}
    assert hardened(apiserver_args=flags, encrypt_secrets=True, kubelet_config={"serverTLSBootstrap": True})[1] == []


@pytest.mark.parametrize(
    ("settings", "controls"),
    [
        ({"apiserver_args": {"enable-admission-plugins": "AlwaysPullImages"}}, ["1.2.14"]),
        ({"apiserver_args": {"disable-admission-plugins": "PodSecurity"}}, ["5.2.1"]),
        ({"apiserver_args": {"token-auth-file": "/etc/tokens.csv"}}, ["1.2.2"]),
        ({"controller_manager_args": {"bind-address": "0.0.0.0"}}, ["1.3.7"]),
        ({"scheduler_args": {"bind-address": "127.0.0.1"}}, []),
        ({"etcd_args": {"auto-tls": True}}, ["2.3"]),
        ({"kubelet_config": {"authentication": {"anonymous": {"enabled": True}}}}, ["4.2.1"]),
        ({"kubelet_config": {"readOnlyPort": 0}}, []),
        ({"kube_proxy_config": {"metricsBindAddress": "0.0.0.0:10249"}}, ["4.3.1"]),
        ({"kube_proxy_config": {"metricsBindAddress": "127.0.0.1:10249"}}, []),
    ],
)
def test_a_setting_that_fails_a_control_which_kubeadm_meets_is_named(settings, controls):
    assert hardened(**settings)[1] == controls


def test_a_field_of_one_node_is_named_with_its_host():
    found = read({"w1": {"node_kubelet_config": {"readOnlyPort": 10255}}}, hardening="cis")
    assert "w1: portside_node_kubelet_config: readOnlyPort departs from the hardening profile" in said(found)[1]


@pytest.mark.parametrize(
    "fields", [{"serverTLSBootstrap": False}, {"tlsCertFile": "/etc/k.crt", "tlsPrivateKeyFile": "/etc/k.key"}]
)
def test_kubelets_that_the_cluster_does_not_sign_for_keep_kubectl_logs(fields):
    cluster, controls = hardened(kubelet_config=fields)
    assert "kubelet-certificate-authority" not in cluster["apiserver_args"]
    assert (cluster["kubelet_config"].get("serverTLSBootstrap", False), controls) == (False, ["1.2.5", "4.2.11"])


@pytest.mark.parametrize(
    "settings", [{"encrypt_secrets": False}, {"apiserver_args": {"encryption-provider-config": "/etc/keys.yaml"}}]
)
def test_the_users_choice_of_encryption_wins(settings):
    cluster, controls = hardened(**settings)
    assert (cluster["encrypt_secrets"], controls) == (False, ["1.2.27"])


def test_the_users_audit_policy_replaces_the_profiles():
    own = [{"dest": "/etc/audit/own.yaml", "content": OWN_POLICY}]
    cluster, controls = hardened(apiserver_args={"audit-policy-file": own[0]["dest"]}, control_plane_files=own)
    assert (paths(cluster), controls) == (["/etc/audit/own.yaml", ADMISSION], ["3.2.1"])
    cluster, controls = hardened(control_plane_files=[{"dest": POLICY, "content": OWN_POLICY}])
    assert (paths(cluster), controls) == ([POLICY, ADMISSION], ["3.2.1"])
    assert "omitStages" not in cluster["control_plane_files"][0]["content"]


def test_the_manual_names_all_that_the_profile_sets():
    page = (PROJECT / "docs/hardening.md").read_text()
    rows = [(row[0].split(", "), row[1]) for row in re.findall(r"(?m)^\| ([0-9., ]+) \|(.*)", page)]
    for rule in cis.SETS:
        assert any(rule.control in controls and f"`{rule.name or rule.setting}`" in rest for controls, rest in rows)
    exempt = re.search(r"(?m)^(.*) are exempt", page)[1]
    assert sorted(re.findall("`(.*?)`", exempt)) == cis.EXEMPT_NAMESPACES
