"""No output has a secret of the settings, and the nodes get the true values. Every secret here has "hush" in it."""

import json

import pytest
from ansible.parsing.dataloader import DataLoader
from ansible.template import Templar

from ansible_collections.portside.k8s.plugins.module_utils._host.control_plane import flag_check
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError, message_of
from ansible_collections.portside.k8s.plugins.module_utils._model.control_plane import components
from ansible_collections.portside.k8s.plugins.module_utils._model.kubeadm import drift, overrides
from ansible_collections.portside.k8s.plugins.module_utils._model.node import kubelet_rules
from ansible_collections.portside.k8s.plugins.plugin_utils.inventory.reading.reader import Reader
from ansible_collections.portside.k8s.plugins.plugin_utils.steps import site
from ansible_collections.portside.k8s.plugins.plugin_utils.steps.context import StepContext
from ansible_collections.portside.k8s.plugins.plugin_utils.support import bundle
from tests.support import inventories
from tests.support.inventories import INI, validated
from tests.support.playbooks import playbook, tasks

LOCAL = {"hosts": "localhost", "connection": "local"}
COREFILE = """.:53 {
    route53 example.org.:Z1 {
        aws_access_key AKIA1 hush/1
    }
    etcd { credentials root hush2 }
    pdsql mysql dns:hush3@tcp(db:3306)/dns
    forward . 192.0.2.53
}
"""
HEADERS = {"X-Site": ["hush-4"]}
VARIABLES = [{"name": "ANYTHING", "value": "hush-5"}, {"name": "GOMAXPROCS", "value": "2"}]
SETTINGS = {
    "ingress_extra_args": {
        "certificatesresolvers.le.acme.eab.hmacencoded": "hush-6",
        "tracing.otlp.http.headers.X-Team": "hush-7",
        "providers.redis.tls.key": "/certs/redis.key",
    },
    "kubelet_config": {"staticPodURL": "https://me:hush8@pods.example.com", "staticPodURLHeader": HEADERS},
    "cluster_config": {"apiServer": {"extraEnvs": VARIABLES}},
    "etcd_args": {"discovery-password": "hush 9"},
    "apiserver_args": {"enable-bootstrap-token-auth": True},
    "containerd_config": {"debug": {"token": "hush-10", "verbose": True}},
    "corefile": COREFILE,
}


def prefixed(settings):
    return {f"portside_{name}": value for name, value in settings.items()}


# What a step gets in a real play, where the plan has been through a registered variable.
DOCUMENTS_LOOKUP = """
from ansible.plugins.lookup import LookupBase
from ansible_collections.portside.k8s.plugins.plugin_utils.inventory.reading.reader import Reader
from ansible_collections.portside.k8s.plugins.plugin_utils.steps.context import StepContext

class LookupModule(LookupBase):
    def run(self, terms, variables):
        return StepContext("cp1", variables, Reader(self._templar, self._loader)).kubeadm_documents()
"""


def options(module, given=None, variables=SETTINGS):
    known = {**prefixed(variables), "groups": {"control_plane": ["cp1"]}}
    known["k8s_plan"] = {**inventories.plan(**SETTINGS), "parts": ["control_plane", "verify"]}
    known |= {"ansible_play_hosts": ["cp1", "w1"], "inventory_hostname": "cp1", "portside_kubernetes_version": "1.36.1"}
    context = StepContext("cp1", known, Reader(Templar(), DataLoader()))
    return site.BY_MODULE[module].complete_options(context, given or {})


def test_validate_masks_secrets_and_shows_what_is_harmless(tmp_path):
    run = validated(tmp_path, INI, "-vvv", **SETTINGS).succeeded()
    assert "hush" not in run.output + json.dumps(run.settings)
    cluster = run.settings["cluster"]
    assert cluster["apiserver_args"] == {"enable-bootstrap-token-auth": ["true"]}
    assert cluster["ingress_extra_args"]["providers.redis.tls.key"] == ["/certs/redis.key"]
    assert cluster["cluster_config"]["apiServer"]["extraEnvs"][1]["value"] == "2"
    assert "    forward . 192.0.2.53\n" in cluster["corefile"]
    assert run.settings["hosts"]["w1"]["containerd_config"] == {"debug": {"token": "********", "verbose": True}}


def test_the_plan_and_the_log_have_no_secret_and_a_role_gets_the_true_documents(tmp_path):
    facts = {host: inventories.host_facts(host, f"192.0.2.{n}", {}) for n, host in enumerate(("cp1", "w1", "w2"), 1)}
    documents, log = tmp_path / "documents.json", tmp_path / "ansible.log"
    save = {"content": "{{ query('documents') | to_json }}", "dest": str(documents)}
    steps = [
        {"ansible.builtin.set_fact": {"ansible_facts": {"k8s_node": "{{ known[inventory_hostname] }}"}}},
        {"portside.k8s.cluster_plan": {"purpose": "site"}, "run_once": True, "register": "k8s_plan"},
        {"ansible.builtin.copy": save, "run_once": True, "delegate_to": "localhost", "no_log": True},
    ]
    (tmp_path / "lookup_plugins").mkdir()
    (tmp_path / "lookup_plugins/documents.py").write_text(DOCUMENTS_LOOKUP)
    (tmp_path / "hosts.ini").write_text(INI)
    (tmp_path / "play.yml").write_text(json.dumps([{"hosts": "all", "gather_facts": False, "tasks": steps}]))
    run = playbook(
        tmp_path / "play.yml",
        *("-i", tmp_path / "hosts.ini", "-vvv"),
        variables={**prefixed(SETTINGS), "known": facts},
        environment={"ANSIBLE_LOG_PATH": str(log)},
    )
    assert "staticPodURLHeader" in log.read_text()
    assert "hush" not in run.output + log.read_text()
    run.succeeded()
    cluster, kubelet = json.loads(documents.read_text())
    assert (cluster["apiServer"]["extraEnvs"], kubelet["staticPodURLHeader"]) == (VARIABLES, HEADERS)


def test_the_modules_get_the_true_values():
    init = options("kubeadm_init")
    assert (init["corefile"], init["etcd_args"]) == (COREFILE, {"discovery-password": ["hush 9"]})
    assert init["config"][0]["apiServer"]["extraEnvs"] == VARIABLES
    (cluster,) = options("cluster_restore", {"stage": "clear"})["config"]
    assert cluster["apiServer"]["extraEnvs"] == VARIABLES
    assert options("restore_check")["init"] == init
    assert options("ingress_traefik")["extra_args"]["tracing.otlp.http.headers.X-Team"] == ["hush-7"]
    assert options("cluster_verify")["kubelet_config"] == SETTINGS["kubelet_config"]
    patch = {"staticPodURLHeader": {"X-Site": ["********"], "X-Old": None}, "maxPods": None}
    wanted = {"staticPodURLHeader": {**HEADERS, "X-Old": None}, "maxPods": None}
    assert options("kubelet_config", {"patch": patch})["config"] == wanted


def test_a_secret_that_only_the_plan_saw_is_not_dropped_in_silence():
    with pytest.raises(PortsideError, match="portside_etcd_args holds a secret"):
        options("kubeadm_init", variables={**SETTINGS, "etcd_args": {}})


def test_a_masked_value_is_not_given_to_a_kubelet():
    with pytest.raises(PortsideError, match="Give the true value"):
        kubelet_rules.check({"KubeletConfiguration": {"staticPodURLHeader": {"X-Site": ["********"]}}})


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ingress_extra_args", ["--a.acme.eab.hmacencoded hush1"]),
        ("ingress_extra_args", ["a.acme.eab.hmacencoded: hush"]),
        ("ingress_extra_args", ["--a.acme.eab.hmacencoded", "hush1"]),
        ("ingress_extra_args", {"hub.token=hush": None}),
        ("ingress_extra_args", "--hub.token=one hush --log.level=DEBUG"),
        ("etcd_args", ["--discovery-password", "hush1"]),
        ("etcd_args", {"discovery-password hush": None}),
        ("kubelet_config", {"staticPodURLHeader": "Authorization hush"}),
        ("cluster_config", {"apiServer": {"extraEnvs": ["ANYTHING=hush"]}}),
        ("corefile", "password hush"),
        ("no_proxy", {"password": "hush"}),
        ("encrypt_secrets", {"password": "hush"}),
        ("download_mirrors", {"https://dl.k8s.io": "https://mirror.example.com", "password": "hush"}),
        ("download_mirrors", {"https://dl.k8s.io": "https://mirror.example.com", "Token": "hush/1"}),
        ("manifests", ["kind: Secret\nstringData:\n  password: !hush\n"]),
        ("manifests", ["kind: Secret\nstringData:\n  password: !hush!1 a\n"]),
        ("manifests", ["kind: Secret\nstringData:\n  password: *hush\n"]),
    ],
)
def test_a_malformed_setting_is_refused_without_its_secret(name, value):
    said = "\n".join(inventories.read(**{name: value}).problems.lines())
    assert f"portside_{name}" in said
    assert "hush" not in said


def test_a_password_beside_a_registry_is_told_where_it_belongs():
    [said] = inventories.read(registry_mirrors={"docker.io": "m.example.com", "password": "hush"}).problems.lines()
    assert "the key password stands beside the mirrors" in said
    assert "hush" not in said


def test_a_program_that_refuses_a_flag_does_not_get_its_secret_printed():
    with pytest.raises(PortsideError, match="enable-bootstrap-token-auth") as caught:
        flag_check.ask(components.APISERVER, {"enable-bootstrap-token-auth": ["hush"]}, "kube-apiserver")
    assert "hush" not in message_of(caught.value)


def test_overrides_and_disagreements_have_no_secret():
    found = overrides.between({"staticPodURLHeader": HEADERS}, {}, "KubeletConfiguration", "it is so")
    found += drift.of_flags(components.ETCD, "cp1", {}, {"api-key": ["hush"], "auth-token": ["true"]}, None, True)
    assert "hush" not in json.dumps(found)
    assert found[-1]["manifest"] == ["true"]


def test_the_support_bundle_loses_secrets_that_a_log_repeats():
    log = "said hush/1, hush-4, hush-5 and hush-7 to 192.0.2.53"
    texts = bundle.contents(inventories.read(**SETTINGS), {"w1": {"msg": "broken", "bundle": {"a.log": log}}})
    assert "hush" not in json.dumps(texts)
    assert texts["nodes/w1/a.log"].endswith("to 192.0.2.53")


def test_a_diff_masks_secrets_and_the_cluster_gets_them(kubeconfig, core, namespace):
    def template(secret):
        container = {
            "name": "app",
            "image": "app:1",
            "args": [f"--hub.token={secret}", "--password", secret, "--v=2"],
            "env": [
                {"name": "ANYTHING", "value": secret},
                {"name": "OTHER", "valueFrom": {"secretKeyRef": {"name": "shop-db", "key": "login"}}},
            ],
        }
        metadata = {"name": "app", "namespace": namespace}
        pod = {"spec": {"containers": [container]}}
        item = {"apiVersion": "v1", "kind": "PodTemplate", "metadata": metadata, "template": pod}
        return "kube_apply", {"kubeconfig": kubeconfig, "definition": item}

    ingress = {"kubeconfig": kubeconfig, "extra_args": SETTINGS["ingress_extra_args"], "wait": False}
    steps = [template("hush 1"), template("hush 2"), template("hush 2")]
    results, run = tasks(LOCAL, [*steps, ("ingress_traefik", ingress, {"check_mode": True})], "-vvv", "--diff")
    assert "hush" not in run.output + json.dumps(results)
    assert [each["changed"] for each in results] == [True, True, False, True]
    for shown in ("******** (changed)", "--v=2", "name: shop-db", "key: login", "eab.hmacencoded=********"):
        assert shown in run.output
    assert core.read_namespaced_pod_template("app", namespace).template.spec.containers[0].env[0].value == "hush 2"
