"""Traefik through both modes on a running cluster. Every request comes from the controller."""

import json
import re
import threading

import pytest

from tests.lab import layout, pki, upstream
from tests.support import cluster
from tests.support.cluster import NODES, api, apiserver_flag, command, curl, everywhere, kubectl, modules, on, publish
from tests.support.playbooks import eventually
from tests.support.ports import assert_answers, assert_cannot_get, create, is_silent

HOSTS = ("cp1", "w1")
ODD = """a: b # 'c' "d" $(HOSTNAME) $$ {{ x }}"""
DEFINITIONS = layout.PROJECT.parent / "shared/samples/gateway-api-v1.5.1-standard.yml"


def site(*arguments, **settings):
    return cluster.site(*arguments, ingress="traefik", **settings)


def pods():
    listed = api().list_namespaced_pod("portside-ingress", label_selector="app.kubernetes.io/name=traefik").items
    return {pod.metadata.name: pod for pod in listed if not pod.metadata.deletion_timestamp}


def certificate(folder, name):
    pki.issue(folder / f"{name}.crt", ["shop.example.com"])
    return {"cert": (folder / f"{name}.crt").read_text(), "key": (folder / f"{name}.key").read_text()}


def assert_served(pair, host, port, *name):
    def check():
        shown = command("openssl", "s_client", "-connect", f"{NODES[host]}:{port}", *name)
        assert pair["cert"].strip() in shown

    eventually(check)


def assert_unprivileged(host):
    status = on(host, "cat /proc/$(pgrep -nx traefik)/status")
    assert re.search(r"Uid:\s+65532", status)
    assert re.search(r"CapBnd:\s+0+\n", status)


def assert_client_is_seen(port):
    for host in HOSTS:
        assert eventually(lambda host=host: curl(f"http://{NODES[host]}:{port}/cgi-bin/who")) == "10.99.0.2\n"


def assert_status_has(*hosts):
    def check():
        shown = kubectl("get", "ingress/hello", "-o", "jsonpath={.status.loadBalancer.ingress[*].ip}")
        assert shown.split() == [NODES[host] for host in hosts]

    eventually(check)


def test_on_host_ports_the_backend_sees_the_client_and_no_service_gets_the_ports():
    site().succeeded()
    assert_client_is_seen(80)
    assert_cannot_get(80, 443)
    assert_status_has(*HOSTS)


def test_the_backend_sees_the_client_after_a_live_switch_to_node_ports():
    before = set(pods())
    assert site("--check", ingress_mode="node_port").succeeded().changed["cp1"]
    assert set(pods()) == before
    site(ingress_mode="node_port", node_port_range="").succeeded()
    assert apiserver_flag("service-node-port-range") == everywhere("80-32767")
    assert not [port for pod in pods().values() for port in pod.spec.containers[0].ports if port.host_port]
    assert_client_is_seen(80)
    assert_answers(443, *HOSTS, scheme="https")
    assert_unprivileged("w1")


def test_it_moves_to_the_node_ports_30030_and_30040():
    ports = {"ingress_http_port": 30030, "ingress_https_port": 30040}
    site(ingress_mode="node_port", node_port_range="", **ports).succeeded()
    assert_answers(30030, *HOSTS)
    assert_answers(30040, *HOSTS, scheme="https")
    assert is_silent("w1", 80)


@pytest.fixture(scope="module")
def custom(tmp_path_factory):
    """Runs site.yml with other ports, a node selector, extra arguments and a certificate."""
    folder = tmp_path_factory.mktemp("custom")
    pair = certificate(folder, "inline")
    (folder / "odd.yml").write_text(
        f"portside_ingress_extra_args: {{accesslog.fields.names.odd: !unsafe {json.dumps(ODD)}, log: {{level: INFO}}}}"
    )
    (folder / "labels.yml").write_text("workers: {vars: {portside_node_labels: {edge: 'yes'}}}")
    settings = {
        "node_port_range": "30000-32767",
        "ingress_http_port": 8181,
        "ingress_https_port": 442,
        "ingress_node_selector": {"edge": "yes"},
        "ingress_default_certificate": pair,
    }

    def run(*arguments, **more):
        return site("-e", f"@{folder}/odd.yml", "-i", folder / "labels.yml", *arguments, **{**settings, **more})

    run.pair = pair
    return run


def test_it_answers_on_the_host_ports_8181_and_442_with_a_selector_and_a_certificate(custom):
    run = custom("-vvv", "--diff").succeeded()
    assert custom.pair["key"].splitlines()[1] not in run.output
    assert_answers(8181, "w1")
    assert_answers(442, "w1", scheme="https")
    assert_served(custom.pair, "w1", 442)
    assert is_silent("cp1", 8181)
    assert is_silent("w1", 30030)
    assert_unprivileged("w1")
    assert_status_has("w1")


def test_extra_arguments_arrive_as_given():
    words = on("w1", "cat /proc/$(pgrep -nx traefik)/cmdline").split("\0")
    assert {f"--accesslog.fields.names.odd={ODD}", "--log.level=INFO"} <= set(words)


def test_the_redirect_names_the_public_port(custom):
    custom(ingress_redirect_https=True).succeeded()
    asking = ("curl", "-s", "-o", "/dev/null", "-w", "%{redirect_url}", "-H", "Host: shop.example.com:8181")
    assert command(*asking, f"http://{NODES['w1']}:8181/a?b=c") == "https://shop.example.com:442/a?b=c"
    assert set(custom(ingress_redirect_https=True).succeeded().changed.values()) == {0}


@pytest.mark.parametrize(
    ("options", "phrases"),
    [
        ({"extra_args": {"log.levle": "INFO"}}, ["left alone", "Last log lines", "field not found, node: levle"]),
        ({"version": "9.9.9"}, ["left alone", "there is no image", "Event of Pod traefik-trial"]),
        ({"node_selector": {"edge": "no"}}, ["edge=no matches no node"]),
    ],
    ids=["argument", "image", "selector"],
)
def test_what_cannot_start_never_replaces_the_running_controller(options, phrases):
    before = set(pods())
    (result,) = modules("cp1", ("ingress_traefik", {"version": layout.TRAEFIK, **options}))
    assert [phrase for phrase in phrases if phrase not in result["msg"]] == [], result["msg"]
    assert set(pods()) == before
    assert_answers(442, "w1", scheme="https")


def test_a_rollout_that_fails_is_rolled_back():
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["CREATE"]}
    check = {"expression": "!object.metadata.?labels.banned.hasValue()", "message": "that label is banned"}
    specs = {
        "ValidatingAdmissionPolicy": {"matchConstraints": {"resourceRules": [rule]}, "validations": [check]},
        "ValidatingAdmissionPolicyBinding": {"policyName": "ban", "validationActions": ["Deny"]},
    }
    head = {"apiVersion": "admissionregistration.k8s.io/v1", "metadata": {"name": "ban"}}
    for kind, spec in specs.items():
        create({**head, "kind": kind, "spec": spec})
    options = {"version": layout.TRAEFIK, "labels": {"banned": "yes"}, "wait_timeout": 40}
    (result,) = modules("cp1", ("ingress_traefik", options))
    kubectl("delete", "validatingadmissionpolicybinding/ban", "validatingadmissionpolicy/ban")
    assert "rolled back" in result["msg"]
    assert "that label is banned" in result["msg"]
    assert_answers(442, "w1", scheme="https")
    assert is_silent("cp1", 80)


def test_a_crashing_workloads_failure_has_its_events_and_its_log():
    container = {"name": "x", "image": "busybox:latest", "command": ["sh", "-c", "echo disk on fire; exit 1"]}
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "crash"}, "spec": {"containers": [container]}}
    (result,) = modules("cp1", ("kube_apply", {"definition": pod, "wait_timeout": 20}))
    kubectl("delete", "pod", "crash")
    assert "Event of Pod crash: BackOff" in result["msg"]
    assert "disk on fire" in result["msg"]


def test_a_new_image_rolls_out_node_by_node():
    site().succeeded()
    digest = next((upstream.SITES / "registry-1.docker.io/v2/library/traefik/manifests").glob("sha256:*")).name
    available, done = [], threading.Event()

    def watch():
        while not done.wait(0.2):
            available.append(
                sum(any(each.ready for each in p.status.container_statuses or []) for p in pods().values())
            )

    watcher = threading.Thread(target=watch)
    watcher.start()
    run = site(images={"traefik": f"traefik@{digest}"})
    done.set()
    watcher.join()
    run.succeeded()
    assert min(available) == 1
    assert [(pod.status.phase, digest in pod.spec.containers[0].image) for pod in pods().values()] == [
        ("Running", True)
    ] * 2
    assert_answers(80, *HOSTS)


@pytest.mark.skipif(not DEFINITIONS.exists(), reason="Gateway API's definitions are not part of this project")
def test_an_http_route_answers_on_80_and_a_secret_is_the_default_certificate(tmp_path):
    def secret(pair):
        metadata, data = {"name": "shop", "namespace": "default"}, {"tls.crt": pair["cert"], "tls.key": pair["key"]}
        return {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data}

    release = "https://github.com/kubernetes-sigs/gateway-api/releases/download/v1.5.1"
    publish(f"{release}/standard-install.yaml", DEFINITIONS.read_text())
    first, renewed = certificate(tmp_path, "first"), certificate(tmp_path, "renewed")
    manifests = [secret(first), str(layout.PROJECT / "docs/examples/ports/http-route.yml")]
    settings = {"ingress_gateway_api": True, "ingress_default_certificate": "default/shop", "manifests": manifests}
    kubectl("delete", "ingress", "hello")
    site(**settings).succeeded()
    for host in HOSTS:
        for url in (f"http://{NODES[host]}/", f"https://{NODES[host]}/"):
            asking = ("curl", "-fsSk", "-H", "Host: shop.example.com", url)
            assert eventually(lambda asking=asking: command(*asking)).startswith("Hello from")
        assert_served(first, host, 443)
        assert_unprivileged(host)
    assert set(site(**settings).succeeded().changed.values()) == {0}

    kubectl("apply", "-f", "-", stdin=json.dumps(secret(renewed)))
    assert_served(renewed, "w1", 443, "-servername", "shop.example.com")

    site().succeeded()
    assert kubectl("get", "gateways,gatewayclasses,referencegrants", "-A", "-o", "name") == ""
    assert kubectl("get", "secrets", "-n", "portside-ingress", "-o", "name") == ""
    assert kubectl("get", "httproutes", "-o", "name") == "httproute.gateway.networking.k8s.io/shop\n"
