"""Seeded properties of every setting."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.kubeadm import kubeadm_config
from ansible_collections.portside.k8s.plugins.module_utils._model.releases import field_names
from ansible_collections.portside.k8s.plugins.plugin_utils.inventory import report
from ansible_collections.portside.k8s.plugins.plugin_utils.inventory.settings import SETTINGS, shown
from tests.support.inventories import read

# Random letters would be refused at once, and so never reach the rules that follow.
WORDS = [
    *("a", "B.example.com", "192.0.2.1", "10.8.0.0/16", "fd00::/112", "fd00::1", "1.34.3", "80", "443", "30000-32767"),
    *("http://p.example.com:3128", "https://u:p@m.example.com/v2", "docker.io", "none", "null", "true", "/srv/a", "v"),
    *("NoSchedule", "apiserver", "runc", "ab" * 32, "abcdef.0123456789abcdef", "bridge", "warn", "0644", "90s", "²"),
]
MARKS = [*" \n\r\t,;:=/-.*@#%[]{}'\"\\\0\u00a0\u2013", "--", ": ", "- ", "{{", "://"]
KEYS = [
    *("name", "value", "key", "effect", "dest", "content", "mode", "hostPath", "url", "cert", "kind", "apiVersion"),
    *(
        "metadata",
        "runc",
        "plugins",
        "etcd",
        "local",
        "docker.io",
        "feature-gates",
        "node-cidr-mask-size",
        "cluster-cidr",
        "v",
    ),
    *("networking", "podSubnet", "apiServer", "extraArgs", "certSANs", "maxPods", "featureGates", "clusterDNS"),
]
TEXTS = st.lists(st.sampled_from(WORDS) | st.sampled_from(MARKS), max_size=4).map("".join) | st.sampled_from(WORDS)
VALUES = st.recursive(
    TEXTS | st.none() | st.booleans() | st.integers() | st.floats(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS) | TEXTS, inner, max_size=3),
    max_leaves=5,
)
DOCUMENTS = {"cluster_config": "Cluster", "kubelet_config": "Kubelet", "kube_proxy_config": "KubeProxy"}
FIELDS = [
    (name, [*place.split(".")[1:], field])
    for name, kind in DOCUMENTS.items()
    for place, fields in field_names.FIELDS.items()
    for field in fields
    if place.startswith(f"{kind}Configuration")
]


def assert_taken_or_named(name, value):
    found = read(**{name: value})
    if problems := found.problems.lines():
        assert all("portside_" in problem for problem in problems if "more problems" not in problem), problems
    else:
        assert json.dumps([report.complete(found), report.summary(found)], allow_nan=False)


@settings(max_examples=300)
@given(st.sampled_from(list(SETTINGS)), VALUES)
def test_no_value_of_any_setting_gives_a_traceback(name, value):
    assert_taken_or_named(name, value)


@given(st.sampled_from(FIELDS), VALUES)
def test_no_value_of_any_field_gives_a_traceback(field, value):
    name, path = field
    for key in reversed(path):
        value = {key: value}
    assert_taken_or_named(name, value)


@settings(max_examples=500)
@given(VALUES)
def test_normalising_twice_equals_normalising_once(value):
    parsers = {name: setting.value for name, setting in SETTINGS.items()}
    for name, parse in {**parsers, "token": kubeadm_config.token, "hashes": kubeadm_config.ca_hashes}.items():
        once = []
        with suppress(PortsideError):
            once.append(parse(value))
        assert json.dumps([parse(each) for each in once]) == json.dumps(once), name
        assert name not in SETTINGS or json.dumps([shown({name: each}) for each in once])


@pytest.mark.parametrize("name", SETTINGS)
def test_a_default_is_normal(name):
    assert SETTINGS[name].value(SETTINGS[name].default) == SETTINGS[name].default
