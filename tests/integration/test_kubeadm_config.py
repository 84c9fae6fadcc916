"""Our documents, judged by kubeadm itself."""

import subprocess

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._host.kubeadm import config_maps, kubeadm
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.control_plane import flags, static_pod
from ansible_collections.portside.k8s.plugins.module_utils._model.control_plane.components import APISERVER
from ansible_collections.portside.k8s.plugins.module_utils._model.kubeadm import intent, kubeadm_config
from ansible_collections.portside.k8s.plugins.module_utils._model.releases import choices, images

BASE = {"kubernetes_version": "1.34.3", "node_name": "cp1", "node_address": "192.0.2.10"}


def init_documents(**options):
    asked = intent.read({**BASE, **options})
    tree = kubeadm_config.for_init(asked.configuration, True)
    request = static_pod.Request({**flags.DEFAULTS, **asked.flags(APISERVER)})
    return {**tree, "ClusterConfiguration": static_pod.configured(tree["ClusterConfiguration"], APISERVER, request)}


def test_options_and_documents_reach_the_static_pod():
    tree = init_documents(
        service_cidr="10.112.0.0/12",
        node_port_range="80-32767",
        apiserver_args={"--profiling": False, "oidc-required-claim": ["a=b", "c: d # 'e'"], "audit-log-maxage": 14},
        config="kind: ClusterConfiguration\napiServer:\n  extraArgs:\n  - {name: event-ttl, value: 2h}\n",
    )
    kubeadm.validate(tree)
    assert set(kubeadm.render_pod(APISERVER, tree)["spec"]["containers"][0]["command"]) >= {
        "--advertise-address=192.0.2.10",
        "--service-cluster-ip-range=10.112.0.0/12",
        "--service-node-port-range=80-32767",
        "--profiling=false",
        "--oidc-required-claim=a=b",
        "--oidc-required-claim=c: d # 'e'",
        "--audit-log-maxage=14",
        "--event-ttl=2h",
        "--shutdown-watch-termination-grace-period=2s",
    }


def test_kubeadm_captures_no_proxy(monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:9")
    monkeypatch.setenv("Odd_Proxy", "http://127.0.0.1:9")
    assert "env" not in kubeadm.render_pod(APISERVER, init_documents())["spec"]["containers"][0]


@pytest.mark.parametrize(
    ("document", "field"),
    [
        ({"kind": "ClusterConfiguration", "apiServer": {"extraArg": []}}, "apiServer.extraArg"),
        ({"kind": "InitConfiguration", "NodeRegistration": {}}, "NodeRegistration"),
        ({"kind": "KubeletConfiguration", "maxpods": 5}, "maxpods"),
        ({"kind": "KubeProxyConfiguration", "conntrak": {"min": 1}}, "conntrak"),
    ],
)
def test_an_unknown_field_is_an_error(document, field):
    with pytest.raises(PortsideError, match=f"unknown field.*{field}"):
        kubeadm.validate(init_documents(config=document))


def test_a_join_configuration_is_valid_only_with_a_ca_hash():
    def validate(**options):
        given = {"endpoint": "192.0.2.10", "token": "abcdef.0123456789abcdef", "node_name": "w1", **options}
        kubeadm.validate(
            kubeadm_config.for_join(kubeadm_config.declare(given, kubeadm_config.JOIN_FIELDS), "192.0.2.21")
        )

    validate(ca_cert_hashes=["A" * 64])
    with pytest.raises(PortsideError, match="caCertHashes"):
        validate()


def test_removing_an_override_brings_back_kubeadms_value_and_keeps_edits_by_hand():
    tree = init_documents(apiserver_args={"authorization-mode": "RBAC,Node", "event-ttl": "2h"})
    pod = kubeadm.render_pod(APISERVER, tree)
    pod["spec"]["containers"][0]["command"] += ["--v", "4"]
    request = static_pod.Request({}, remove={"authorization-mode", "event-ttl"})
    tree["ClusterConfiguration"] = static_pod.configured(tree["ClusterConfiguration"], APISERVER, request)
    command = static_pod.changed(pod, kubeadm.render_pod(APISERVER, tree), request)["spec"]["containers"][0]["command"]
    assert command[-3:] == ["--v", "4", "--authorization-mode=Node,RBAC"]
    assert "--event-ttl=2h" not in command


def test_kubeadm_pulls_the_images_that_were_named():
    named = {name: f"m.example.com/k8s/{name.replace('_', '-')}" for name in images.KUBERNETES}
    named |= {"etcd": "m.example.com/db/etcd:3.6.5-0", "coredns": "m.example.com/dns/coredns:v1.12.1"}
    configuration = images.for_kubeadm(choices.image_references(named), "1.34.3")
    text = kubeadm_config.render(init_documents(config={"kind": "ClusterConfiguration", **configuration}))
    command = ["kubeadm", "config", "images", "list", "--config=/dev/stdin"]
    listed = set(subprocess.check_output(command, input=text, text=True).split())
    assert listed == set(images.of_kubeadm(configuration, "1.34.3").values())
    assert listed >= {named["etcd"], named["coredns"], "m.example.com/k8s/kube-proxy:v1.34.3"}


@pytest.mark.parametrize(
    "fields", [{"certificateKey": "Secret-value"}, {"bootstrapTokens": [{"token": "abcdef.Secret-value"}]}]
)
def test_a_token_or_key_that_kubeadm_refuses_is_not_printed(fields):
    with pytest.raises(PortsideError, match=r"(?i)certificateKey|token") as caught:
        kubeadm.validate(init_documents(config={"kind": "InitConfiguration", **fields}))
    assert "Secret-value" not in str(caught.value)


def test_kubeadms_own_corefile_is_rendered_without_a_cluster():
    corefile = kubeadm.render_add_on(init_documents(cluster_domain="k8s.example.com"), config_maps.COREDNS)
    assert corefile.startswith(".:53 {")
    assert "kubernetes k8s.example.com in-addr.arpa" in corefile
