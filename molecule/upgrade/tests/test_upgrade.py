"""From 1.33.4 to 1.34.3, on three control planes and two workers."""

import json

from tests.support import application
from tests.support.cluster import (
    ARTIFACTS,
    assert_ingress_answers,
    fingerprints,
    kubectl,
    on,
    pod_proxy_variables,
    proxy_log,
    run,
    site,
)
from tests.support.life import flag_on, kill_module, polling, polling_the_api, processes, report

PLANES = ["cp1", "cp2", "cp3"]
HOSTS = [*PLANES, "w1", "w2"]
NEW = {"kubernetes_version": "1.34.3"}
APP = [f"http://10.99.0.{number}/" for number in (11, 12, 13, 21, 22)]


def upgrade(*arguments, **settings):
    return run("playbooks/upgrade.yml", *arguments, **{**NEW, **settings})


def versions():
    found = json.loads(kubectl("get", "nodes", "-ojson"))["items"]
    return [node["status"]["nodeInfo"]["kubeletVersion"] for node in found]


def cordoned():
    return kubectl("get", "nodes", "--field-selector=spec.unschedulable=true", "-oname")


def test_the_run_after_a_build_of_several_control_planes_is_short():
    again = site().succeeded()
    assert again.changed == dict.fromkeys(HOSTS, 0)
    assert again.task_count <= 25


def test_what_cannot_work_is_refused_and_a_dry_run_changes_nothing():
    before = fingerprints(HOSTS)
    site(**NEW).failed_with("portside_kubernetes_version cannot change", "portside.k8s.upgrade` to get there")
    upgrade(kubernetes_version="1.35.0").failed_with("would skip a minor. Go to 1.34 first")
    upgrade(kubernetes_version="1.32.3").failed_with("cannot go back")
    upgrade("--limit", "w1").failed_with("No kubelet may be newer than an API server")
    dry = upgrade("--check", "--diff").succeeded()
    assert "kubeadm upgrade to 1.34.3" in dry.text
    assert fingerprints(HOSTS) == before
    assert not (ARTIFACTS / "backups").exists()


def test_a_flag_that_the_upgrade_would_drop_is_refused():
    manifest = "/etc/kubernetes/manifests/kube-scheduler.yaml"
    original = on("cp3", f"cat {manifest}")
    on(
        "cp3",
        f"cat >{manifest}",
        stdin=original.replace("    - kube-scheduler\n", "    - kube-scheduler\n    - --v=1\n"),
    )
    refused = upgrade()
    on("cp3", f"cat >{manifest}", stdin=original)
    refused.failed_with("scheduler_args.v", "the upgrade would drop it")


def test_a_missing_image_stops_it_before_anything_is_drained():
    before = processes(HOSTS)
    upgrade(images={"traefik": "docker.io/library/traefik:v3.7.99"}).failed_with(
        "cannot pull docker.io/library/traefik:v3.7.99"
    )
    assert processes(HOSTS) == before
    assert (versions(), cordoned()) == (["v1.33.4"] * 5, "")


def test_it_is_killed_and_run_again_and_stops_for_a_disruption_budget(capsys):
    kubectl("create", "secret", "generic", "old", "--from-literal=key=value")
    kubectl("create", "deployment", "guarded", "--image=busybox:latest", "--replicas=0", "--", "sleep", "inf")
    placed = {"spec": {"replicas": 1, "template": {"spec": {"nodeName": "w2", "terminationGracePeriodSeconds": 1}}}}
    kubectl("patch", "deployment", "guarded", f"--patch={json.dumps(placed)}")
    kubectl("create", "poddisruptionbudget", "guarded", "--selector=app=guarded", "--min-available=1")

    def halfway():
        is_new = on("cp1", "grep -ls v1.34.3 /etc/kubernetes/manifests/kube-apiserver.yaml || true")
        return is_new and kill_module("cp1", " upgrade apply --")

    with polling(*APP) as app, polling(f"http://{application.VIP}/") as floating, polling_the_api() as client:
        assert not upgrade(kill_when=halfway).ok
        assert versions() == ["v1.33.4"] * 5
        site(**NEW).failed_with("was interrupted. Run `ansible-playbook", "portside.k8s.upgrade` to finish it")
        upgrade(drain_timeout=60).failed_with("w2 is not drained after 60 s", "disruption budget")
        assert (versions(), cordoned()) == (["v1.34.3"] * 4 + ["v1.33.4"], "")
        kubectl("delete", "deployment,poddisruptionbudget", "guarded")
        assert f"w2: let another node hold {application.VIP}" in upgrade().succeeded().text
    report(capsys, f"an upgrade: the longest gap on the ingress's address is {floating.gap:.1f} s")
    assert floating.gap < 5
    assert [on(host, "find /run -maxdepth 1 -name '*-standby'") for host in HOSTS] == [""] * 5
    report(capsys, f"an upgrade: the app's longest gap is {app.gap:.1f} s, and the API's {client.gap:.1f} s")
    assert (versions(), cordoned()) == (["v1.34.3"] * 5, "")
    assert app.gap < 5


def test_everything_is_new_and_every_setting_is_as_it_was():
    images = kubectl("get", "pods", "-nkube-system", "-ojsonpath={.items[*].spec.containers[*].image}").split()
    assert sorted(image.rpartition(":")[2] for image in images if "/kube-" in image) == ["v1.34.3"] * 14
    for host in PLANES:
        assert flag_on(host, "event-ttl") == ["2h"]
        assert flag_on(host, "service-node-port-range") == ["29900-32767"]
        assert "proxy.example.com" in pod_proxy_variables("kube-apiserver", host)["HTTPS_PROXY"]
        assert pod_proxy_variables("kube-scheduler", host) == {}
    assert pod_proxy_variables("kube-proxy", "w1") == {}
    assert "pause:3.10.1" in on("w1", "cat /etc/containerd/config.toml")
    assert kubectl("get", "secret", "old", "-ojsonpath={.data.key}") == "dmFsdWU="
    assert any(row.url == "dl.k8s.io:443" and row.client == "10.99.0.22" for row in proxy_log())
    assert len(list((ARTIFACTS / "backups").glob("*.tar.gz"))) >= 1
    assert_ingress_answers(*HOSTS)


def test_a_second_run_changes_nothing():
    assert set(upgrade().succeeded().changed.values()) == {0}
