"""Inventories, through the real ansible-playbook. No host is contacted."""

import json
import re
from functools import partial

import pytest
import yaml

from tests.lab.layout import PROJECT
from tests.support.inventories import INI, validated
from tests.support.playbooks import playbook


@pytest.fixture
def validate(tmp_path):
    return partial(validated, tmp_path)


def test_the_readme_inventory_is_valid(validate):
    text = (PROJECT / "README.md").read_text().split("```ini\n")[1].split("```")[0]
    assert len(text.splitlines()) <= 10
    settings = validate(text, "-e", "vault_proxy_password=x").succeeded().settings
    assert settings["cluster"]["cni"] == "flannel"
    assert settings["hosts"]["w1"]["https_proxy"] == "http://proxy.example.com:3128"


def test_ini_values_are_normalised(validate):
    lines = [
        "portside_no_proxy=[B.example.com,*.c.example.com]",
        "portside_apiserver_args={'--profiling': False, 'service-node-port-range': '29000 - 32767'}",
        "portside_apiserver_args_exclusive=false",
        "portside_control_plane_endpoint=API.example.com",
        "portside_ingress_http_port=8080",
        "portside_https_proxy=proxy.example.com:3128/",
    ]
    run = validate(INI + "\n".join(lines)).succeeded()
    cluster, host = run.settings["cluster"], run.settings["hosts"]["w1"]
    assert cluster["kubernetes_version"] == "1.34.3"
    assert cluster["apiserver_args"] == {"profiling": ["false"], "service-node-port-range": ["29000-32767"]}
    assert (cluster["node_port_range"], cluster["apiserver_args_exclusive"]) == ("29000-32767", False)
    assert (cluster["control_plane_endpoint"], cluster["ingress_http_port"]) == ("api.example.com:6443", 8080)
    assert host["https_proxy"] == "http://proxy.example.com:3128"
    assert host["no_proxy"] == [
        *("b.example.com", ".c.example.com", "localhost", "127.0.0.1", "10.244.0.0/16", "10.96.0.0/12"),
        *(".svc", ".cluster.local", "api.example.com"),
    ]
    assert "portside_https_proxy is set and portside_http_proxy is not" in run.text


def test_all_problems_are_reported_at_once_and_each_once(validate):
    run = validate(
        INI,
        https_prxy="x",
        no_proxy=["192.168.*"],
        kubernetes_version=1.30,
        node_port_range=[80, "443-"],
        ingress_extra_args={"http-port": 8181},
        cni="flanel",
        http_proxy="http://svc:a#b@c@proxy.example.com:3128",
    ).failed_with(
        "cp1, w1, w2: portside_https_prxy: this release has no such setting. Did you mean portside_https_proxy?",
        "Write 192.168.0.0/16.",
        "portside_kubernetes_version: 1.3 was read as a number",
        '"443-" is not a range',
        "portside_ingress_extra_args: http-port: set portside_ingress_http_port",
        "Did you mean flannel?",
        "portside_http_proxy: the credentials hold a raw",
    )
    assert "a#b" not in run.output


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "The group control_plane is missing or empty"),
        (INI.replace("control_plane", "masters"), "The inventory's groups: masters, workers"),
        (INI.replace("[workers]", "[worker]"), "Did you mean workers?"),
        (INI.replace("w1", "cp1"), "cp1: it is in both"),
        (INI.replace("cp1", "cp1\ncp2"), "2 hosts, which need one address"),
        (INI.replace("w2", "w2 portside_pod_cidr=10.1.0.0/16"), "portside_pod_cidr differs between cp1 and w2"),
        (INI.replace("v1.34.3", ""), "portside_kubernetes_version: it is required"),
        (INI + "portside_manifests=missing.yml", "there is no file missing.yml"),
        (
            INI + "portside_pod_cidr=10.2.0.0/16\nportside_cluster_config={'networking': {'podSubnet': '10.1.0.0/16'}}",
            "Set only portside_pod_cidr",
        ),
    ],
    ids=["empty", "masters", "worker", "both", "several", "differs", "version", "file", "contradiction"],
)
def test_an_inventory_that_cannot_work_is_refused(validate, text, message):
    validate(text).failed_with(message)


def test_hosts_outside_the_limit_are_checked_too(validate):
    validate(INI.replace("w2", "w2 portside_node_name=W_2"), "--limit", "w1").failed_with("w2: portside_node_name")


@pytest.mark.parametrize(("value", "ok"), [("!unsafe 'hunter{#2'", True), ("'hunter{#2'", False)])
def test_secrets_are_not_printed_even_where_ansible_cannot_template_them(validate, value, ok):
    variables = {
        "portside_kubernetes_version": "1.34.3",
        "portside_http_proxy": "http://other:hunter3@proxy.example.com:3128",
        "portside_https_proxy": "http://proxy.example.com:3128",
        "portside_proxy_username": "svc",
        "portside_proxy_password": "VALUE",
        "portside_kubeconfig_proxy_url": "socks5://me:hunter6@proxy.example.com:1080",
        "portside_download_mirrors": {"https://dl.k8s.io": "https://me:hunter7@mirror.example.com"},
        "portside_registry_mirrors": {"docker.io": [{"url": "m.example.com", "username": "me", "password": "hunter8"}]},
        "portside_containerd_config": {"registry": {"password": "hunter4"}},
        "portside_manifests": [
            {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "data": {"k": "hunter5"}}
        ],
    }
    text = yaml.safe_dump({"control_plane": {"hosts": {"cp1": None}, "vars": variables}}).replace("VALUE", value)
    run = validate(text, "-vvv", name="hosts.yml")
    assert run.ok == ok
    assert ("Secret s" if ok else "!unsafe") in run.text
    assert "hunter" not in run.output + json.dumps(run.settings)


def test_an_ambiguous_url_is_refused_without_being_printed(validate):
    run = validate(INI, "-vvv", https_proxy="http://svc:hun#ter@c@proxy.example.com:3128")
    run.failed_with("portside_https_proxy", "ambiguous", "proxy_password")
    assert not re.search("hun#|ter@", run.output)


def test_a_no_proxy_that_fits_only_without_the_clusters_entries_is_refused(validate):
    entries = [f"host{number:08}.example.com" for number in range(5242)]
    assert 2**17 - 100 < len("NO_PROXY=" + ",".join(entries)) < 2**17
    validate(INI, no_proxy=entries).failed_with("portside_no_proxy", "Linux would refuse", "No host was changed")


def test_proxy_and_mirror_settings_that_contradict_others_are_refused_together(validate):
    validate(
        INI,
        https_proxy="http://svc:x@proxy.example.com:3128",
        proxy_components="kube-apiserver",
        registry_mirrors={"docker.io": "m.example.com"},
        containerd_config={"plugins": {"cri": {"registry": {"config_path": "/elsewhere"}}}},
        images={"etcd": "m.example.com/etcd:3"},
        cluster_config={"etcd": {"local": {"imageTag": "4"}}},
    ).failed_with(
        "portside_proxy_expose_credentials: true",
        "portside_registry_mirrors would be ignored",
        "portside_cluster_config has another etcd.local.imageTag",
    )


def test_a_mirror_an_image_or_a_component_that_has_no_effect_is_a_warning(validate):
    settings = {"ingress": "none", "images": {"traefik": "m.example.com/traefik"}, "proxy_components": ["scheduler"]}
    text = validate(INI, download_mirrors={"https://dl.k8s.com": "https://m.example.com"}, **settings).succeeded().text
    for warning in ("starts with https://dl.k8s.com", "traefik is not used", "has no proxy to give them"):
        assert warning in text


def test_site_is_found_from_any_folder_and_checks_first(tmp_path):
    (tmp_path / "hosts.ini").write_text(INI + "portside_pod_cidr=10.96.0.0/16")
    run = playbook(
        PROJECT / "site.yml", "-i", "hosts.ini", cwd=tmp_path, environment={"ANSIBLE_COLLECTIONS_PATH": "/none"}
    )
    run.failed_with("portside_pod_cidr 10.96.0.0/16 overlaps portside_service_cidr")
    assert "Read the hosts" not in run.output


@pytest.mark.parametrize("path", sorted((PROJECT / "docs/examples/settings").iterdir()), ids=lambda path: path.name)
def test_the_manuals_worked_examples_are_valid(validate, tmp_path, path):
    assert any(path.read_text().removeprefix("---\n") in page.read_text() for page in PROJECT.glob("docs/*.md"))
    (tmp_path / "files").mkdir()
    for name in ("login-ca.crt", "authz-ca.crt"):
        (tmp_path / "files" / name).write_text("private text")
    run = validate(INI, "-e", f"@{path}").succeeded()
    assert {entry["content"] for entry in run.settings["cluster"]["control_plane_files"]} == {"********"}
    assert "private text" not in run.output


def test_an_overwritten_value_is_an_error_or_a_warning(validate):
    wanted, said = {"rotateCertificates": False}, "rotateCertificates: false does not take effect, and true does"
    validate(INI, kubelet_config=wanted).failed_with(said, "portside_on_override: warn")
    assert said in validate(INI, kubelet_config=wanted, on_override="warn").succeeded().text
