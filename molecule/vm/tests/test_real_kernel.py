"""A worker with its own kernel, through a reboot, a change of its kubelet, an upgrade and a reset. In this order."""

from tests.support.cluster import (
    assert_ingress_answers,
    cordoned,
    in_pod,
    kubectl,
    kubelet_runs_with,
    labctl,
    on,
    run,
    site,
)

# Core 0 is then shared, and the ingress still fits beside a pod that asks for the whole of the other.
STATIC = {"protectKernelDefaults": True, "cpuManagerPolicy": "static", "kubeReserved": {"cpu": "100m"}}
WHOLE_CORE = {"resources": {"limits": {"cpu": "1", "memory": "64Mi"}}}


def assert_the_kernel_is_set():
    assert on("w1", "swapon --show") == ""
    assert {"br_netfilter", "overlay", "dummy"} <= set(on("w1", "cut -d' ' -f1 /proc/modules").split())
    names = "vm.max_map_count net.netfilter.nf_conntrack_buckets net.ipv4.ip_forward kernel.panic"
    assert on("w1", f"sysctl -n {names} fs.inotify.max_user_instances").split() == [
        "262144",
        "131072",
        "1",
        "10",
        "8192",
    ]


def own(tmp_path, fields):
    (tmp_path / "own.yml").write_text(f"workers: {{hosts: {{w1: {{portside_node_kubelet_config: {fields}}}}}}}")
    return "-i", tmp_path / "own.yml"


def test_the_build_has_set_the_kernel_and_pods_run_under_apparmor():
    assert_the_kernel_is_set()
    profile, limit = in_pod("w1", "cat /proc/self/attr/current; ulimit -n").splitlines()
    assert (profile, int(limit) >= 65535) == ("cri-containerd.apparmor.d (enforce)", True)
    assert kubelet_runs_with("w1")["resolvConf"] == "/run/systemd/resolve/resolv.conf"


def test_all_of_it_is_back_after_reboot_yml():
    boot = on("w1", "cat /proc/sys/kernel/random/boot_id")
    run("playbooks/reboot.yml", "--limit", "w1").succeeded()
    assert on("w1", "cat /proc/sys/kernel/random/boot_id") != boot
    assert_the_kernel_is_set()
    assert_ingress_answers("w1")
    assert cordoned() == []
    assert site().succeeded().changed == {"cp1": 0, "w1": 0}


def test_the_cpu_managers_policy_changes_on_the_drained_node_and_a_pod_gets_its_own_core(tmp_path):
    assert "evict 2 pods from w1" in site(*own(tmp_path, STATIC)).succeeded().text
    assert in_pod("w1", "cat /sys/fs/cgroup/cpuset.cpus.effective", **WHOLE_CORE) == "1\n"
    assert cordoned() == []


def test_an_upgrade_keeps_the_nodes_own_settings(tmp_path):
    run("playbooks/upgrade.yml", *own(tmp_path, STATIC), kubernetes_version="1.34.3").succeeded()
    assert kubectl("get", "nodes", "-ojsonpath={..kubeletVersion}").split() == ["v1.34.3"] * 2
    assert STATIC.items() <= kubelet_runs_with("w1").items()
    assert_the_kernel_is_set()
    assert_ingress_answers("w1")


def test_after_a_reset_and_a_boot_it_is_as_it_came():
    run("playbooks/reset.yml", confirm=True).succeeded()
    assert on("w1", "ls /sys/fs/cgroup | grep kube || true") == ""
    assert on("w1", "find /etc /opt /root /usr/local/bin /var/lib -iname '*portside*' -o -iname '*kube*'") == ""
    for verb in ("stop", "start"):
        labctl(verb, "w1")
    assert on("w1", "swapon --noheadings --show=NAME; sysctl -n net.ipv4.ip_forward").split() == ["/dev/vdb", "0"]
    assert not {"br_netfilter", "dummy"} & set(on("w1", "cut -d' ' -f1 /proc/modules").split())
