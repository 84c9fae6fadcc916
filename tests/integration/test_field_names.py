"""The tables of field names and types, and the advice on old documents, judged by kubeadm itself."""

import json
import re
import subprocess

import pytest
import yaml

from ansible_collections.portside.k8s.plugins.module_utils._model.kubeadm import legacy_config
from ansible_collections.portside.k8s.plugins.module_utils._model.releases import (
    field_names,
    field_types,
    version_facts,
)

V1BETA4 = "kubeadm.k8s.io/v1beta4"
TOKEN = "abcdef.0123456789abcdef"
HEADS = {
    "InitConfiguration": {"apiVersion": V1BETA4, "localAPIEndpoint": {"advertiseAddress": "192.0.2.10"}},
    "JoinConfiguration": {"apiVersion": V1BETA4},
    "ClusterConfiguration": {"apiVersion": V1BETA4, "kubernetesVersion": "v1.34.3"},
    "KubeletConfiguration": {"apiVersion": "kubelet.config.k8s.io/v1beta1"},
    "KubeProxyConfiguration": {"apiVersion": "kubeproxy.config.k8s.io/v1alpha1"},
}
LISTS = """bootstrapTokens taints registerWithTaints extraArgs kubeletExtraArgs extraEnvs extraVolumes vmodule
    reservedMemory shutdownGracePeriodByPodPriority"""

LATER = {
    name.rpartition(".")[2]
    for (scope, name), fact in version_facts.BY_NAME.items()
    if scope in HEADS and isinstance(fact, version_facts.Added) and fact.minor > 34
}
# A duration cannot be null.
DURATIONS = r"^Kube(?!.*(MaxPod|Soft)Grace).*(Period|Timeout|Frequency|TTL|GCAge|Interval|Wait|CriticalPods)$"
# No other type that a field might have takes the same sample.
SAMPLES = {
    "integer": 1,
    "number": 0.5,
    "boolean": True,
    "duration": "1s",
    "duration or nanoseconds": 1,
    "words": ["x"],
    "integers": [1],
    "labels by name": {"a": "x"},
    "amount": "1Mi",
    "amounts by name": {"a": "1Mi"},
    "durations by name": {"a": "1s"},
    "booleans by name": {"a": True},
    "quantities by name": {"a": 1},
    "headers": {"a": ["x"]},
    "any": None,
}


def kubeadm(*arguments, text=""):
    return subprocess.run(["kubeadm", "config", *arguments], input=text, text=True, capture_output=True, check=False)


def validate(text):
    return kubeadm("validate", "--config=/dev/stdin", text=text)


def complaint(kind, body):
    bodies = {"ClusterConfiguration": {}, kind: body}
    done = validate("\n---\n".join(json.dumps({**b, **HEADS[k], "kind": k}) for k, b in bodies.items()))
    assert done.returncode
    return done.stderr


def every_field(place):
    if place not in field_names.FIELDS:
        return "1s" if re.search(DURATIONS, place) else None
    body = {name: every_field(f"{place}.{name}") for name in field_names.FIELDS[place]}
    return [body] if place.split(".")[-1] in LISTS.split() else body


def typed(place):
    name = place.split(".")[-1]
    if place not in field_names.FIELDS:
        return TOKEN if name == "token" else SAMPLES.get(field_types.type_of(place), "x")
    names = [each for each in field_names.FIELDS[place] if not field_types.UNTOUCHED.search(f"{place}.{each}")]
    body = {each: typed(f"{place}.{each}") for each in names}
    return [body] if name in LISTS.split() else body


def accepted(old):
    """The advised documents, once kubeadm has taken them."""
    text = legacy_config.advice(yaml.safe_load(old)).removeprefix("Write it like this:\n").split("\n\n")[0]
    text = text.replace("********", TOKEN)
    done = validate(text)
    assert done.returncode == 0, done.stderr
    return {document["kind"]: document for document in yaml.safe_load_all(text)}


@pytest.mark.parametrize("kind", HEADS)
def test_kubeadm_knows_every_name_in_the_table(kind):
    body = every_field(kind)
    if kind == "InitConfiguration":
        body["bootstrapTokens"][0]["token"] = TOKEN
    # The last key proves that kubeadm read the whole document.
    unknown = re.findall(r'unknown field "(?:[^"]*\.)?([^".]*)"', complaint(kind, {**body, "zzz": None}))
    assert set(unknown) - LATER == {"zzz"}


@pytest.mark.parametrize("kind", HEADS)
def test_kubeadm_takes_every_type_in_the_table(kind):
    body = typed(kind)
    assert field_types.coerced(kind, body) == body
    # kubeadm reports unknown fields only once it has decoded the rest.
    assert 'unknown field "zzz"' in complaint(kind, {**body, "zzz": None})


@pytest.mark.parametrize(
    "command", ["init-defaults --component-configs=KubeletConfiguration,KubeProxyConfiguration", "join-defaults"]
)
def test_the_table_has_every_field_of_kubeadms_defaults(command):
    def check(place, value):
        for entry in value if isinstance(value, list) else [value]:
            if isinstance(entry, dict) and entry:
                assert set(entry) <= set(field_names.FIELDS[place])
                for key, inner in entry.items():
                    check(f"{place}.{key}", inner)

    printed = list(yaml.safe_load_all(kubeadm("print", *command.split()).stdout))
    assert printed
    for document in printed:
        check(document["kind"], document)
        assert json.dumps(field_types.coerced(document["kind"], document)) == json.dumps(document)
        assert field_names.misspelt(document.pop("kind"), document) == []


@pytest.mark.parametrize(
    ("kind", "body", "meant"),
    [
        ("JoinConfiguration", {"Discovery": {"BootstrapToken": {}}}, ["discovery"]),
        ("ClusterConfiguration", {"apiServer": {"extraArg": []}}, ["apiServer.extraArgs"]),
        (
            "ClusterConfiguration",
            {"apiServer": {"extraVolumes": [{"nme": "a"}]}, "podSubnet": "", "clusterDNS": [], "zzz": 1},
            ["apiServer.extraVolumes[0].name", "clusterDNS in KubeletConfiguration", "networking.podSubnet"],
        ),
        ("KubeProxyConfiguration", {"contrak": {}}, ["conntrack"]),
    ],
)
def test_kubeadms_complaint_gains_the_right_name(kind, body, meant):
    said = field_names.with_suggestions(complaint(kind, body))
    assert sorted(re.findall(r" Did you mean (.*?)\?", said)) == meant


@pytest.mark.parametrize("body", [{"zzz": 1}, {"name": "a"}, {"networking": {"podSubnet": "nonsense"}}])
def test_other_complaints_stay_as_they_are(body):
    said = complaint("ClusterConfiguration", body)
    assert field_names.with_suggestions(said) == said


def test_master_configuration_becomes_documents_that_kubeadm_takes():
    found = accepted("""
        apiVersion: kubeadm.k8s.io/v1alpha1
        kind: MasterConfiguration
        kubernetesVersion: v1.34.3
        api: {advertiseAddress: 192.0.2.10, bindPort: 6443, controlPlaneEndpoint: k8s.example.com}
        apiServerExtraArgs: {service-node-port-range: 80-32767, profiling: false}
        apiServerExtraVolumes: [{name: log, hostPath: /var/log/a, mountPath: /log, writable: true}]
        apiServerCertSANs: [k8s.example.com]
        authorizationModes: [Node, RBAC]
        controllerManagerExtraArgs: {v: 2}
        schedulerExtraArgs: [--v=2]
        etcd: {endpoints: null, caFile: "", dataDir: /data/etcd, extraArgs: {snapshot-count: 5}, image: etcd}
        networking: {podSubnet: 10.244.0.0/16}
        featureGates: {CoreDNS: true}
        kubeProxy: {config: {mode: ipvs}}
        kubeletConfiguration: {baseConfig: {maxPods: 50}}
        nodeName: cp1
        noTaintMaster: true
        criSocket: unix:///run/containerd/containerd.sock
        token: mistyped
        tokenTTL: 0s
    """)
    assert set(found) == set(HEADS) - {"JoinConfiguration"}
    assert found["InitConfiguration"]["bootstrapTokens"] == [{"token": TOKEN, "ttl": "0s"}]
    assert {entry["name"]: entry["value"] for entry in found["ClusterConfiguration"]["apiServer"]["extraArgs"]} == {
        "authorization-mode": "Node,RBAC",
        "service-node-port-range": "80-32767",
        "profiling": "false",
    }


def test_v1beta3_becomes_what_kubeadm_migrates_it_to():
    old = """
        apiVersion: kubeadm.k8s.io/v1beta3
        kind: ClusterConfiguration
        kubernetesVersion: v1.34.3
        apiServer: {extraArgs: {audit-log-maxage: "14", profiling: "false"}, timeoutForControlPlane: 9m0s}
        etcd: {local: {dataDir: /data/etcd, extraArgs: {snapshot-count: "5"}}}
    """
    found = accepted(old)
    migrated = kubeadm("migrate", "--old-config=/dev/stdin", text=yaml.safe_dump(yaml.safe_load(old))).stdout
    theirs = {document["kind"]: document for document in yaml.safe_load_all(migrated)}
    for key in ("apiServer", "etcd"):
        assert found["ClusterConfiguration"][key] == theirs["ClusterConfiguration"][key]
    assert found["InitConfiguration"]["timeouts"] == {"controlPlaneComponentHealthCheck": "9m0s"}


@pytest.mark.parametrize(
    "old",
    [
        """
        kind: NodeConfiguration
        token: t
        discoveryTokenAPIServers: ["192.0.2.10:6443"]
        discoveryTokenUnsafeSkipCAVerification: true
        discoveryTimeout: 1m
        nodeName: w1
        """,
        """
        apiVersion: kubeadm.k8s.io/v1beta2
        kind: JoinConfiguration
        discovery:
          bootstrapToken: {token: t, apiServerEndpoint: "192.0.2.10:6443", unsafeSkipCAVerification: true}
          timeout: 1m
        nodeRegistration: {name: w1, kubeletExtraArgs: {node-ip: 192.0.2.21}}
        """,
    ],
    ids=["NodeConfiguration", "v1beta2"],
)
def test_an_old_join_becomes_a_document_that_kubeadm_takes(old):
    assert accepted(old)["JoinConfiguration"]["timeouts"] == {"discovery": "1m"}
