import fnmatch
import ipaddress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.portside.k8s.plugins.module_utils._model.proxy import mirrors, pod_variables
from ansible_collections.portside.k8s.plugins.module_utils._model.proxy.proxy import ProxySettings

ADDRESS = st.integers(0, 2**32 - 1)


@pytest.mark.parametrize(
    ("entry", "patterns"),
    [
        ("example.com", ["example.com", "*.example.com"]),
        (".svc", ["*.svc"]),
        ("*", ["*"]),
        ("10.244.0.0/15", ["10.244.*", "10.245.*"]),
        ("192.0.2.6/31", ["192.0.2.6", "192.0.2.7"]),
        ("fd00::1", ["[fd00::1]"]),
        ("fd00:10:244::/56", ["[fd00:10:244:*"]),
        ("example.com:5000", []),
    ],
)
def test_javas_spelling(entry, patterns):
    assert pod_variables.non_proxy_hosts([entry]) == patterns


@given(ADDRESS, st.integers(0, 32), st.integers(0, 32), ADDRESS)
def test_javas_patterns_cover_exactly_an_ipv4_network(start, length, shift, noise):
    network, address = (
        ipaddress.IPv4Network((start, length), strict=False),
        ipaddress.IPv4Address(start ^ (noise >> shift)),
    )
    patterns = pod_variables.non_proxy_hosts([str(network)])
    assert any(fnmatch.fnmatch(str(address), each) for each in patterns) == (address in network)


def test_a_list_that_would_keep_a_pod_from_starting_is_not_spelt_for_java():
    entries = [f"10.{number}.0.0/25" for number in range(200)]
    found = pod_variables.of(ProxySettings(https_proxy="http://proxy:3128", no_proxy=entries))
    assert sorted(found) == ["HTTPS_PROXY", "NO_PROXY", "https_proxy", "no_proxy"]


def test_the_mirrors_that_containerd_was_given_are_read_back_for_helm():
    listed = ["https://a.example.com/v2/k8s", "http://me:p%40ss%3A@b.example.com:5000", "https://c.example.com"]
    assert mirrors.in_hosts_file(mirrors.hosts_file(listed)) == listed
