import copy
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.portside.k8s.plugins.module_utils._model.base import values
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.releases import field_types
from ansible_collections.portside.k8s.plugins.module_utils._model.releases.field_table import FIELDS

KUBELET, PROXY, INIT = "KubeletConfiguration", "KubeProxyConfiguration", "InitConfiguration"
PLACES = [f"{place}.{name}" for place, names in FIELDS.items() for name in names]


def coerced(place, value):
    kind, *path = place.split(".")
    return values.dig(field_types.coerced(kind, values.nest(tuple(path), value)), *path)


@pytest.mark.parametrize(
    ("place", "written", "meant"),
    [
        (f"{KUBELET}.maxPods", " 110\n", 110),
        (f"{KUBELET}.oomScoreAdj", -999.0, -999),
        (f"{KUBELET}.failSwapOn", "False", False),
        (f"{KUBELET}.authentication.webhook.enabled", "no", False),
        (f"{KUBELET}.memoryThrottlingFactor", "0.9", 0.9),
        (f"{KUBELET}.reservedSystemCPUs", 0, "0"),
        (f"{KUBELET}.cgroupDriver", "systemd \r\n", "systemd"),
        (f"{KUBELET}.systemReserved", {"cpu": 0.5, "pid": 100}, {"cpu": "0.5", "pid": "100"}),
        (f"{KUBELET}.cpuManagerPolicyOptions", {"full-pcpus-only": True}, {"full-pcpus-only": "true"}),
        (f"{KUBELET}.featureGates", {"A": "yes", "B": 0}, {"A": True, "B": False}),
        (f"{KUBELET}.clusterDNS", "10.96.0.10, fd00::a", ["10.96.0.10", "fd00::a"]),
        (f"{KUBELET}.tlsCurvePreferences", "29,23", [29, 23]),
        (f"{KUBELET}.staticPodURLHeader", {"Accept": "a, b"}, {"Accept": ["a, b"]}),
        (f"{KUBELET}.shutdownGracePeriod", 0, "0s"),
        (f"{KUBELET}.logging.flushFrequency", "5000000000", 5000000000),
        (f"{PROXY}.clientConnection.qps", "5", 5),
        (f"{INIT}.nodeRegistration.taints", [{"key": "a", "value": True}], [{"key": "a", "value": "true"}]),
    ],
)
def test_a_retyped_value_gets_its_type_back(place, written, meant):
    assert json.dumps(coerced(place, written)) == json.dumps(meant)


@pytest.mark.parametrize(
    ("place", "value"),
    [
        (f"{KUBELET}.resolvConf", ""),
        (f"{KUBELET}.evictionHard", {}),
        (f"{KUBELET}.maxPods", None),
        (f"{KUBELET}.unheardOf", "110"),
        (f"{KUBELET}.syncFrequency", "1h0.5m3\u00b5s"),
        (f"{KUBELET}.imageMaximumGCAge", "0"),
        (f"{KUBELET}.logging", {"flushFrequency": 0, "options": {"json": {"infoBufferSize": 0}}}),
        (f"{KUBELET}.reservedMemory", [{"numaNode": 0, "limits": {"memory": 1024}}]),
        (f"{INIT}.bootstrapTokens", [{"description": " 'a' "}]),
        (f"{INIT}.nodeRegistration", {"name": 7, "kubeletExtraArgs": {"v": 2}, "taints": []}),
        ("ClusterConfiguration.networking.podSubnet", ["10.244.0.0/16"]),
        ("ClusterConfiguration.etcd.local.extraEnvs", "A=b"),
        ("JoinConfiguration.discovery.bootstrapToken.caCertHashes", "a,b"),
    ],
)
def test_what_is_right_or_not_ours_stays(place, value):
    assert json.dumps(coerced(place, value)) == json.dumps(value)


def test_every_problem_is_reported_with_its_path_and_fix():
    body = {
        "maxPods": "many",
        "port": True,
        "syncFrequency": 60,
        "evictionSoftGracePeriod": {"memory.available": "1d"},
        "showHiddenMetricsForVersion": 1.30,
        "authentication": "webhook",
        "featureGates": ["A"],
        "registerWithTaints": {"key": "a"},
        "reservedMemory": [{"numaNode": 0}, {"numaNode": 0.5}],
    }
    with pytest.raises(PortsideError) as caught:
        field_types.coerced(KUBELET, body)
    assert [problem.removeprefix(f"{KUBELET}.") for problem in caught.value.args] == [
        'maxPods: "many" is not a whole number. Write only digits, with no unit.',
        'port: "true" is not a whole number. Write only digits, with no unit.',
        'syncFrequency: "60" has no unit. Write 60s for seconds, 60m or 60h.',
        'evictionSoftGracePeriod.memory.available: "1d" is not a duration. '
        "Write it like 90s, 15m or 48h; there are no days.",
        "showHiddenMetricsForVersion: expected text, not a number with a fraction. Put the value in quotes.",
        "authentication: expected a mapping. Write it like {x509: ...}.",
        "featureGates: expected a mapping. Write it like {name: ...}.",
        "registerWithTaints: expected a list of mappings. Write it like [{key: ...}].",
        'reservedMemory[1].numaNode: "0.5" is not a whole number. Write only digits, with no unit.',
    ]


@pytest.mark.parametrize(
    ("place", "value"),
    [
        (f"{INIT}.certificateKey", ["s3cret"]),
        (f"{INIT}.bootstrapTokens", "s3cret"),
        (f"{INIT}.bootstrapTokens", ["s3cret", {"token": {"s3cret": 1}}]),
        (f"{KUBELET}.staticPodURLHeader", "Authorization: s3cret"),
        (f"{KUBELET}.staticPodURLHeader", {"Authorization": {"Bearer": "s3cret"}}),
    ],
)
def test_a_secret_is_not_quoted(place, value):
    with pytest.raises(PortsideError) as caught:
        coerced(place, value)
    assert "s3cret" not in str(caught.value)


def test_the_table_names_only_known_fields():
    assert set(field_types.FINER_TYPES) <= {place.rpartition(".")[2] for place in PLACES}


TEXT = st.text("01.-e+ smh,'\"[]\n", max_size=6) | st.sampled_from(["yes", "1e999", "9" * 5000, "$ANSIBLE_VAULT;"])
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.dates() | TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["key", "ttl", 1]), inner, max_size=2),
    max_leaves=3,
)
ONE_OF_EACH_TYPE = list(
    {field_types.type_of(place): place for place in PLACES if not field_types.UNTOUCHED.search(place)}.values()
)


@given(ANYTHING)
def test_any_value_is_refused_or_settles_at_once(value):
    before = repr(value)
    for place in (*ONE_OF_EACH_TYPE, f"{KUBELET}.logging"):
        try:
            once = coerced(place, value)
        except PortsideError:
            continue
        assert repr(coerced(place, copy.deepcopy(once))) == repr(once)
    assert repr(value) == before
