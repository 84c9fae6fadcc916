import json

from tests.support.application import VIP
from tests.support.cluster import assert_ingress_answers, curl, kubectl, proxy_log, publish, site
from tests.support.playbooks import eventually

URL = "https://apps.example.com/prices.txt"
OTHER_ACCOUNT = {"proxy_username": "CORP\\svc", "proxy_password": "a@b"}
# As docs/proxy.md has it.
WITH_PROXY = {
    "envFrom": [{"secretRef": {"name": "portside-proxy"}}],
    "volumeMounts": [{"name": "ca", "mountPath": "/etc/ssl/certs/ca-certificates.crt", "subPath": "ca.crt"}],
}
VOLUMES = [{"name": "ca", "configMap": {"name": "portside-ca"}}]


def fetched_by_a_pod(*urls):
    container = {"name": "curl", "image": "curl:latest", "args": ["-fsS", "--max-time", "20", *urls], **WITH_PROXY}
    spec = {"restartPolicy": "Never", "containers": [container], "volumes": VOLUMES}
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"generateName": "curl-"}, "spec": spec}
    name = kubectl("create", "-nshop", "-oname", "-f-", stdin=json.dumps(pod)).strip()
    kubectl("wait", "-nshop", "--for=jsonpath={.status.containerStatuses[0].state.terminated}", "--timeout=90s", name)
    return kubectl("logs", "-nshop", name)


def with_the_address_of_the_proxy(*arguments, **settings):
    """Only the lab's hosts know the proxy's name, and a company's DNS would tell the pods."""
    return site(
        *arguments, http_proxy="http://10.99.0.1:3128", https_proxy="http://10.99.0.1:3130", **settings
    ).succeeded()


def test_a_pod_fetches_through_the_intercepting_proxy_and_reaches_a_service_directly():
    publish(URL, "cheap\n")
    with_the_address_of_the_proxy()
    assert fetched_by_a_pod(URL, "http://shop.shop.svc/") == "cheap\nfirst-greeting\n"
    assert [(each.user, each.port) for each in proxy_log() if each.url == URL] == [("svc", "3130")]
    assert [each.url for each in proxy_log() if ".svc" in each.url] == []


def test_a_rotation_reaches_new_pods_and_names_the_old_ones():
    container = {"name": "main", "image": "busybox:latest", "command": ["sleep", "3600"], **WITH_PROXY}
    pod = {
        "metadata": {"labels": {"app": "worker"}},
        "spec": {"containers": [container], "volumes": VOLUMES, "terminationGracePeriodSeconds": 0},
    }
    spec = {"selector": {"matchLabels": {"app": "worker"}}, "template": pod}
    kubectl(
        "create",
        "-nshop",
        "-f-",
        stdin=json.dumps({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "worker"}, "spec": spec}),
    )
    kubectl("rollout", "status", "-nshop", "deployment/worker")
    for arguments in (("--check", "--diff"), ("--diff",), ()):
        run = with_the_address_of_the_proxy(*arguments, **OTHER_ACCOUNT)
        assert "still run with the old proxy or CAs: deployment/worker." in run.text
        changes = ("Secret shop/portside-proxy updated", "DaemonSet portside-ingress/traefik updated")
        assert [each in run.text for each in changes] == [bool(arguments)] * 2
        assert "a%40b" not in run.output
    assert fetched_by_a_pod(URL) == "cheap\n"
    assert [each.user for each in proxy_log() if each.url == URL][-1].startswith("CORP")
    kubectl("rollout", "restart", "-nshop", "deployment/worker")
    kubectl("rollout", "status", "-nshop", "deployment/worker")
    assert "still run with" not in with_the_address_of_the_proxy(**OTHER_ACCOUNT).text


def test_traefik_asks_its_acme_server_through_the_proxy_and_its_backends_directly():
    directory = "https://acme.example.com/directory"
    publish(directory, {name: f"https://acme.example.com/{name}" for name in ("newNonce", "newAccount", "newOrder")})
    flags = {
        "certificatesresolvers.lab.acme": {"caserver": directory, "tlschallenge": True, "storage": "/data/acme.json"},
        "entrypoints.websecure.http.tls": {"certresolver": "lab", "domains[0].main": "shop.example.com"},
    }
    assert "each pod asks for its own certificates" in with_the_address_of_the_proxy(ingress_extra_args=flags).text

    def has_read_the_directory():
        assert "https://acme.example.com/newNonce" in [each.url for each in proxy_log()]

    eventually(has_read_the_directory)
    assert_ingress_answers("cp1", "w1", "w2")
    assert curl(f"http://{VIP}/").startswith("Hello")
    assert [each.url for each in proxy_log() if "10.244." in each.url] == []
    assert "w0rd" not in kubectl(
        "get", "daemonsets,pods,configmaps,controllerrevisions", "-nportside-ingress", "-oyaml"
    )
    site().succeeded()
