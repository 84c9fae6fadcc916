"""A chart's life. Each test starts from the cluster that the one before leaves."""

import pytest
import yaml

from tests.integration.test_helm_release import CLAIM
from tests.lab import layout
from tests.lab.shell import write
from tests.support import charts
from tests.support.application import DEMO, VIP, helm, shop
from tests.support.cluster import curl, fingerprint, holders_of, kubectl, labctl, on, proxy_log, site
from tests.support.playbooks import eventually

UNCHANGED = {"cp1": 0, "w1": 0, "w2": 0}
FROM_REPOSITORY = {
    "chart": "shop",
    "repo": "https://charts.example.com",
    "version": "1.1.0",
    "release": "blog",
    "namespace": "blog",
}


def apply(*entries, arguments=(), **settings):
    return site("--tags=manifests", *arguments, manifests=[DEMO, *entries], **settings)


def history(name="shop"):
    return [each["status"] for each in helm("history", name, "--namespace=shop")]


def assert_greets(greeting):
    def check():
        assert curl(f"http://{VIP}:5432/") == f"{greeting}\n"

    eventually(check, 20)


def test_helm_and_the_chart_came_through_the_proxy_and_helm_lists_the_release():
    assert [(each["name"], each["namespace"], each["chart"], each["status"]) for each in helm("list", "-A")] == [
        ("shop", "shop", "shop-1.0.0", "deployed")
    ]
    fetched = " ".join(each.url for each in proxy_log() if (each.client, each.status) == ("10.99.0.11", "200"))
    assert f"https://get.helm.sh/helm-v{layout.HELM}-linux-amd64.tar.gz " in fetched
    assert "https://registry.example.com/v2/charts/shop/blobs/" in fetched
    assert_greets("first-greeting")
    assert on("w1", "command -v helm || true") == ""
    assert on("cp1", "find /root /tmp -name '*helm*' -o -name 'portside-*'") == ""


def test_an_unchanged_run_and_its_dry_run_fetch_nothing():
    requests = len(proxy_log())
    assert [site(*arguments).succeeded().changed for arguments in ((), ("--check", "--diff"))] == [UNCHANGED] * 2
    assert [each.url for each in proxy_log()[requests:] if "helm" in each.url or "registry.example" in each.url] == []
    assert history() == ["deployed"]


def test_a_changed_value_takes_effect_and_reaches_no_output_and_no_file():
    entry = shop(greeting="second-greeting")
    dry = apply(entry, arguments=("--check", "--diff", "-vvv")).succeeded()
    assert history() == ["deployed"]
    real = apply(entry, arguments=("--diff", "-vvv")).succeeded()
    assert_greets("second-greeting")
    for run in (dry, real):
        assert "Deployment shop/shop updated" in run.text
        assert [each for each in ("t-greeting", "d-greeting", "m1rror") if each in run.output] == []
    assert [
        path for path in holders_of("cp1", "second-greeting", "m1rror") if not path.startswith("/var/lib/etcd")
    ] == []


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"crashes": True}, ("Event of Pod shop-", "BackOff", "cannot start with ********")),
        ({"tag": "missing"}, ("there is no image docker.io/library/busybox:",)),
        ({"hook": "exit 1"}, ("pre-upgrade hooks failed", "Last log lines of Pod shop/shop-hook-")),
    ],
)
def test_a_failed_upgrade_is_rolled_back_with_the_pods_events_and_log(values, said):
    run = apply(shop(greeting="third-greeting", **values), timeout_scale=0.1)
    run.failed_with("The upgrade of the release shop/shop was rolled back to revision", *said)
    assert "third-greeting" not in run.output
    assert history()[-2:] == ["failed", "deployed"]
    assert_greets("second-greeting")


def test_the_old_values_are_no_change_after_a_rollback():
    assert apply(shop(greeting="second-greeting")).succeeded().changed == UNCHANGED


def test_a_stateful_set_comes_back_too():
    apply(shop(kind="StatefulSet")).succeeded()
    apply(shop(kind="StatefulSet", tag="missing")).failed_with("was rolled back to revision")
    assert_greets("first-greeting")


@pytest.mark.parametrize(("values", "status"), [({"hook": "sleep 8"}, "pending-upgrade"), ({"delay": 10}, "deployed")])
def test_a_killed_run_is_finished_by_the_next(values, status):
    entry, last = shop(greeting="after-the-kill", **values), helm("history", "shop", "-nshop")[-1]["revision"]

    def is_midway():
        newest = helm("history", "shop", "-nshop")[-1]
        return newest["revision"] > last and newest["status"] == status

    apply(entry, kill_when=is_midway)
    on("cp1", "pkill -9 -u root -x 'helm|python3.*'")
    assert history()[-1] == status
    said = "which is still pending-upgrade" if "hook" in values else "which an earlier run has not seen ready"
    assert said in apply(entry).succeeded().text
    assert_greets("after-the-kill")
    assert apply(entry).succeeded().changed == UNCHANGED


def test_a_dry_run_without_helm_is_true_and_installs_none(tmp_path):
    for path in (charts.archive(tmp_path, "1.1.0"), charts.index(tmp_path)):
        labctl("publish", path, f"https://charts.example.com/{path.name}")
    on("cp1", "rm /usr/local/bin/helm")
    before = fingerprint("cp1")
    dry = apply(shop(), FROM_REPOSITORY, arguments=("--check",)).succeeded().text
    assert fingerprint("cp1") == before
    real = apply(shop(), FROM_REPOSITORY).succeeded().text
    for said in (f"install helm {layout.HELM}", "Namespace blog created", "ConfigMap blog/blog created"):
        assert said in dry
        assert said in real
    apply(shop(), FROM_REPOSITORY, checksums={"helm": "0" * 64}).succeeded()  # no release needs it
    apply(shop(delay=1), checksums={"helm": "0" * 64}).failed_with("checksum mismatch", "checksums.helm")


def test_what_nothing_serves_is_named_and_what_is_dropped_is_listed_and_pruned(tmp_path):
    service = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "outside"}}
    service["spec"] = {"type": "LoadBalancer", "ports": [{"port": 80}]}
    write(tmp_path / "base/objects.yml", yaml.safe_dump_all([CLAIM, service]))
    write(tmp_path / "base/kustomization.yaml", "resources: [objects.yml]")
    write(tmp_path / "live/kustomization.yaml", "resources: [../base]")
    entries = [shop(), FROM_REPOSITORY, {"src": str(tmp_path / "live"), "namespace": "blog"}]
    for run in (apply(*entries).succeeded(), site(manifests=[DEMO, *entries]).succeeded()):
        assert "PersistentVolumeClaim blog/data stays Pending" in run.text
        assert "Service blog/outside is a LoadBalancer, and nothing has given it an address" in run.text
        assert "has left portside" not in run.text
    assert run.changed == UNCHANGED

    for arguments in ((), ("--check",)):
        run = site(*arguments).succeeded()
        assert run.changed == UNCHANGED
        for name in ("The release blog/blog", "Service blog/outside", "PersistentVolumeClaim blog/data"):
            assert f"{name} has left portside_manifests" in run.text
    assert "uninstall the release blog/blog" in site("--check", prune=True).succeeded().text
    assert "add -e portside_allow_irreversible=true" in site(prune=True).succeeded().text
    assert [each["name"] for each in helm("list", "-A")] == ["shop"]
    assert kubectl("get", "pvc,services", "-nblog", "-oname") == "persistentvolumeclaim/data\n"
    site(prune=True, allow_irreversible=True).succeeded()
    assert kubectl("get", "pvc", "-nblog", "-oname") == ""
    run = site(prune=True).succeeded()
    assert (run.changed, "has left portside" in run.text) == (UNCHANGED, False)
