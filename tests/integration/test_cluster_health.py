"""What cluster_info makes of a cluster of ours that is broken in one way, on a real API server."""

import base64
import json
import subprocess
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from ansible_collections.portside.k8s.plugins.module_utils._host.kubeadm import kubeadm
from ansible_collections.portside.k8s.plugins.module_utils._ops.health import cluster_info
from tests.support import servers
from tests.support.playbooks import eventually

READY = {"conditions": [{"type": "Ready", "status": "True"}]}
POD = {"metadata": {"labels": {"app": "a"}}, "spec": {"containers": [{"name": "a", "image": "a"}]}}
PEM = serialization.Encoding.PEM

REPAIR = "Run `ansible-playbook -i INVENTORY portside.k8s.site` to make it again."


def item(kind, name, namespace="kube-system", version="v1", **fields):
    metadata = {"name": name, **({"namespace": namespace} if namespace else {}), **fields.pop("metadata", {})}
    return {"apiVersion": version, "kind": kind, "metadata": metadata, **fields}


def workload(kind, name, namespace="kube-system"):
    return item(kind, name, namespace, "apps/v1", spec={"selector": {"matchLabels": {"app": "a"}}, "template": POD})


def record(name, **data):
    return item("ConfigMap", name, data={key: json.dumps(value) for key, value in data.items()})


FLANNEL = workload("DaemonSet", "kube-flannel-ds")
TRAEFIK = workload("DaemonSet", "traefik", "portside-ingress")
KUBE_PROXY, COREDNS = workload("DaemonSet", "kube-proxy"), workload("Deployment", "coredns")
KUBEADM_CONFIG = record("kubeadm-config", ClusterConfiguration={"kind": "ClusterConfiguration"})
PROGRAMS = ("kube-apiserver", "kube-controller-manager", "kube-scheduler")
PODS = [
    item("Pod", f"{name}-cp1", metadata={"labels": {"tier": "control-plane"}}, spec=POD["spec"]) for name in PROGRAMS
]
# The node has no address, so nothing is dialled.
SOUND = [
    item("Namespace", "portside-ingress", None),
    item("Node", "cp1", None, metadata={"labels": {"node-role.kubernetes.io/control-plane": ""}}, status=READY),
    *(FLANNEL, TRAEFIK, KUBE_PROXY, COREDNS, KUBEADM_CONFIG, *PODS),
    *(item("ConfigMap", name) for name in ("kube-proxy", "coredns")),
    item("Service", "kube-dns", spec={"ports": [{"port": 53}]}),
    record("kubelet-config", kubelet={"kind": "KubeletConfiguration"}),
    record("portside-node-ports", range="30000-32767", reserved="", cluster=""),
    record(
        "portside-add-ons",
        cni={"name": "flannel", "objects": [FLANNEL]},
        ingress={"name": "traefik", "objects": [TRAEFIK]},
    ),
]


class Cluster:
    def __init__(self, kubeconfig):
        self.kubeconfig = kubeconfig

    def kubectl(self, *words, items=()):
        options = [f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self.kubeconfig.parent}/cache"]
        options += ["--filename=-"] if items else []
        stdin = "\n".join(map(json.dumps, items))
        done = subprocess.run(["kubectl", *words, *options], input=stdin, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def create(self, *items):
        self.kubectl("create", "--validate=false", items=items)
        for kind in {each["kind"] for each in items} & {"DaemonSet", "Deployment", "Pod"}:
            self.report([each for each in items if each["kind"] == kind])

    def report(self, items, ready=3):
        """As the controllers and the kubelet would."""
        daemons = {"desiredNumberScheduled": 3, "updatedNumberScheduled": 3, "numberAvailable": ready}
        status = {
            "Pod": READY,
            "DaemonSet": {"observedGeneration": 1, "numberReady": ready, **daemons},
            "Deployment": {"observedGeneration": 1}
            | dict.fromkeys(("replicas", "updatedReplicas", "readyReplicas", "availableReplicas"), 1),
        }[items[0]["kind"]]
        self.kubectl("patch", "--subresource=status", "--type=merge", "-p", json.dumps({"status": status}), items=items)

    @contextmanager
    def having(self, *items):
        self.create(*items)
        try:
            yield
        finally:
            self.kubectl("delete", "--wait=false", items=items)

    @contextmanager
    def lacking(self, *items):
        self.kubectl("delete", "--wait=false", items=items)
        try:
            yield
        finally:
            self.create(*items)

    def info(self, check=False, **options):
        plan = cluster_info.plan({"kubeconfig": str(self.kubeconfig), **options})
        return SimpleNamespace(**plan.carry_out(check, diff_mode=False), warnings=plan.warnings)

    def writes(self):
        """The administrator's so far, by the API server's audit log."""
        events = map(json.loads, (self.kubeconfig.parent / "audit.log").read_text().splitlines())
        return [(each["verb"], each["objectRef"]["resource"]) for each in events]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, ca):
    folder = tmp_path_factory.mktemp("api")
    rule = {"level": "Metadata", "users": ["admin"], "verbs": ["create", "update", "patch", "delete"]}
    policy = {"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["ResponseComplete"], "rules": [rule]}
    (folder / "policy").write_text(json.dumps(policy))
    audit = (f"--audit-policy-file={folder}/policy", f"--audit-log-path={folder}/audit.log")
    with servers.api_server(folder, ca, *audit) as path, pytest.MonkeyPatch.context() as patch:
        patch.setattr(kubeadm, "CA", folder / "absent")  # this machine is no node
        found = Cluster(path)
        found.create(*SOUND)
        yield found


def test_a_sound_cluster_is_healthy_and_is_written_to_only_by_write_probes(cluster):
    before = cluster.writes()
    plain, dry = cluster.info(), cluster.info(check=True, write_probes=True)
    assert (plain.problems, plain.warnings, dry.problems, cluster.writes()) == ([], [], [], before)
    assert "Not checked: a write: it is tried only with write_probes" in plain.report
    assert any(line.startswith("Not checked: a write") and "in check mode" in line for line in dry.report)
    probed = cluster.info(write_probes=True)
    assert (probed.healthy, probed.changed) == (True, False)
    assert not any(reason.startswith("a write") for reason in probed.not_checked)
    assert cluster.writes() == [*before, ("create", "configmaps"), ("delete", "configmaps")]
    assert "portside-probe" not in cluster.kubectl("get", "configmaps", "--all-namespaces")


def test_a_pod_network_with_no_ready_pod_is_a_problem(cluster, request):
    request.addfinalizer(lambda: cluster.report([FLANNEL]))
    cluster.report([FLANNEL], ready=0)
    info = cluster.info()
    assert info.report[0] == "The cluster is NOT healthy."
    assert info.problems == [
        "DaemonSet kube-system/kube-flannel-ds is not ready: of 3 pods, 3 are up to date and 0 available."
    ]


def test_each_deleted_add_on_is_a_problem(cluster):
    with cluster.lacking(TRAEFIK, KUBE_PROXY, COREDNS):
        assert cluster.info().problems == [
            f"DaemonSet portside-ingress/traefik is missing. {REPAIR}",
            f"DaemonSet kube-system/kube-proxy is missing. {REPAIR}",
            f"Deployment kube-system/coredns is missing. {REPAIR}",
        ]


def test_a_deleted_kubeadm_config_is_a_problem(cluster):
    with cluster.lacking(KUBEADM_CONFIG):
        assert cluster.info().problems == [
            f"ConfigMap kube-system/kubeadm-config is missing, and joins and upgrades need it. {REPAIR}"
        ]


def test_a_waiting_certificate_request_is_a_warning(cluster):
    builder = x509.CertificateSigningRequestBuilder().subject_name(x509.Name.from_rfc4514_string("CN=a"))
    pem = builder.sign(ec.generate_private_key(ec.SECP256R1()), hashes.SHA256()).public_bytes(PEM)
    spec = {"signerName": "kubernetes.io/kubelet-serving", "usages": ["server auth"]}
    spec["request"] = base64.b64encode(pem).decode()
    with cluster.having(item("CertificateSigningRequest", "csr-1", None, "certificates.k8s.io/v1", spec=spec)):
        (warning,) = cluster.info().warnings
    assert warning.startswith("The request csr-1 of admin for a kubelet's serving certificate waits for approval.")


def test_an_ingress_certificate_with_20_days_left_is_a_warning(cluster):
    key, name, now = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=a"), datetime.now(UTC)
    end = now + timedelta(days=20, hours=1)
    pem = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now, end).sign(key, hashes.SHA256()).public_bytes(PEM)
    )
    data = {"tls.crt": base64.b64encode(pem).decode()}
    with cluster.having(item("Secret", "portside-default-certificate", "portside-ingress", data=data)):
        info = cluster.info()
    assert info.healthy and {each["name"]: each["days_left"] for each in info.certificates}["ingress"] == 20
    assert info.warnings == [
        f"The certificate ingress (portside_ingress_default_certificate) expires at {end:%Y-%m-%dT%H:%M:%SZ}. Renew it."
    ]


def test_write_probes_name_a_dead_webhook(cluster):
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]}
    hook = {"name": "dead.example.com", "rules": [rule], "admissionReviewVersions": ["v1"], "sideEffects": "None"}
    hook["clientConfig"] = {"url": f"https://127.0.0.1:{servers.free_port()}/"}

    def problems():
        found = cluster.info(write_probes=True).problems
        assert found
        return found

    version = "admissionregistration.k8s.io/v1"
    with cluster.having(item("ValidatingWebhookConfiguration", "dead", None, version, webhooks=[hook])):
        (problem,) = eventually(problems, 20)
    assert problem.startswith("The cluster does not take a new ConfigMap: ")
    assert 'failed calling webhook "dead.example.com"' in problem
