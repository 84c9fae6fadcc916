"""What a run would take from a node is named first. The node is a folder of kubeadm's files."""

import json
import os
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ansible_collections.portside.k8s.plugins.module_utils._host.kube.kubectl import Kubectl
from ansible_collections.portside.k8s.plugins.module_utils._host.kubeadm import config_maps, kubeadm
from ansible_collections.portside.k8s.plugins.module_utils._host.node import kubelet
from ansible_collections.portside.k8s.plugins.module_utils._host.system import state, systemd
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.control_plane import components
from ansible_collections.portside.k8s.plugins.module_utils._model.control_plane.static_pod import Request
from ansible_collections.portside.k8s.plugins.module_utils._model.kubeadm import kubeadm_config
from ansible_collections.portside.k8s.plugins.module_utils._ops.control_plane import pod_design
from ansible_collections.portside.k8s.plugins.module_utils._ops.kubeadm import cluster_kubelets
from ansible_collections.portside.k8s.plugins.module_utils._ops.lifecycle import node_upgrade
from ansible_collections.portside.k8s.plugins.module_utils._ops.membership import drain
from ansible_collections.portside.k8s.plugins.module_utils._ops.node import kubelet_config
from ansible_collections.portside.k8s.plugins.module_utils._ops.plan import Plan
from ansible_collections.portside.k8s.plugins.modules import kubelet_config as kubelet_module
from ansible_collections.portside.k8s.plugins.modules import node_upgrade as upgrade_module
from tests.support import servers

NODE = {"apiVersion": "v1", "kind": "Node"}
VOLUME = {"name": "audit", "hostPath": "/srv/audit", "mountPath": "/audit", "readOnly": True}


@pytest.fixture(scope="module")
def built(tmp_path_factory, ca):
    """kubeadm's files and ConfigMaps for cp1, which has patches and a longer time-out."""
    folder = tmp_path_factory.mktemp("built")
    version = kubeadm.version()
    (folder / "patches").mkdir()
    (folder / "patches/etcd+merge.json").write_text('{"metadata": {"labels": {"team": "a"}}}')
    (folder / "patches/kubeletconfiguration+merge.json").write_text('{"podPidsLimit": 900}')
    init = {
        "localAPIEndpoint": {"advertiseAddress": "192.0.2.10"},
        "nodeRegistration": {"name": "cp1", "criSocket": "unix:///var/run/containerd/containerd.sock"},
        "patches": {"directory": str(folder / "patches")},
        "timeouts": {"controlPlaneComponentHealthCheck": "725s"},
    }
    cluster = {
        "kubernetesVersion": version,
        "apiServer": {"extraVolumes": [VOLUME], "extraEnvs": [{"name": "GOGC", "value": "50"}]},
        "scheduler": {"extraArgs": [{"name": "bind-address", "value": "0.0.0.0"}]},
    }
    fields = {"failSwapOn": False, "syncFrequency": "90s", "evictionHard": {"nodefs.available": "1%"}}
    tree = {"InitConfiguration": init, "ClusterConfiguration": cluster, "KubeletConfiguration": fields}
    with servers.api_server(folder, ca) as kubeconfig:
        kubectl = Kubectl(str(kubeconfig))
        nodes = [{"metadata": {"name": name, "labels": {"kubernetes.io/hostname": name}}} for name in ("cp1", "w1")]
        kubectl.on([{**NODE, **each} for each in nodes], "create")
        kubeadm.run(tree, "init", "phase", "upload-config", "all", f"--kubeconfig={kubeconfig}")
        with open(folder / "kubeadm.yml", "w") as file:
            file.write(kubeadm_config.render(tree))
        texts = {}
        for phase in ("etcd local", "control-plane all", "kubelet-start"):
            (out := folder / phase).mkdir()
            command = ["kubeadm", "init", "phase", *phase.split(), "--dry-run", f"--config={file.name}"]
            subprocess.run(command, env={**os.environ, "KUBEADM_INIT_DRYRUN_DIR": str(out)}, check=True)
            texts |= {path.name: path.read_text() for path in out.rglob("*.yaml")}
        yield SimpleNamespace(
            kubectl=kubectl, texts=texts, version=version, cluster=cluster, patches=folder / "patches"
        )


@pytest.fixture
def node(built, tmp_path, monkeypatch):
    for owner, name, value in (
        (state, "FOLDER", tmp_path / "state"),
        (kubeadm, "MANIFESTS", tmp_path),
        (kubeadm, "APISERVER_MANIFEST", tmp_path / "kube-apiserver.yaml"),
        (kubeadm, "KUBELET_KUBECONFIG", Path(built.kubectl.kubeconfig)),
        (kubeadm, "KUBELET_FLAGS", tmp_path / "flags.env"),
        (kubelet, "CONFIGURATION", str(tmp_path / "config.yaml")),
        (kubelet, "await_healthy", lambda *_: None),
        (systemd, "restart", lambda _: None),
        (Kubectl.__init__, "__defaults__", (built.kubectl.kubeconfig,)),
    ):
        monkeypatch.setattr(owner, name, value)
    (tmp_path / "flags.env").write_text('KUBELET_KUBEADM_ARGS="--hostname-override=cp1"\n')
    for name, text in built.texts.items():
        (tmp_path / name).write_text(text)
    state.save("programs", {"kubelet": {"version": built.version[1:], "sha256": "", "files": {}}})
    state.save("init", {"finished": True, "fixed": {"InitConfiguration.patches.directory": str(built.patches)}})
    return tmp_path


def edit(path, change):
    document = yaml.safe_load(path.read_text())
    change(document)
    path.write_text(yaml.safe_dump(document))


def container(pod):
    return pod["spec"]["containers"][0]


def as_worker(node):
    for path in (*node.glob("kube-*.yaml"), node / "etcd.yaml", state.path_of("init")):
        path.unlink()
    edit(node / "config.yaml", lambda fields: fields.pop("podPidsLimit"))


def upgrade(**options):
    """The warnings of a dry run."""
    given = {"stage": "fetch", "kubernetes_version": "1.34.9", **options}
    return node_upgrade.plan(
        ArgumentSpecValidator(upgrade_module.OPTIONS).validate(given).validated_parameters
    ).warnings


def test_what_we_and_kubeadm_added_is_no_edit(node):
    def add_ours(pod):
        pod["metadata"]["annotations"]["portside.k8s/starts"] = "2"
        container(pod)["env"][:0] = [
            {"name": "https_proxy", "value": "http://proxy.example.com:3128"},
            {"name": "SSL_CERT_DIR", "value": "/etc/ssl/certs:/etc/portside-ca"},
        ]
        container(pod)["volumeMounts"].append({"name": "portside-ca", "mountPath": "/etc/portside-ca/ca.crt"})
        pod["spec"]["volumes"].append({"name": "portside-ca", "hostPath": {"path": "/etc/kubernetes/proxy-ca/1.crt"}})
        # As on a host that got this folder after the build.
        for entries in (pod["spec"]["volumes"], container(pod)["volumeMounts"]):
            entries[:] = [each for each in reversed(entries) if each["name"] != "usr-share-ca-certificates"]

    edit(node / "kube-apiserver.yaml", add_ours)
    edit(node / "config.yaml", lambda fields: fields.update(syncFrequency="90s", containerRuntimeEndpoint=""))
    assert upgrade() == []
    as_worker(node)
    assert upgrade() == []


def test_each_edit_is_refused_with_the_setting_that_keeps_it(node):
    def of_server(pod):
        pod["spec"]["volumes"].append({"name": "extra", "hostPath": {"path": "/srv/extra"}})
        container(pod)["volumeMounts"].append({"name": "extra", "mountPath": "/extra"})
        container(pod)["resources"]["limits"] = {"memory": "2Gi"}

    def of_scheduler(pod):
        container(pod)["env"] = [{"name": "API_KEY", "value": "hunter2"}]
        container(pod)["command"].append("--v=2")
        container(pod)["securityContext"] = {"allowPrivilegeEscalation": False}
        del container(pod)["livenessProbe"]
        pod["spec"]["containers"].append({"name": "shipper", "image": "busybox"})

    edit(node / "kube-apiserver.yaml", of_server)
    edit(node / "kube-scheduler.yaml", of_scheduler)
    edit(node / "etcd.yaml", lambda pod: container(pod)["startupProbe"].update(failureThreshold=99))
    edit(node / "config.yaml", lambda fields: fields.update(maxPods=200, serializeImagePulls=False))
    with pytest.raises(PortsideError) as refusal:
        upgrade()
    expected = [
        ("etcd.yaml on cp1", "(startupProbe.failureThreshold)", "patches"),
        ("kube-apiserver.yaml", "(resources.limits.memory)"),
        ("the mount extra at /extra", "portside_apiserver_volumes"),
        ("the volume extra", "portside_apiserver_volumes"),
        ("the flag --v", "portside_scheduler_args.v"),
        ("the variable API_KEY", "portside_cluster_config.scheduler.extraEnvs"),
        ("livenessProbe is removed",),
        ("securityContext.allowPrivilegeEscalation",),
        ("the container shipper",),
        ("maxPods is 200 on cp1 and unset in", "portside_kubelet_config"),
        ("serializeImagePulls is false on cp1",),
        ("portside_on_override: warn",),
    ]
    for line, phrases in zip(refusal.value.args, expected, strict=True):
        assert all(phrase in line for phrase in phrases), line
    assert "hunter2" not in str(refusal.value)
    assert upgrade(on_override="warn") == list(refusal.value.args[:-1])


def test_a_workers_field_is_refused(node):
    as_worker(node)
    edit(node / "config.yaml", lambda fields: fields.update(resolvConf="/etc/other.conf"))
    with pytest.raises(PortsideError, match=r'resolvConf is "/etc/other\.conf" on cp1'):
        upgrade()


@pytest.fixture
def store(built):
    """Writes the ClusterConfiguration for one test."""
    old = config_maps.text(built.kubectl, config_maps.CLUSTER)
    head = {"apiVersion": "kubeadm.k8s.io/v1beta4", "kind": "ClusterConfiguration"}
    yield lambda body: config_maps.write(built.kubectl, config_maps.CLUSTER, json.dumps({**head, **body}))
    config_maps.write(built.kubectl, config_maps.CLUSTER, old)


def test_our_changes_of_flags_with_their_mounts_and_probes_are_no_edits(node, built, store):
    configuration = kubeadm.cluster_configuration(built.kubectl)
    for component, request in (
        (components.APISERVER, Request({"audit-log-path": ["/var/log/audit/api.log"]}, remove_volumes={"audit"})),
        (components.SCHEDULER, Request({}, remove={"bind-address"})),
        (components.CONTROLLER_MANAGER, Request({"secure-port": ["10300"]}, envs=[{"name": "GOGC", "value": "9"}])),
        (components.ETCD, Request({"listen-metrics-urls": ["http://0.0.0.0:2390"]})),
    ):
        path = node / f"{component.program}.yaml"
        made = pod_design.design(
            component, kubeadm.local_tree(configuration), yaml.safe_load(path.read_text()), request, {}
        )
        path.write_text(yaml.safe_dump(made.pod))
        configuration = made.configuration
    store(configuration)
    assert upgrade() == []


def test_a_node_that_waits_for_its_turn_is_compared_with_the_old_version(node, built, store):
    old, images = kubeadm.cluster_configuration(built.kubectl), {"imageRepository": "mirror.example.com"}
    config = [{"kind": "ClusterConfiguration", **images}]
    store({**old, **images, "kubernetesVersion": "v1.34.9"})
    assert upgrade(config=config) == []
    edit(node / "etcd.yaml", lambda pod: pod["spec"].update(hostPID=True))
    with pytest.raises(PortsideError, match=r"spec\.hostPID"):
        upgrade(config=config)
    state.save("upgrade", {"version": "1.34.9", "is_applied": True})
    assert upgrade(config=config) == []


def set_with_the_module(**config):
    kubelet_module.MODULE.plan({"config": config, "checkpoint": False}).execute()


def test_a_worker_names_the_fields_that_the_inventory_takes_back(node, monkeypatch):
    def call(checkpoint, **config):
        return kubelet_config.plan({"config": config, "checkpoint": checkpoint})

    as_worker(node)
    set_with_the_module(maxPods=200, podsPerCore=9)
    assert not any("module" in each for each in call(False, maxPods=210, podsPerCore=9).warnings)
    result = call(True, podsPerCore=5)
    assert [each.partition(". ")[0] for each in result.warnings[:2]] == [
        "The kubelet's maxPods on cp1 is removed",
        "The kubelet's podsPerCore on cp1 becomes 5",
    ]
    result.execute()
    assert "maxPods" not in (node / "config.yaml").read_text()
    call(True, podsPerCore=None).execute()
    assert not any("module" in each for each in call(True, podsPerCore=6).warnings)


def test_a_control_plane_names_them_too_and_keeps_them_in_a_play_of_modules(node, built, monkeypatch):
    def converge(checkpoint):
        result = Plan(checkpoint=checkpoint)
        cluster_kubelets.converge(result, built.kubectl, {"ClusterConfiguration": built.cluster}, "error")
        result.execute()
        return [each.partition(". ")[0] for each in result.warnings if "maxPods" in each]

    set_with_the_module(maxPods=200)
    assert converge(checkpoint=False) == []
    assert "maxPods: 200" in (node / "config.yaml").read_text()
    assert converge(checkpoint=True) == ["The kubelet's maxPods on cp1 is removed"]
    assert "maxPods" not in (node / "config.yaml").read_text()


def test_a_drain_and_a_removal_name_bare_pods_and_lost_volumes(built):
    def pod(name, owner=None):
        owners = [{"apiVersion": "apps/v1", "kind": owner, "name": name, "uid": name, "controller": True}]
        spec = {
            "nodeName": "w1",
            "containers": [{"name": "a", "image": "a"}],
            "volumes": [{"name": "tmp", "emptyDir": {}}],
        }
        metadata = {"name": name, "ownerReferences": owners if owner else []}
        return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}

    def warnings(force):
        options = {"for_change": False, "node_name": "w1", "state": "drained", "timeout": 1, "force": force}
        return drain.plan({"kubeconfig": built.kubectl.kubeconfig, **options}).warnings

    built.kubectl.on([pod("agent", "DaemonSet"), pod("bare"), pod("web", "ReplicaSet")], "create")
    agent, bare, web = (
        f"Pod default/{name} on w1 loses the data in its emptyDir volume tmp." for name in ("agent", "bare", "web")
    )
    deleted = "Pod default/bare on w1 is deleted, and no controller makes it again."
    assert warnings(force=False) == ["Pod default/bare stays on w1, as no controller would make it again.", web]
    assert warnings(force=True) == [deleted, bare, web]
    drain.warn_of_removal(result := Plan(), built.kubectl, "w1")
    assert result.warnings == [agent, deleted, bare, web]
