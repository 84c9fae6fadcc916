"""The report, against a real API server, with manifests from the real kubeadm in a folder that stands for a host's."""

import base64
import json
import shutil
import subprocess
import threading
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import kubernetes
import pytest
import yaml
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from ansible_collections.portside.k8s.plugins.module_utils._host.kube.kubectl import Kubectl
from ansible_collections.portside.k8s.plugins.module_utils._host.kubeadm import kubeadm
from ansible_collections.portside.k8s.plugins.module_utils._host.system import commands, network, processes
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._ops.health import cluster_info
from tests.lab import pki
from tests.support import servers

READY = {"conditions": [{"type": "Ready", "status": "True"}]}
CLUSTER = {
    "apiVersion": "kubeadm.k8s.io/v1beta4",
    "kind": "ClusterConfiguration",
    "kubernetesVersion": "v1.34.3",
    "apiServer": {"extraArgs": [{"name": "service-node-port-range", "value": "20000-32767"}]},
    "scheduler": {"extraArgs": [{"name": "v", "value": "2"}]},
}
INIT = {
    "apiVersion": "kubeadm.k8s.io/v1beta4",
    "kind": "InitConfiguration",
    "localAPIEndpoint": {"advertiseAddress": "192.0.2.11"},
    "nodeRegistration": {"name": "cp1", "criSocket": "unix:///nowhere.sock"},
}
KUBELET = {"kind": "KubeletConfiguration", "maxPods": 50, "syncFrequency": "0s"}
# What this server, with no add-ons and no kubelets, leaves unread and untried.
UNREAD = ["etcd's members, alarms and size", "DaemonSet kube-system/kube-proxy", "Deployment kube-system/coredns"]
UNTRIED = ["a write", "the kubelet on cp1", "the kubelet on w1", "the pods' traffic and DNS", "the public ports"]


@pytest.fixture(scope="module")
def manifests(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kubeadm")
    (folder / "config").write_text(yaml.safe_dump_all([CLUSTER, INIT]))
    for phase in (("control-plane", "all"), ("etcd", "local")):
        command = [shutil.which("kubeadm"), "init", "phase", *phase, "--dry-run", f"--config={folder}/config"]
        environment = {"KUBEADM_INIT_DRYRUN_DIR": str(folder), "PATH": "/usr/bin:/bin"}
        subprocess.run(command, env=environment, check=True, capture_output=True)
    return {path.stem: path.read_text() for path in folder.rglob("*.yaml")}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, ca, manifests):
    """A server of its own, as the report covers every node. No node has an address that it would dial."""
    with servers.api_server(tmp_path_factory.mktemp("api"), ca) as path:
        client = kubernetes.config.new_client_from_config(str(path))
        core = kubernetes.client.CoreV1Api(client)
        required = "architecture bootID kernelVersion kubeProxyVersion machineID operatingSystem osImage systemUUID"
        versions = {"kubeletVersion": "v1.34.2", "containerRuntimeVersion": "containerd://2.2.1"}
        status = {**READY, "nodeInfo": {**dict.fromkeys(required.split(), ""), **versions}}
        for name, labels in (("cp1", {"node-role.kubernetes.io/control-plane": ""}), ("w1", {})):
            core.create_node({"metadata": {"name": name, "labels": labels}, "status": status})
        for name, key, data in (("kubeadm", "ClusterConfiguration", CLUSTER), ("kubelet", "kubelet", KUBELET)):
            stored = {"metadata": {"name": f"{name}-config"}, "data": {key: yaml.safe_dump(data)}}
            core.create_namespaced_config_map("kube-system", stored)
        for program, text in manifests.items():
            pod = yaml.safe_load(text.replace("--v=2", "--v=4"))
            pod["metadata"]["name"] = f"{program}-cp1"
            core.create_namespaced_pod("kube-system", pod)
            core.patch_namespaced_pod_status(f"{program}-cp1", "kube-system", {"status": READY})
        yield SimpleNamespace(kubeconfig=path, core=core, apps=kubernetes.client.AppsV1Api(client))


@pytest.fixture(autouse=True)
def host(tmp_path, monkeypatch):
    """An empty host called cp1, in place of this machine."""
    host = SimpleNamespace(folder=tmp_path / "kubernetes", running={})
    places = {"FOLDER": "", "MANIFESTS": "manifests", "CA": "pki/ca.crt", "KUBELET_KUBECONFIG": "absent"}
    for name, place in places.items():
        monkeypatch.setattr(kubeadm, name, host.folder / place)
    monkeypatch.setattr(network, "host_name", lambda: "cp1")
    monkeypatch.setattr(processes, "named", lambda program: dict(enumerate(host.running.get(program, []))))
    return host


@pytest.fixture
def control_plane(host, manifests, ca):
    for folder in ("manifests", "pki/etcd"):
        (host.folder / folder).mkdir(parents=True)
    shutil.copy(ca, host.folder / "pki/ca.crt")
    for program, text in manifests.items():
        (host.folder / f"manifests/{program}.yaml").write_text(text)
        host.running[program] = [yaml.safe_load(text)["spec"]["containers"][0]["command"]]
    return host


def read(kubeconfig, check=False):
    plan = cluster_info.plan({"kubeconfig": str(kubeconfig)})
    return SimpleNamespace(**plan.carry_out(check, diff_mode=False), warnings=plan.warnings)


def edited(cluster, path, **changes):
    document = json.loads(cluster.kubeconfig.read_text())
    document["clusters"][0]["cluster"].update(changes.get("server", {}))
    document["users"][0]["user"].update(changes.get("user", {}))
    path.write_text(json.dumps(document))
    return path


def expiring(days):
    key, name, now = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=a"), datetime.now(UTC)
    times = (now - timedelta(days=400), now + timedelta(days=days))
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, *times)
    return builder.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)


def rows(info):
    return [tuple(entry.values()) for entry in info.disagreements]


def test_from_another_host_the_mirror_pods_are_compared_with_extra_args(cluster, control_plane):
    pki.make_ca(control_plane.folder / "pki/ca.crt")  # a control plane, but of another cluster
    ports = [{"name": "dns", "port": 53, "protocol": "UDP", "nodePort": 30053}]
    spec = {"type": "LoadBalancer", "externalTrafficPolicy": "Local", "healthCheckNodePort": 30001, "ports": ports}
    cluster.core.create_namespaced_service("default", {"metadata": {"name": "lb"}, "spec": spec})
    info = read(cluster.kubeconfig)
    assert (info.changed, info.healthy, info.problems, info.node_port_range) == (False, True, [], "20000-32767")
    assert info.versions["server"] == "v1.34.3"
    assert [tuple(port.values()) for port in info.node_ports] == [
        ("default", "lb", "", "TCP", 30001, True),
        ("default", "lb", "dns", "UDP", 30053, False),
    ]
    assert rows(info) == [("scheduler", "cp1", "v", ["2"], ["4"], None)]
    assert info.warnings == ['scheduler on cp1: --v is "2" in the ConfigMap, "4" in the manifest.']
    assert [(each["name"], each["days_left"]) for each in info.certificates] == [("apiserver-served", 824)]
    assert [reason.partition(":")[0] for reason in info.not_checked] == [
        *UNREAD,
        "the processes on cp1, and their flags outside extraArgs",
        "the kubelet on cp1",
        "the kubelet on w1",
        "the certificate files on cp1",
        *UNTRIED,
    ]
    assert "Node cp1: Ready, control plane, v1.34.2, containerd://2.2.1" in info.report
    assert read(cluster.kubeconfig, check=True) == info


def test_an_untouched_control_plane_agrees_with_itself(cluster, control_plane):
    control_plane.running["etcd"].insert(0, ["etcd", "--name=a-workload"])
    info = read(cluster.kubeconfig)
    assert (info.healthy, info.disagreements, info.warnings) == (True, [], [])
    assert [reason.partition(":")[0] for reason in info.not_checked] == [
        *UNREAD,
        "the kubelet on cp1",
        "the kubelet on w1",
        *UNTRIED,
    ]


def test_hand_edits_stale_processes_and_stray_files_are_warnings(cluster, control_plane, manifests):
    folder, secret = control_plane.folder / "manifests", "--oidc-issuer-url=https://me:hunter2@id.example.com"
    line = "    - kube-apiserver\n"
    (folder / "kube-apiserver.yaml").write_text(manifests["kube-apiserver"].replace(line, f"{line}    - {secret}\n"))
    (folder / "etcd.bak").write_text(manifests["etcd"])
    control_plane.running["kube-scheduler"][0].remove("--v=2")
    info = read(cluster.kubeconfig)
    assert rows(info) == [
        ("apiserver", "cp1", "oidc-issuer-url", [], ["https://********@id.example.com"], []),
        ("scheduler", "cp1", "v", ["2"], ["2"], []),
    ]
    assert (info.healthy, info.stray_manifests, len(info.warnings)) == (True, [f"{folder}/etcd.bak"], 3)
    assert "hunter2" not in str(info)


def test_without_kubeadm_the_extra_args_and_the_processes_are_still_compared(cluster, control_plane, monkeypatch):
    find = commands.find
    monkeypatch.setattr(commands, "find", lambda program: None if program == "kubeadm" else find(program))
    control_plane.running["kube-scheduler"][0].append("--profiling=false")
    info = read(cluster.kubeconfig)
    assert rows(info) == [("scheduler", "cp1", "profiling", None, [], ["false"])]
    assert "outside extraArgs of the scheduler on cp1: kubeadm is not installed" in str(info.not_checked)


def test_kubelets_are_asked_at_once(cluster, monkeypatch):
    run, asking = Kubectl.run, threading.Barrier(2, timeout=5)

    def with_kubelets(self, *arguments, **options):
        if not arguments[1].endswith("/proxy/configz"):
            return run(self, *arguments, **options)
        asking.wait()
        running = {"maxPods": 110 if "/nodes/w1/" in arguments[1] else 50, "syncFrequency": "1m0s"}
        return commands.Result(True, json.dumps({"kubeletconfig": running}), "")

    monkeypatch.setattr(Kubectl, "run", with_kubelets)
    assert rows(read(cluster.kubeconfig))[1:] == [("kubelet", "w1", "maxPods", 50, None, 110)]


def test_a_server_that_is_down_is_a_result_with_what_the_host_can_tell(cluster, control_plane, tmp_path):
    folder = control_plane.folder
    (folder / "pki/etcd/peer.crt").write_bytes(expiring(-0.5))
    (folder / "pki/damaged.crt").write_text("nothing")
    (folder / "scheduler.conf").write_text(f"client-certificate-data: {base64.b64encode(expiring(10.5)).decode()}\n")
    (tmp_path / "kubelet.pem").write_bytes(expiring(100.5))
    (folder / "kubelet.conf").write_text(f"client-certificate: {tmp_path}/kubelet.pem\n")
    (folder / "manifests/etcd.yaml").write_text("spec: [")
    del control_plane.running["kube-apiserver"]
    info = read(edited(cluster, tmp_path / "down", server={"server": f"https://127.0.0.1:{servers.free_port()}"}))
    assert not info.healthy
    assert info.problems[0].startswith("The API server is not ready: ") and "refused" in info.problems[0]
    assert info.problems[1:3] == [
        f"{folder}/manifests/etcd.yaml is not a valid pod with a command.",
        "The API server on cp1 has no process.",
    ]
    assert info.problems[3].startswith(f"The certificate etcd-peer ({folder}/pki/etcd/peer.crt) expired at 20")
    days = {each["name"]: each["days_left"] for each in info.certificates}
    assert days == {"ca": 3649, "etcd-peer": -1, "scheduler.conf": 10, "kubelet.conf": 100}
    assert len(info.warnings) == 1 and "scheduler.conf) expires at" in info.warnings[0]
    assert "damaged.crt: a certificate's dates cannot be read" in str(info.not_checked)
    assert (info.node_port_range, info.report[0]) == ("20000-32767", "The cluster is NOT healthy.")


def test_a_user_who_may_not_read_the_nodes_is_not_told_that_all_is_well(cluster, tmp_path):
    info = read(edited(cluster, tmp_path / "nobody", user={"as": "nobody"}))
    assert not info.healthy
    assert info.problems[0].startswith("Could not read the nodes: ") and "forbidden" in info.problems[0]


def test_a_missing_or_broken_kubeconfig_is_an_error(tmp_path):
    with pytest.raises(PortsideError, match="there is no kubeconfig"):
        read(tmp_path / "config")
    (tmp_path / "config").write_text("")
    with pytest.raises(PortsideError, match="current-context"):
        read(tmp_path / "config")


def test_what_is_not_ready_is_a_problem(cluster, request):
    silent = {"conditions": [{"type": "Ready", "status": "Unknown", "message": "Kubelet stopped posting."}]}
    metadata = {"name": "cp2", "labels": {"node-role.kubernetes.io/control-plane": ""}}
    cluster.core.create_node({"metadata": metadata, "status": silent})
    request.addfinalizer(lambda: cluster.core.delete_node("cp2"))
    pod = {"metadata": {"labels": {"tier": "control-plane"}}, "spec": {"containers": [{"name": "a", "image": "a"}]}}
    spec = {"selector": {"matchLabels": {"tier": "control-plane"}}, "template": pod}
    cluster.apps.create_namespaced_deployment("kube-system", {"metadata": {"name": "coredns"}, "spec": spec})
    request.addfinalizer(lambda: cluster.apps.delete_namespaced_deployment("coredns", "kube-system"))
    cluster.core.create_namespaced_pod("kube-system", {**pod, "metadata": {**pod["metadata"], "name": "etcd-cp2"}})
    info = read(cluster.kubeconfig)
    assert info.problems == [
        "Node cp2 is not Ready. Kubelet stopped posting.",
        "The etcd server on cp2 is not ready.",
        "The API server on cp2 has no pod.",
        "The controller manager on cp2 has no pod.",
        "The scheduler on cp2 has no pod.",
        "Deployment kube-system/coredns is not ready: its controller has not seen it yet.",
    ]
    assert "the kubelet on cp2: it has stopped reporting." in info.not_checked
