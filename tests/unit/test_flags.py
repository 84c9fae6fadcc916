import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.control_plane import flags, static_pod
from ansible_collections.portside.k8s.plugins.module_utils._model.control_plane.components import APISERVER
from ansible_collections.portside.k8s.plugins.module_utils._model.control_plane.static_pod import Request
from ansible_collections.portside.k8s.plugins.module_utils._model.kubeadm import intent
from ansible_collections.portside.k8s.plugins.module_utils._model.ports import ports


def test_flags_are_normalised():
    given_flags = {"--profiling": False, "audit_log_maxage": 14, "api-audiences": ["a", "b"], "x": ""}
    assert flags.normalise(given_flags) == {
        "profiling": ["false"],
        "audit-log-maxage": ["14"],
        "api-audiences": ["a", "b"],
        "x": [""],
    }


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({"v": None}, "v: expected a value"),
        ({"v": 1, "--v": 2}, "given twice"),
        ({"v=1": ""}, "not a flag name"),
        ({"advertise-address": "192.0.2.1"}, "Set node_address"),
        ({"anonymous-auth": False}, "breaks the server's probes"),
        ({"service-node-port-range": "80,30000-32767"}, "takes one range"),
        ([5], "expected a mapping"),
    ],
)
def test_bad_flags_are_refused(written, message):
    with pytest.raises(PortsideError, match=message):
        intent.flags_for(APISERVER)(written)


@pytest.mark.parametrize(
    ("written", "message"), [("32767-80", "Write 80-32767"), ("0-100", "not a port"), (80, "not a range")]
)
def test_bad_ranges_are_refused(written, message):
    with pytest.raises(PortsideError, match=message):
        ports.port_range(written)


@given(st.lists(st.text("a$() =-"), min_size=1))
def test_any_value_survives_kubeadms_form_and_the_pods_command(values):
    assert flags.from_extra_args(flags.to_extra_args({"x": values})) == {"x": values}
    pod = {"spec": {"containers": [{"command": flags.in_command(["server", "--x=old"], {"x": values})}]}}
    assert static_pod.flags_of(pod) == {"x": values}


def test_exclusive_keeps_the_range_and_our_default():
    old = {"v": ["2"], "service-node-port-range": ["80-32767"], "shutdown-watch-termination-grace-period": ["9s"]}
    configuration = {"apiServer": {"extraArgs": flags.to_extra_args(old)}}
    assert static_pod.configured(configuration, APISERVER, Request({"profiling": ["false"]}, exclusive=True))[
        "apiServer"
    ] == {
        "extraArgs": [
            {"name": "service-node-port-range", "value": "80-32767"},
            {"name": "shutdown-watch-termination-grace-period", "value": "2s"},
            {"name": "profiling", "value": "false"},
        ]
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"config": {"kind": "MasterConfiguration"}}, "not one of InitConfiguration"),
        (
            {"config": {"kind": "InitConfiguration", "apiVersion": "kubeadm.k8s.io/v1beta3"}},
            "must be kubeadm.k8s.io/v1beta4",
        ),
        ({"config": {"kind": "ClusterConfiguration", "apiServer": {"extraArgs": {"v": "1"}}}}, "name: v"),
        ({"config": {"kind": "KubeletConfiguration", "staticPodPath": "/pods"}}, "staticPodPath cannot be changed"),
        ({"config": {"kind": "ClusterConfiguration", "clusterName": "a"}, "cluster_name": "b"}, "differ"),
        ({"node_port_range": "80-90", "apiserver_args": {"service-node-port-range": "80-91"}}, "Keep one"),
        ({"config": {"kind": "ClusterConfiguration", "apiServer": ["--v=1"]}}, "apiServer: expected a mapping"),
        ({"pod_cidr": "10.244.0.1/16"}, "Write 10.244.0.0/16"),
    ],
)
def test_what_kubeadm_would_drop_or_overrule_is_refused(options, message):
    with pytest.raises(PortsideError, match=message):
        intent.read(options)
