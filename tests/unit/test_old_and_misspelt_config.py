import copy

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.portside.k8s.plugins.module_utils._model.kubeadm.legacy_config import advice
from ansible_collections.portside.k8s.plugins.module_utils._model.releases.field_names import (
    KINDS,
    misspelt,
    with_suggestions,
)

V1BETA3, V1BETA4 = "kubeadm.k8s.io/v1beta3", "kubeadm.k8s.io/v1beta4"


def rewritten(kind, **fields):
    """Each advised document by its kind, and the sentences after them."""
    text, _, sentences = advice({"kind": kind, **fields}).removeprefix("Write it like this:\n").partition("\n\n")
    found = {document.pop("kind"): document for document in yaml.safe_load_all(text)}
    return {kind: {k: v for k, v in body.items() if k != "apiVersion"} for kind, body in found.items()}, sentences


def test_capital_letters_in_a_join_configuration_get_the_right_name():
    assert misspelt("JoinConfiguration", {"Discovery": {"BootstrapToken": {"token": "secret"}}}) == [
        'JoinConfiguration: unknown field "Discovery". Did you mean discovery?',
        'JoinConfiguration: unknown field "Discovery.BootstrapToken". Did you mean discovery.bootstrapToken?',
    ]


def test_a_missing_letter_gets_the_right_name():
    assert misspelt("ClusterConfiguration", {"apiServer": {"extraArg": [{"name": "v", "Value": "2"}]}}) == [
        'ClusterConfiguration: unknown field "apiServer.extraArg". Did you mean apiServer.extraArgs?',
        'ClusterConfiguration: unknown field "apiServer.extraArg[0].Value". Did you mean apiServer.extraArgs[0].value?',
    ]


@pytest.mark.parametrize("key", ["max_pods", "max-pods", "MAXPODS", "maxPod"])
def test_other_ways_to_write_a_name(key):
    assert misspelt("KubeletConfiguration", {key: 5})[0].endswith("Did you mean maxPods?")


def test_free_form_maps_and_fields_of_later_versions_pass():
    body = {"featureGates": {"Logging": True, "logging": {"Format": 1}}, "defaultPodSysctls": {}, "brandNew": 1}
    assert misspelt("KubeletConfiguration", body) == []


def test_a_master_configuration_is_shown_in_todays_form():
    assert advice({"kind": "MasterConfiguration", "apiServerExtraArgs": {"service-node-port-range": "80-32767"}}) == (
        "Write it like this:\n"
        "apiServer:\n"
        "  extraArgs:\n"
        "  - name: service-node-port-range\n"
        "    value: 80-32767\n"
        "apiVersion: kubeadm.k8s.io/v1beta4\n"
        "kind: ClusterConfiguration"
    )


@pytest.mark.parametrize("version", [{"apiVersion": V1BETA3}, {"apiVersion": V1BETA4}, {}])
@pytest.mark.parametrize("flags", [{"--v": 2, "profiling": True}, ["--v=2", "--profiling"], ["v 2", "profiling=true"]])
def test_a_map_or_a_command_line_of_extra_args_becomes_a_list(version, flags):
    modern = {"extraArgs": [{"name": "v", "value": "2"}, {"name": "profiling", "value": "true"}]}
    found = rewritten("ClusterConfiguration", **version, apiServer={"extraArgs": flags})
    assert found == ({"ClusterConfiguration": {"apiServer": modern}}, "")


@pytest.mark.parametrize(
    "document",
    [
        {"kind": "ClusterConfiguration", "apiServer": {"extraArgs": [{"name": "v", "value": 2}]}, "dns": {}},
        {"kind": "JoinConfiguration", "apiVersion": V1BETA4, "timeouts": {"discovery": "1m"}},
        {"kind": "KubeletConfiguration", "apiVersion": "kubelet.config.k8s.io/v1beta1"},
    ],
)
def test_a_modern_document_needs_no_advice(document):
    assert advice(document) is None


def test_old_volumes_were_read_only_by_default():
    found, _ = rewritten("ClusterConfiguration", schedulerExtraVolumes=[{"name": "a"}, {"name": "b", "writable": True}])
    volumes = found["ClusterConfiguration"]["scheduler"]["extraVolumes"]
    assert volumes == [{"name": "a", "readOnly": True}, {"name": "b", "readOnly": False}]


def test_old_and_new_keys_side_by_side_are_joined_or_named():
    new = {"extraArgs": {"a": 1}, "certSANs": ["new"]}
    found = rewritten("ClusterConfiguration", apiServer=new, apiServerExtraArgs={"b": 2}, apiServerCertSANs=["old"])
    flags = [{"name": "a", "value": "1"}, {"name": "b", "value": "2"}]
    assert found == (
        {"ClusterConfiguration": {"apiServer": {"extraArgs": flags, "certSANs": ["new"]}}},
        "These keys have no place in it and are left out: apiServerCertSANs.",
    )


def test_keys_without_an_equivalent_are_named_and_empty_ones_ignored():
    found = rewritten("MasterConfiguration", cloudProvider="aws", api={"odd": 1}, etcd={"caFile": "", "image": "e"})
    assert found == (
        {"ClusterConfiguration": {}},
        "These keys have no place in it and are left out: api.odd, cloudProvider, etcd.image.",
    )


def test_an_empty_list_of_taints_is_kept():
    found, _ = rewritten("MasterConfiguration", nodeRegistration={"taints": []}, nodeName="cp1")
    assert found == {"InitConfiguration": {"nodeRegistration": {"name": "cp1", "taints": []}}}


@pytest.mark.parametrize("secret", ["hush", 7654321, ["hush"], {"id": "hush"}])
def test_secrets_are_masked_whatever_their_shape(secret):
    for document in (
        {"kind": "MasterConfiguration", "token": secret},
        {"kind": "NodeConfiguration", "discoveryToken": secret, "tlsBootstrapToken": secret},
        {"kind": "InitConfiguration", "CertificateKey": secret, "bootstrapTokens": [{"token": secret}, "hush"]},
        {"kind": "JoinConfiguration", "discovery": {"bootstrapToken": {"token": secret}}},
        {"kind": "JoinConfiguration", "nodeRegistration": {"kubeletExtraArgs": {"some-token": secret}}},
    ):
        text = advice({"apiVersion": V1BETA3, **document})
        assert "********" in text
        assert "hush" not in text
        assert "7654321" not in text


NAMES = """apiServer apiServerExtraArgs apiServerExtraVolumes extraArgs name value etcd local external endpoints token
    bootstrapTokens nodeRegistration kubeletExtraArgs kubeProxy config discovery timeout timeouts noTaintMaster Kubelet
    authorizationModes discoveryTokenAPIServers nodeName apiVersion"""
KEYS = st.sampled_from([*NAMES.split(), "", None, 1])
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=100)
@given(st.dictionaries(KEYS, ANYTHING, max_size=5), ANYTHING)
def test_odd_input_raises_nothing_and_is_not_changed(body, odd):
    before = copy.deepcopy(body)
    for kind in (*KINDS, "MasterConfiguration", "NodeConfiguration", odd):
        advice({**body, "kind": kind})
        misspelt(str(kind), body)
        with_suggestions(f'Kind:"{kind}"}}: unknown field "{odd}"')
    assert repr(body) == repr(before)
