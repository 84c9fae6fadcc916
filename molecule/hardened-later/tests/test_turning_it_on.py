"""A cluster with the defaults gets the hardening profile, and then two more control planes."""

from tests.support import kube_bench
from tests.support.cluster import fingerprints, kubectl, labctl, on, run, site
from tests.support.hardening import (
    CIS,
    FLAGS,
    KUBELET_FILES,
    assert_hardened,
    assert_it_works,
    modes,
    privileged_pod,
    stored_secret,
    takes_weak_cipher,
)
from tests.support.life import flag_on

HOSTS = ["cp1", "w1"]
LISTED = "would reject these pods in the namespace default: first, second: privileged."


def test_by_default_the_kubelets_files_are_closed_and_there_is_no_key_to_rotate():
    assert [modes(host, KUBELET_FILES) for host in HOSTS] == [["600 root:root"] * 2] * 2
    assert takes_weak_cipher("cp1", 6443)
    assert on("cp1", "getent passwd etcd || true") == ""
    run("playbooks/rotate_key.yml").failed_with("This cluster has no key to rotate")


def test_by_default_ten_scored_checks_of_kube_bench_fail_on_a_control_plane():
    audit = ["1.2.16", "1.2.17", "1.2.18", "1.2.19"]
    assert kube_bench.failing("cp1") == ["1.1.12", "1.2.5", "1.2.15", *audit, "1.2.30", "1.3.2", "1.4.1"]
    assert kube_bench.failing("w1") == []


def test_a_dry_run_lists_the_pods_that_would_be_rejected_and_changes_nothing():
    kubectl("create", "secret", "generic", "old", "--from-literal=key=value")
    for name in ("first", "second"):
        kubectl("create", "-f-", stdin=privileged_pod(name))
    before = fingerprints(HOSTS)
    dry = site("--check", "--diff", **CIS).succeeded()
    assert LISTED in dry.text
    assert "in the namespace kube-system" not in dry.text
    assert fingerprints(HOSTS) == before
    assert "pod-security" not in kubectl("get", "namespace", "default", "--show-labels")


def test_a_worker_that_fails_with_it_takes_all_of_it_back():
    drop_in = "/etc/systemd/system/kubelet.service.d/failing.conf"
    failing = "[Service]\nExecStartPre=/bin/sh -c '! grep -q tlsCipherSuites /var/lib/kubelet/config.yaml'\n"
    on("w1", f"cat >{drop_in}; systemctl daemon-reload", stdin=failing)
    site(**CIS).failed_with("rolled back", "old settings again")
    on("w1", f"rm {drop_in}; systemctl daemon-reload")
    assert [flag_on("cp1", name) for name in FLAGS["kube-apiserver"]] == [[]] * 7
    assert "k8s:enc:" not in stored_secret("cp1", "old")
    assert_it_works(*HOSTS)


def test_it_is_turned_on():
    done = site(**CIS).succeeded()
    assert done.text.index(LISTED) < done.text.index("restart the API server")
    assert_hardened(*HOSTS)
    assert "k8s:enc:secretbox:v1:key1:" in stored_secret("cp1", "old")
    assert kubectl("get", "pods", "first", "second", "-ojsonpath={..phase}") == "Running Running"
    assert_it_works(*HOSTS)
    again = site(**CIS).succeeded()
    assert again.changed == dict.fromkeys(HOSTS, 0)
    assert "would reject" not in again.text


def test_every_scored_check_of_kube_bench_passes():
    assert {host: kube_bench.failing(host) for host in HOSTS} == {host: [] for host in HOSTS}


def test_two_control_planes_join():
    labctl("up", "cp2", "cp3")
    site(**CIS).succeeded()
    assert_hardened("cp2", "cp3")
