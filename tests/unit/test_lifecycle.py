import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.portside.k8s.plugins.module_utils._model.base import values
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.control_plane.components import (
    APISERVER,
    ETCD,
    SCHEDULER,
)
from ansible_collections.portside.k8s.plugins.module_utils._model.releases import version_checks, version_facts

CLUSTER, KUBELET, PROXY = "ClusterConfiguration", "KubeletConfiguration", "KubeProxyConfiguration"


def problems(version, listed=None, **tree):
    try:
        version_checks.check(version, listed or {}, tree)
    except PortsideError as error:
        return list(error.args)
    return []


def kubelet_flag(name, value):
    return {"nodeRegistration": {"kubeletExtraArgs": [{"name": name, "value": value}]}}


def test_every_problem_is_reported_with_its_place_version_and_fix():
    flags = {"insecure-port": ["0"], "enable-admission-plugins": ["NodeRestriction,PodSecurityPolicy"], "v": ["2"]}
    gates = {"featureGates": {"TTLAfterFinished": True, "NodeSwap": False, "Unheard": True}}
    assert problems("v1.35.2", {APISERVER: flags}, KubeletConfiguration=gates) == [
        'apiserver_args: insecure-port ("0") was removed in Kubernetes 1.24. '
        "Remove it: there is no plain HTTP port any more.",
        "apiserver_args: enable-admission-plugins: PodSecurityPolicy was removed in Kubernetes 1.25. "
        "Remove it, and use Pod Security admission, which is on by default.",
        "KubeletConfiguration.featureGates: TTLAfterFinished was removed in Kubernetes 1.25. Remove it.",
        "KubeletConfiguration.featureGates: NodeSwap cannot be false: it was locked to true in Kubernetes 1.34. "
        "Remove it.",
    ]


@pytest.mark.parametrize(
    ("fine", "refused", "listed", "tree"),
    [
        ("1.32.9", "1.33.0", {APISERVER: {"cloud-provider": ["external"]}}, {}),
        ("1.34.3", "1.35.0-rc.1", {}, {"JoinConfiguration": kubelet_flag("pod_infra_container_image", "pause")}),
        ("1.37.0-alpha.1", "1.37.0", {}, {"InitConfiguration": kubelet_flag("containerd", "/run/c.sock")}),
        ("1.36.1", "1.37.0", {SCHEDULER: {"feature-gates": ["A=true, kube:SidecarContainers=true"]}}, {}),
        ("1.33.4", "1.34.0", {}, {"InitConfiguration": kubelet_flag("feature-gates", "NodeSwap=false")}),
        ("1.32.3", "1.33.0", {}, {PROXY: {"featureGates": {"NFTablesProxyMode": "no"}}}),
        ("1.35.0", "1.36.0", {}, {KUBELET: {"featureGates": {"GitRepoVolumeDriver": True}}}),
        ("1.36.1", "1.37.0", {}, {CLUSTER: {"featureGates": {"PublicKeysECDSA": True}}}),
        ("1.35.0", "1.34.3", {}, {CLUSTER: {"etcd": {"external": {"httpEndpoints": []}}}}),
        ("1.36.0-beta.0", "1.35.4", {}, {KUBELET: {"tlsCurvePreferences": [29]}}),
        ("1.32.3", "1.33.0", {}, {CLUSTER: {"apiServer": {"extraArgs": [{"name": "cloud-config", "value": "/a"}]}}}),
    ],
)
def test_the_version_decides(fine, refused, listed, tree):
    assert problems(fine, listed, **tree) == []
    assert len(problems(refused, listed, **tree)) == 1


@pytest.mark.parametrize(
    "listed",
    [
        {ETCD: {"log-file": ["/a"]}},
        {APISERVER: {"allow-privileged": ["true"]}},
        {APISERVER: {"feature-gates": ["NodeSwap=false", "NodeSwap=true"]}},
        {APISERVER: {"feature-gates": ["NodeSwap=false"], "emulated-version": ["1.33"]}},
    ],
)
def test_what_the_program_takes_is_not_refused(listed):
    assert problems("1.34.3", listed) == []


def test_a_flag_in_both_places_is_reported_once():
    cluster = {"scheduler": {"extraArgs": [{"name": "port", "value": "0"}]}}
    assert len(problems("1.34.3", {SCHEDULER: {"port": ["0"]}}, ClusterConfiguration=cluster)) == 1


def test_a_password_is_not_quoted():
    (problem,) = problems("1.37.0", InitConfiguration=kubelet_flag("storage-driver-password", "hunter2"))
    assert "hunter2" not in problem


@pytest.mark.parametrize(("mode", "said"), [("userspace", "1.26"), ("IPVS", "mean ipvs?"), ("nft", "one of iptables")])
def test_kube_proxys_mode_must_exist_unless_it_is_disabled(mode, said):
    (problem,) = problems("1.34.3", KubeProxyConfiguration={"mode": mode})
    assert said in problem
    assert not problems("1.34.3", **{PROXY: {"mode": mode}, CLUSTER: {"proxy": {"disabled": True}}})


def test_what_changes_with_1_35():
    ipvs = {PROXY: {"mode": "ipvs"}}
    assert not problems("1.35.0", **ipvs)
    assert [len(version_checks.warnings(version, ipvs)) for version in ("1.34.9", "1.35.0")] == [0, 1]
    assert [version_checks.needs_cgroup_v2(version) for version in ("1.34.9", "v1.35.0-rc.1")] == [False, True]
    assert "containerd 1.7.28" in version_checks.containerd_warning("1.35.0", "1.7.28")
    assert version_checks.containerd_warning("1.34.9", "1.7.28") is None
    assert version_checks.containerd_warning("1.37.0", "2.1.0") is None


def test_the_table_dates_each_name_once():
    assert len(version_facts.BY_NAME) == sum(len(fact.scopes) * len(fact.names.split()) for fact in version_facts.FACTS)


WORDS = st.sampled_from(["name", "value", "feature-gates", "NodeSwap", "NodeSwap=", "port", ""])
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS | st.integers(), inner, max_size=3),
    max_leaves=6,
)
PATHS = f"""{KUBELET} {KUBELET}.featureGates {PROXY}.featureGates.NodeSwap {PROXY}.mode {CLUSTER}.featureGates
    {CLUSTER}.etcd {CLUSTER}.apiServer.extraArgs JoinConfiguration.nodeRegistration.kubeletExtraArgs"""


@given(st.sampled_from(PATHS.split()), ANYTHING)
def test_no_value_gives_a_traceback(path, value):
    tree = values.nest(tuple(path.split(".")), value)
    version_checks.warnings("1.35.0", tree)
    with contextlib.suppress(PortsideError):
        version_checks.check("1.35.0", {}, tree)
