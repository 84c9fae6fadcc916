"""proxy_namespaces and Traefik's proxy, against a real API server."""

import base64
import json
import re

import kubernetes
import pytest

from ansible_collections.portside.k8s.plugins.module_utils._addons.traefik import operation as traefik
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._ops.proxy import proxy_namespaces

PROXY = {"https_proxy": "http://proxy.example.com:3128", "proxy_username": "svc", "proxy_password": "p@ss-one"}
ROTATED = {"proxy_password": "p@ss-two"}
LONG_AGO, LATER = "2020-01-01T00:00:00Z", "2100-01-01T00:00:00Z"


@pytest.fixture
def give(operate, namespace):
    usual = {"namespaces": [namespace], "no_proxy": ".corp.example.com,192.168.0.0/23", **PROXY}
    yield lambda **options: operate("proxy_namespaces", proxy_namespaces.plan, **{**usual, **options})
    operate("proxy_namespaces", proxy_namespaces.plan, namespaces=[])


def variables(core, name, namespace):
    return {
        key: base64.b64decode(value).decode()
        for key, value in (core.read_namespaced_secret(name, namespace).data or {}).items()
    }


def test_a_namespace_gets_the_proxy_and_a_whole_bundle_and_the_output_no_password(give, core, namespace, ca):
    new = f"{namespace}-new"
    runs = [give(namespaces=new, ca_certificates=ca.read_text(), check=check) for check in (True, False, False)]
    made = [f"Namespace {new} created", f"Secret {new}/portside-proxy created", f"ConfigMap {new}/portside-ca created"]
    assert [each["changes"] for each in runs] == [made, made, []]
    assert "ss-one" not in json.dumps(runs)
    found = variables(core, "portside-proxy", new)
    assert found["HTTPS_PROXY"] == found["https_proxy"] == "http://svc:p%40ss-one@proxy.example.com:3128"
    assert found["NO_PROXY"] == ".corp.example.com,192.168.0.0/23,.svc,10.112.0.1,127.0.0.1,localhost"
    hosts = "*.corp.example.com|192.168.0.*|192.168.1.*|*.svc|10.112.0.1|127.0.0.1|localhost|*.localhost"
    assert (
        found["JAVA_TOOL_OPTIONS"]
        == f"-Dhttps.proxyHost=proxy.example.com -Dhttps.proxyPort=3128 -Dhttp.nonProxyHosts={hosts}"
    )
    bundle = core.read_namespaced_config_map("portside-ca", new).data["ca.crt"]
    assert ca.read_text() in bundle
    assert bundle.count("BEGIN CERTIFICATE") > 50


def run_pod(core, namespace, name, started, container=None, spec=None, **metadata):
    containers = [{"name": "main", "image": "busybox", **(container or {})}]
    core.create_namespaced_pod(
        namespace, {"metadata": {"name": name, **metadata}, "spec": {"containers": containers, **(spec or {})}}
    )
    status = {"name": "main", "image": "busybox", "imageID": "", "ready": True, "restartCount": 0}
    core.patch_namespaced_pod_status(
        name, namespace, {"status": {"containerStatuses": [{**status, "state": {"running": {"startedAt": started}}}]}}
    )


def test_a_rotation_names_the_workloads_with_the_old_proxy_until_they_restart(give, core, namespace, ca):
    from_secret = {"envFrom": [{"secretRef": {"name": "portside-proxy"}}]}
    owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web-5d4f", "uid": "1", "controller": True}
    run_pod(
        core,
        namespace,
        "web-5d4f-x",
        LONG_AGO,
        from_secret,
        ownerReferences=[owner],
        labels={"pod-template-hash": "5d4f"},
    )
    run_pod(
        core, namespace, "trusting", LONG_AGO, spec={"volumes": [{"name": "ca", "configMap": {"name": "portside-ca"}}]}
    )
    run_pod(core, namespace, "restarted", LATER, from_secret)
    run_pod(core, namespace, "unrelated", LONG_AGO)
    assert "warned" not in give()

    def named(result):
        return [each.partition(": ")[2].partition(". ")[0] for each in result.get("warned", [])]

    runs = [give(**ROTATED, check=check) for check in (True, False, False)]
    assert [(each["changed"], *named(each)) for each in runs] == [(True, "deployment/web")] * 2 + [
        (False, "deployment/web")
    ]
    assert "p%40ss-two" in variables(core, "portside-proxy", namespace)["HTTPS_PROXY"]
    core.delete_namespaced_pod("web-5d4f-x", namespace)
    assert named(give(**ROTATED)) == []
    assert named(give(**ROTATED, ca_certificates=ca.read_text())) == ["pod/trusting"]
    assert named(give(namespaces=[])) == ["pod/restarted pod/trusting"]
    assert core.list_namespaced_secret(namespace).items == core.list_namespaced_config_map(namespace).items == []


def test_without_a_proxy_the_secret_is_empty_and_another_of_its_name_is_left_alone(give, core, namespace):
    give()
    assert [give(use_proxy=False)["changed"] for _ in range(2)] == [True, False]
    assert variables(core, "portside-proxy", namespace) == {}
    give(namespaces=[])
    core.create_namespaced_secret(namespace, {"metadata": {"name": "portside-proxy"}, "stringData": {"a": "theirs"}})
    with pytest.raises(PortsideError, match="is somebody else's"):
        give()
    assert not give(namespaces=[])["changed"]


def test_traefik_gets_the_proxy_from_a_secret_and_new_pods_with_a_new_password(operate, core, client):
    def install(**options):
        result = operate("ingress_traefik", traefik.plan, wait=False, **{**PROXY, "proxied": True, **options})
        daemon_set = kubernetes.client.AppsV1Api(client).read_namespaced_daemon_set("traefik", "portside-ingress")
        assert not re.search("ss-(one|two)", f"{result} {daemon_set}")
        return result["changed"], daemon_set.metadata.generation

    try:
        assert [install(), install(), install(**ROTATED), install(**ROTATED)] == [
            (True, 1),
            (False, 1),
            (True, 2),
            (False, 2),
        ]
        assert variables(core, "traefik-proxy", "portside-ingress")["NO_PROXY"].endswith(",0.0.0.0/0,::/0")
        install(proxied=False)
        assert core.list_namespaced_secret("portside-ingress").items == []
    finally:
        operate("ingress_traefik", traefik.plan, state="absent", wait=False)
