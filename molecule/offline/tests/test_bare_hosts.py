"""Write the bundles, take the proxy away, and try the wrong files."""

import shutil
from pathlib import Path

from tests.lab import layout, upstream
from tests.support import offline
from tests.support.application import DEMO, push
from tests.support.cluster import NODES, fingerprints, labctl, on, publish, site

FIRST, SECOND = (layout.RUN / f"{name}.tar" for name in ("first", "second"))


def test_two_bundles_are_written_and_no_node_is_contacted(tmp_path):
    publish("https://raw.githubusercontent.com/team/hello/v1/app.yml", Path(DEMO).read_text())
    busybox = "registry-1.docker.io/v2/library/busybox/manifests"
    labctl("publish", upstream.SITES / busybox / "latest", f"https://{busybox}/1.37")
    for version in ("1.0.0", "1.1.0"):
        push(tmp_path, version)
    first = offline.write_bundle().succeeded()
    assert "Debian and Ubuntu: ca-certificates iptables kmod libseccomp2 openssl python3-yaml" in first.text
    offline.write_bundle(
        "-e", "lab_chart_version=1.1.0", kubernetes_version=layout.KUBERNETES, offline_bundle=str(SECOND)
    ).succeeded()
    assert [host for host in NODES if "Accepted" in on(host, "journalctl --unit=ssh --quiet")] == []


def test_with_the_proxy_stopped_each_wrong_bundle_and_a_dry_run_change_nothing(tmp_path):
    on("gateway", "systemctl stop squid")
    before = fingerprints(NODES)
    site().failed_with("the proxy is unreachable", "mirror.example.com", "Nothing was changed")
    assert fingerprints(NODES) == before

    for host in NODES:
        on(host, "sed -i s/mirror.example.com/internal.example.com/ /etc/apt/sources.list")
    before = fingerprints(NODES)
    site(offline_bundle=str(SECOND)).failed_with(
        "lacks https://dl.k8s.io/release/v1.33.4/bin/linux/amd64/kubelet", "the chart"
    )
    with Path(shutil.copy(FIRST, tmp_path)).open("r+b") as cut:
        cut.truncate(FIRST.stat().st_size // 2)
    site(offline_bundle=cut.name).failed_with("is damaged or cut short, in ")
    dry = site("--check", "--diff").succeeded()
    assert "install kubelet 1.33.4 from the offline bundle" in dry.text
    assert "import registry.k8s.io/kube-proxy:v1.33.4" in dry.text
    assert fingerprints(NODES) == before
