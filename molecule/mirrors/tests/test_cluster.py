"""The cluster that was built from mirrors alone."""

import base64
import json

from tests.support.cluster import (
    api,
    assert_ingress_answers,
    diagnose,
    holders_of,
    kubectl,
    on,
    pid,
    proxy_log,
    pull,
    run,
    site,
)
from tests.support.playbooks import eventually

HOSTS = ("cp1", "w1")
SECRETS = ("m1rror/p@ss", "m1rror%2Fp%40ss", base64.b64encode(b"puller:m1rror/p@ss").decode())
MIRROR = "internal.example.com"


def test_the_ingress_answers_and_the_proxy_saw_nothing():
    assert_ingress_answers(*HOSTS)
    assert proxy_log() == []


def test_the_named_images_run_with_their_default_tags():
    running = {each.image for pod in api().list_pod_for_all_namespaces().items for each in pod.spec.containers}
    assert {image.partition(":")[0] for image in running if image.startswith(MIRROR)} == {
        f"{MIRROR}/registry-1.docker.io/library/traefik",
        f"{MIRROR}/registry.k8s.io/coredns/coredns",
        f"{MIRROR}/registry.k8s.io/etcd",
    }
    assert f"{MIRROR}/registry.k8s.io/pause:3.10.1" in on("w1", "ctr --namespace=k8s.io containers list")


def test_diagnose_names_the_policies_image_on_a_node_whose_pod_cannot_pull_it():
    image = "registry.k8s.io/networking/kube-network-policies:v1.1.1"
    pod = ("kube-network-policies-abcde", "--namespace=kube-system")
    kubectl("run", *pod, f"--image={image}", f"--overrides={json.dumps({'spec': {'nodeName': 'w1'}})}")

    def has_failed():
        assert "Pull" in kubectl("get", "pod", *pod, "-ojsonpath={..waiting.reason}")

    try:
        eventually(has_failed)
        rows = diagnose().rows
    finally:
        kubectl("delete", "pod", *pod)
    assert [row[:2] for row in rows if "/kube-network-policies/" in row[4] and MIRROR in row[4]] == [("w1", "404")]


def test_an_image_of_kubeadms_cannot_change_afterwards():
    site(images={"coredns": "other.example.com/coredns"}).failed_with("portside_images", "dns.imageRepository")


def test_a_changed_mirror_needs_no_restart_and_its_password_is_printed_nowhere():
    before = pid("w1", "containerd")
    good = {"url": f"https://{MIRROR}/v2/registry-1.docker.io", "username": "puller", "password": SECRETS[0]}
    changed = site("--diff", "-vvv", registry_mirrors={"docker.io": [f"https://{MIRROR}:444", good]}).succeeded()
    assert f"https://{MIRROR}:444/v2/" in changed.text.partition("[WARNING]")[2]
    assert pid("w1", "containerd") == before
    assert on("w1", "ls /etc/containerd/certs.d") == "docker.io\n"
    pull("second-mirror")

    places = [changed.output, kubectl("get", "all,configmaps,events", "--all-namespaces", "-o", "json")]
    places += [on(host, "journalctl --all --output=verbose") for host in HOSTS]
    assert not [secret for secret in SECRETS for text in places if secret in text]
    private = ("/etc/containerd/certs.d/docker.io/hosts.toml", "/var/lib/portside/proxy.json")
    assert holders_of("w1", *SECRETS) == dict.fromkeys(private, "600")


def test_reset_removes_the_mirrors_and_the_ca():
    run("playbooks/reset.yml", confirm=True).succeeded()
    for host in HOSTS:
        assert holders_of(host, *SECRETS) == {}
        assert on(host, "find /etc /usr/local -iname '*portside*' -o -name certs.d") == ""
        assert on(host, f"curl -sS https://{MIRROR}/ 2>&1 || true").startswith("curl: (60)")
