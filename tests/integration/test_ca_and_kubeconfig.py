"""The company's CA and the kubeconfig's names, with kubeadm, kubectl and the control plane's own programs."""

import base64
import json
from functools import partial

import kubernetes
import pytest
import yaml
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from ansible_collections.portside.k8s.plugins.module_utils._host.kube import api_reads
from ansible_collections.portside.k8s.plugins.module_utils._host.kube.kubectl import Kubectl
from ansible_collections.portside.k8s.plugins.module_utils._host.kubeadm import ca as own_ca
from ansible_collections.portside.k8s.plugins.module_utils._host.kubeadm import kubeadm
from ansible_collections.portside.k8s.plugins.module_utils._host.system import state
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.kubeadm import cluster_ca
from ansible_collections.portside.k8s.plugins.module_utils._ops.kubeadm import first_start
from ansible_collections.portside.k8s.plugins.module_utils._ops.plan import Plan
from tests.lab.layout import PROJECT
from tests.lab.shell import run
from tests.support import company, controller, servers
from tests.support.inventories import INI, validated

ROOT = company.issue("CN=Root")
OWN = company.issue("CN=Cluster", ROOT)
ROOT_FIRST = {"cert": ROOT.cert + OWN.cert, "key": OWN.key}


def documents(pki, port=6443):
    cluster = {"kubernetesVersion": "1.34.3", "certificatesDir": str(pki), "encryptionAlgorithm": "ECDSA-P256"}
    return {
        "InitConfiguration": {"localAPIEndpoint": {"advertiseAddress": "192.0.2.1"}, "nodeRegistration": {"name": "a"}},
        "ClusterConfiguration": {**cluster, "controlPlaneEndpoint": f"127.0.0.1:{port}"},
    }


@pytest.fixture
def pki(tmp_path, monkeypatch):
    """The folder that stands for /etc/kubernetes/pki."""
    monkeypatch.setattr(kubeadm, "CA", tmp_path / "pki/ca.crt")
    monkeypatch.setattr(state, "FOLDER", tmp_path / "state")
    return tmp_path / "pki"


def start(pki, given, resuming=False):
    """What a first build does about the CA."""
    first_start.plan_ca(Plan(), {"cluster_ca": given}, documents(pki), resuming)()


def admin_conf(folder, port=6443):
    """kubeadm's, from the CA in that folder or from a new one."""
    tree = documents(folder / "pki", port)
    kubeadm.run(tree, "init", "phase", "certs", "ca")
    kubeadm.run(tree, "init", "phase", "kubeconfig", "super-admin", f"--kubeconfig-dir={folder}")
    return (folder / "super-admin.conf").read_text()


def write_task(role, text):
    """The task with which that role writes the controller's kubeconfig, for a control plane that has this one."""
    tasks = [each for path in PROJECT.glob(f"roles/{role}/tasks/*.yml") for each in yaml.safe_load(path.read_text())]
    (task,) = (each for each in tasks if "portside.k8s.artifacts" in each)
    return {**task, "vars": {"_k8s_kubeconfig": {"content": base64.b64encode(text.encode()).decode()}}}


@pytest.mark.parametrize(
    "key", [rsa.generate_private_key(65537, 2048), *map(ec.generate_private_key, (ec.SECP384R1(), ec.SECP521R1()))]
)
def test_kubeadm_signs_with_the_keys_own_certificate(pki, key):
    own = company.issue("CN=Cluster", ROOT, key=key)
    start(pki, {"cert": ROOT.cert + own.cert, "key": own.key})
    kubeadm.run(documents(pki), "init", "phase", "certs", "all")
    assert (pki / "ca.crt").read_text() == own.cert
    assert (pki / "ca.key").stat().st_mode & 0o777 == 0o600
    root, _ = company.save("root", ROOT, pki.parent)
    assert ": OK" in run("openssl", "verify", "-CAfile", root, "-untrusted", pki / "ca.crt", pki / "apiserver.crt")
    assert cluster_ca.key_hash(own.setting()) == kubeadm.ca_hash()


def test_an_interrupted_build_keeps_its_ca_and_its_id_and_a_rebuild_gets_another_id(pki):
    start(pki, ROOT_FIRST)
    first = own_ca.cluster_id()
    for given in (OWN.setting(), None):
        start(pki, given, resuming=True)
        assert (own_ca.cluster_id(), (pki / "ca.crt").read_text()) == (first, OWN.cert)
    with pytest.raises(PortsideError, match="cluster_ca: this host has another CA"):
        start(pki, ROOT.setting(), resuming=True)
    start(pki, ROOT_FIRST)
    assert own_ca.cluster_id() not in (None, first)


def test_a_build_on_kubeadms_own_ca_has_no_id(pki):
    own_ca.save_cluster_id("left-by-a-failed-join")
    start(pki, None)
    assert list(pki.iterdir()) == []


def test_name_constraints_that_exclude_the_api_server_are_refused_before_anything_is_written(pki):
    def limited_to(*names):
        constraints = x509.NameConstraints(list(map(x509.DNSName, names)), None)
        return company.issue("CN=Cluster", ROOT, extensions=[company.IS_CA, constraints]).setting()

    with pytest.raises(PortsideError, match=r"permitted subtree violation.*kubernetes\.default\.svc"):
        start(pki, limited_to("example.com"))
    assert not pki.exists()
    start(pki, limited_to("a", "kubernetes", "default", "svc", "cluster.local"))
    assert (pki / "ca.crt").exists()


def test_kubeadms_kubeconfigs_are_read_as_kubectl_reads_them_and_any_other_is_left_to_it(tmp_path):
    document = yaml.safe_load(admin_conf(tmp_path))
    cert, key = company.save("kubelet", OWN, tmp_path)
    in_files = [{**document["users"][0], "user": {"client-certificate": str(cert), "client-key": str(key)}}]
    for changes in ({}, {"users": in_files}):
        (path := tmp_path / "config").write_text(yaml.safe_dump({**document, **changes}))
        assert api_reads.only_context(path.read_bytes()) == Kubectl(str(path)).context()
    for changes in ({"current-context": "other"}, {"clusters": document["clusters"] * 2}, {"users": None}):
        assert api_reads.only_context(yaml.safe_dump({**document, **changes}).encode()) is None


def test_the_api_server_lets_in_the_intermediates_clients_alone_and_python_reaches_it(pki, tmp_path):
    start(pki, ROOT_FIRST)
    with servers.api_server(tmp_path, pki / "ca.crt", f"--client-ca-file={pki}/ca.crt") as path:
        server = json.loads(path.read_text())["clusters"][0]["cluster"]["server"]
        for issuer, status in ((OWN, "200"), (ROOT, "401"), (company.issue("CN=Sibling", ROOT), "401")):
            client = company.administrator(issuer)
            cert, key = company.save("ann", company.Pair(client.cert + issuer.cert, client.key), tmp_path)
            login = ("--cacert", pki / "ca.crt", "--cert", cert, "--key", key)
            assert run("curl", "-so/dev/null", "-w%{http_code}", *login, f"{server}/api/v1/nodes") == status

        text = admin_conf(tmp_path, server.rpartition(":")[2])
        on_node = yaml.safe_load(text)
        access = api_reads.access_for(on_node["clusters"][0]["cluster"], on_node["users"][0]["user"])
        assert api_reads.text(access, "/readyz", None) == "ok"

        hosts = controller.inventory(tmp_path / "repo/hosts.yml", cp1="192.0.2.11")
        write = partial(controller.play, tmp_path / "scratch", hosts, write_task("certificates", text))
        done = write(cluster_ca=ROOT_FIRST, arguments=("-vvv", "--diff")).succeeded()
        assert OWN.key.splitlines()[2] not in done.output
        assert write().succeeded().changed == {"cp1": 0}
        client = kubernetes.config.new_client_from_config(str(hosts.parent / ".portside/admin.conf"))
        assert kubernetes.client.CoreV1Api(client).read_namespace("default").metadata.name == "default"


def test_validate_refuses_a_ca_in_its_last_year_unless_the_cluster_has_it(pki, tmp_path):
    ending = company.issue("CN=Cluster", ROOT, days=(-1, 300))
    words = "portside_cluster_ca: the CA ends within a year"
    validated(tmp_path, INI, cluster_ca=ending.setting(ROOT)).failed_with(words)
    hosts = controller.inventory(tmp_path / "repo/hosts.yml", cp1="192.0.2.11")
    own_ca.write(ending.cert, ending.key)
    task = write_task("control_plane", admin_conf(tmp_path))
    controller.play(tmp_path / "scratch", hosts, task, cluster_ca=ending.setting(ROOT)).succeeded()
    done = controller.run("playbooks/validate.yml", hosts, "-vvv", cluster_ca=ending.setting(ROOT)).succeeded()
    assert f"[WARNING]: {words}" in done.text
    assert ending.key.splitlines()[2] not in done.output


def test_two_clusters_files_merge_and_each_context_keeps_its_own_key(tmp_path):
    def write(name, role, **settings):
        hosts = controller.inventory(tmp_path / f"repo/{name}.yml", cp1=f"{name}.example.com")
        return controller.play(tmp_path / "scratch", hosts, write_task(role, texts[name]), **settings).succeeded()

    texts = {name: admin_conf(tmp_path / name, port) for name, port in (("production", 1), ("staging", 2))}
    first, second = (tmp_path / f"repo/{folder}/admin.conf" for folder in (".portside", ".portside-staging"))
    write("production", "control_plane")
    assert first.read_text() == texts["production"]
    write("production", "control_plane", kubeconfig_context="production: #1")
    write("staging", "certificates", kubeconfig_context=2)
    for name, context in (("production", "production: #1"), ("staging", "2")):
        view = ("kubectl", f"--context={context}", "config", "view", "--minify", "--raw")
        merged, own = yaml.safe_load(run("env", f"KUBECONFIG={first}:{second}", *view)), yaml.safe_load(texts[name])
        for kind in ("cluster", "user"):
            assert merged[f"{kind}s"] == [{"name": context, kind: own[f"{kind}s"][0][kind]}]
    assert write("staging", "control_plane", kubeconfig_context="2").changed == {"cp1": 0}
    write("production", "certificates")
    assert first.read_text() == texts["production"]


def test_the_kubeconfig_of_another_cluster_with_the_same_ca_is_kept(tmp_path):
    def build(address):
        task = controller.build(address)
        text = controller.kubeconfig(address).replace(f"CA of {address}", "shared")
        task["portside.k8s.artifacts"]["kubeconfig"] = base64.b64encode(text.encode()).decode()
        return task

    hosts = controller.inventory(tmp_path / "hosts.yml", cp1="192.0.2.11")
    tasks = map(build, ("192.0.2.11", "192.0.2.11", "203.0.113.7"))
    controller.play(tmp_path / "scratch", hosts, *tasks, cluster_ca=ROOT_FIRST).succeeded()
    (kept,) = tmp_path.glob(".portside/admin.conf.*")
    assert "192.0.2.11" in kept.read_text()
