"""A cluster that was built from a bundle, with the proxy stopped."""

import json

from tests.lab import layout
from tests.support.cluster import NODES, assert_ingress_answers, curl, diagnose, kubectl, on, proxy_log, site
from tests.support.offline import images_on
from tests.support.playbooks import eventually

CURL, TRAEFIK = "docker.io/library/curl:latest", f"docker.io/library/traefik:v{layout.TRAEFIK}"


def test_the_app_and_the_chart_answer_and_no_node_has_asked_the_proxy():
    assert_ingress_answers(*NODES)
    assert eventually(lambda: curl(f"http://{NODES['w1']}:5432/")) == "from 1.0.0\n"
    assert {row.client for row in proxy_log()}.isdisjoint(NODES.values())
    assert "Pulling" not in kubectl("get", "events", "--all-namespaces", "-ojsonpath={..reason}").split()


def test_a_worker_has_no_image_of_the_control_plane_and_no_node_keeps_what_was_sent():
    assert set(images_on("cp1")) - set(images_on("w1")) == {
        *(f"registry.k8s.io/kube-{name}:v1.33.4" for name in ("apiserver", "controller-manager", "scheduler")),
        *(name for name in images_on("cp1") if name.startswith("registry.k8s.io/etcd:")),
    }
    for host in NODES:
        assert all(images_on(host).values())
        assert on(host, "find /home /tmp /var/lib/portside -type f -size +1M") == ""


def test_diagnose_asks_only_for_the_packages():
    assert {(row[1], row[4].split("/")[2]) for row in diagnose().rows} == {("ok", "internal.example.com")}


def test_an_image_that_is_gone_comes_back_to_that_node_alone_without_the_layers_that_it_has():
    on("w1", f"ctr --namespace=k8s.io images delete {TRAEFIK}")
    assert site("--check").succeeded().changed == {"cp1": 0, "w1": 1, "w2": 0}
    assert TRAEFIK not in images_on("w1")
    run = site("-vvv").succeeded()
    assert run.changed == {"cp1": 0, "w1": 1, "w2": 0}
    assert images_on("w1")[TRAEFIK]
    sent = [line for line in run.output.splitlines() if " PUT " in line and "AnsiballZ" not in line]
    assert [line.split()[0] for line in sent] == [f"<{NODES['w1']}>"]


def test_the_kubelet_deletes_an_unused_image_only_once_the_inventory_has_dropped_it():
    of_lab = json.loads(layout.INVENTORY.read_text())["all"]["vars"]["portside_kubelet_config"]
    eager = {**of_lab, "imageGCHighThresholdPercent": 1, "imageGCLowThresholdPercent": 0, "imageMinimumGCAge": "1s"}
    site(kubelet_config=eager).succeeded()

    def has_tried():
        assert "Disk usage on image filesystem is over the high threshold" in on("w1", "journalctl --unit=kubelet")

    def is_gone():
        assert CURL not in images_on("w1")

    eventually(has_tried, 330)
    assert images_on("w1")[CURL]
    assert (
        f"leave {CURL} to the kubelet's garbage collection"
        in site(kubelet_config=eager, offline_images=[]).succeeded().text
    )
    on("w1", "systemctl restart kubelet")
    eventually(is_gone, 330)
    site().succeeded()
    assert images_on("w1")[CURL]
