"""An upgrade from a second bundle, and a restore onto blank hosts, with the proxy stopped."""

from tests.lab import layout
from tests.support import life
from tests.support.cluster import NODES, assert_ingress_answers, curl, fingerprints, kubectl, on, proxy_log, run
from tests.support.offline import images_on
from tests.support.playbooks import eventually


def with_second(name, *arguments, **settings):
    newer = {"kubernetes_version": layout.KUBERNETES, "offline_bundle": str(layout.RUN / "second.tar")}
    return run(f"playbooks/{name}.yml", "-e", "lab_chart_version=1.1.0", *arguments, **{**newer, **settings})


def assert_runs_the_second():
    def greets():
        assert curl(f"http://{NODES['w1']}:5432/") == "from 1.1.0\n"

    versions = kubectl("get", "nodes", "-ojsonpath={..kubeletVersion}").split()
    assert versions == [f"v{layout.KUBERNETES}"] * 3
    assert_ingress_answers(*NODES)
    eventually(greets)
    assert {row.client for row in proxy_log()}.isdisjoint(NODES.values())


def test_an_upgrade_from_the_first_bundle_and_a_dry_run_from_the_second_change_nothing():
    before = fingerprints(NODES)
    with_second("upgrade", offline_bundle=str(layout.RUN / "first.tar")).failed_with(
        "lacks https://dl.k8s.io/release/v1.34.3/bin/linux/amd64/kubeadm", "lacks the chart", "No host was changed."
    )
    assert "import registry.k8s.io/kube-proxy:v1.34.3" in with_second("upgrade", "--check").succeeded().text
    assert fingerprints(NODES) == before


def test_the_second_bundle_upgrades_the_nodes_and_the_chart_and_the_old_images_lose_their_pin():
    with_second("upgrade").succeeded()
    assert_runs_the_second()
    pinned = images_on("w1")
    assert [pinned[f"registry.k8s.io/kube-proxy:v{version}"] for version in ("1.33.4", "1.34.3")] == [False, True]
    assert with_second("site").succeeded().changed == dict.fromkeys(NODES, 0)


def test_a_backup_restores_onto_blank_hosts(tmp_path):
    snapshot = str(tmp_path / "backup.tar.gz")
    with_second("backup", snapshot=snapshot, offline_bundle="/no/such/file").succeeded()
    on("gateway", "systemctl start squid")  # the lab adds no node without it
    life.replace_with_blank(*NODES)
    on("gateway", "systemctl stop squid")
    for host in NODES:
        on(host, "sed -i s/mirror.example.com/internal.example.com/ /etc/apt/sources.list")
    with_second("restore", snapshot=snapshot, confirm=True).succeeded()
    assert_runs_the_second()
