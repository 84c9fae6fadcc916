"""What is refused before any change on a machine that has been used, and what is not."""

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._host.node import used_host
from ansible_collections.portside.k8s.plugins.module_utils._host.system import files
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.node import pod_resolver
from ansible_collections.portside.k8s.plugins.module_utils._ops.membership import node_clear
from ansible_collections.portside.k8s.plugins.module_utils._ops.plan import Plan
from tests.support.inventories import plan

PROBED = {
    "apiVersion": "apps/v1",
    "kind": "DaemonSet",
    "metadata": {"name": "net", "namespace": "kube-system"},
    "spec": {
        "template": {
            "spec": {"hostNetwork": True, "containers": [{"livenessProbe": {"httpGet": {"port": 9879}}}]},
        }
    },
}
UBUNTU_20 = {"families": ["ubuntu", "debian"], "kernel": "5.4.0-216-generic"}
RHEL_10 = {"families": ["rhel"], "has_dnf": True, "kernel_modules": ["overlay"], "has_modules_to_install": True}


def mounted(folder, kind="ext4", option="rw"):
    return {"setup": {"mounts": {folder: {"point": "/data", "kind": kind, "options": [option]}}}}


@pytest.mark.parametrize(
    ("facts", "settings", "words"),
    [
        ({"leftovers": {"cni_files": ["/etc/cni/net.d/05-old.conflist"]}}, {}, "05-old.conflist is of another"),
        ({"leftovers": {"cni_files": ["/etc/cni/net.d/87-podman.conflist"]}}, {}, "Move it out of /etc/cni/net.d"),
        ({"leftovers": {"interfaces": ["cni0"]}}, {}, "`ip link delete cni0`"),
        ({"leftovers": {"kubeadm_files": ["/etc/kubernetes/manifests/etcd.yaml"]}}, {}, "etcd.yaml from an earlier"),
        ({"leftovers": {"etcd_folder": "/var/lib/etcd"}}, {}, "/var/lib/etcd is not empty"),
        ({"setup": {"other_units": ["k3s.service"]}}, {}, "`systemctl disable --now k3s.service`"),
        ({"setup": {"overrides": {"kubelet": "/etc/x/10-kubeadm.conf"}}}, {}, "10-kubeadm.conf replaces the command"),
        ({"setup": {"kubelet_flags": ["network-plugin"]}}, {}, "/etc/default/kubelet: network-plugin"),
        ({"setup": {"dangling_links": ["/var/lib/kubelet"]}}, {}, "/var/lib/kubelet is a link to a folder that"),
        ({"setup": {"has_fapolicyd": True}}, {}, "allow perm=any all : dir=/opt/cni/bin/"),
        (mounted("/opt/cni/bin", option="noexec"), {}, "`mount -o remount,exec /data`"),
        (mounted("/usr/local/bin", option="ro"), {}, "/data is mounted read-only"),
        (mounted("/var/lib/containerd", "nfs4"), {}, "/var/lib/containerd is on nfs4"),
        (
            {"machine": {"switched_off_modules": {"overlay": "/etc/modprobe.d/cis.conf"}}},
            {},
            "cis.conf keeps the module",
        ),
        ({"machine": UBUNTU_20}, {}, "runc 1.4.3 starts no container on Ubuntu's kernel 5.4"),
        ({"listeners": {"179": "bird"}}, {"cni": "calico"}, "port 179 is in use by bird, and Calico needs it"),
        ({"listeners": {"9099": "app"}}, {"cni": "calico"}, "port 9099 is in use by app"),
        ({"listeners": {"8472/udp": ""}}, {}, "port 8472/udp is in use by another program, and flannel"),
        ({"listeners": {"10256": "app"}}, {}, "and kube-proxy needs it"),
        ({"listeners": {"9879": "app"}}, {"cni": "manifests", "cni_manifests": [PROBED]}, "DaemonSet kube-system/net"),
        ({}, {"kernel_modules": ["iscsi-tpc"]}, "no module iscsi_tpc, which portside_kernel_modules needs"),
        ({"setup": {"unusable_sysctls": ["vm.max_mapcount"]}}, {}, "its kernel has no vm.max_mapcount"),
        ({"resolves_only_on_loopback": True}, {}, "Have that listen on 192.0.2.1 too"),
        ({"mtu": 1450}, {"cni_mtu": 1450}, "flannel passes at most 1400"),
    ],
)
def test_what_would_make_the_build_fail_is_named_with_its_fix(facts, settings, words):
    with pytest.raises(PortsideError) as caught:
        plan({"cp1": facts}, **settings)
    problem, outcome = caught.value.args
    assert words in problem
    assert outcome == "No host was changed."


@pytest.mark.parametrize(
    ("facts", "settings"),
    [
        ({"listeners": {"8081": "nexus", "179": "bird"}}, {}),
        ({"leftovers": {"cni_files": ["/etc/cni/net.d/05-mine.conflist"]}}, {"cni": "none", "ingress": "none"}),
        ({"leftovers": {"kubeadm_files": ["/etc/kubernetes/pki/ca.crt"]}}, {}),
        ({"machine": UBUNTU_20}, {"versions": {"runc": "1.5.1"}}),
        ({"machine": RHEL_10}, {}),
        ({"resolves_only_on_loopback": True}, {"kubelet_config": {"resolvConf": "/etc/pods-resolv.conf"}}),
        (mounted("/var/lib/containerd", "nfs4"), {"containerd_config": {"root": "/srv/containerd"}}),
        (mounted("/var/lib/kubelet", option="noexec"), {}),
        ({"setup": {"unusable_sysctls": ["net.netfilter.nf_conntrack_buckets"]}}, {}),
    ],
)
def test_what_does_no_harm_passes(facts, settings):
    assert plan({"cp1": facts}, **settings)["warnings"] == []


def test_a_worker_may_have_another_programs_etcd_but_no_other_clusters_ca():
    assert plan({"w1": {"leftovers": {"etcd_folder": "/var/lib/etcd"}}})["warnings"] == []
    with pytest.raises(PortsideError, match=r"w1: it has /etc/kubernetes/pki/ca\.crt from an earlier cluster"):
        plan({"w1": {"leftovers": {"kubeadm_files": ["/etc/kubernetes/pki/ca.crt"]}}})


def test_a_disk_with_only_lost_and_found_is_empty_and_keeps_that(tmp_path):
    (tmp_path / "lost+found").mkdir()
    assert used_host.leftovers(str(tmp_path))["etcd_folder"] is None
    (tmp_path / ".hidden").touch()
    assert used_host.leftovers(str(tmp_path))["etcd_folder"] == str(tmp_path)
    files.remove(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["lost+found"]


def test_a_reset_empties_a_linked_folder_and_leaves_the_link(tmp_path):
    files.write(tmp_path / "disk/pods/data", "x")
    (tmp_path / "kubelet").symlink_to("disk")
    node_clear.plan_removal(result := Plan(), str(tmp_path / "kubelet"))
    result.execute()
    assert (tmp_path / "kubelet").is_symlink()
    assert list((tmp_path / "disk").iterdir()) == []


@pytest.mark.parametrize(
    ("kubelets", "hosts_own", "expected"),
    [
        ("nameserver 192.0.2.53\n", "nameserver 127.0.0.53\n", None),
        ("", "", ["nameserver 192.0.2.21"]),
        ("# No DNS servers known.\nsearch example.com\n", "", ["nameserver 192.0.2.21", "search example.com"]),
        ("nameserver 127.0.0.1\nnameserver ::1\n", "", ["nameserver 192.0.2.21"]),
        ("nameserver 127.0.0.1\r\nnameserver 192.0.2.53\r\n", "", ["nameserver 192.0.2.53"]),
        ("#nameserver 192.0.2.9\n", "nameserver 192.0.2.53\n", ["nameserver 192.0.2.53"]),
    ],
)
def test_pods_get_only_name_servers_that_are_not_themselves(kubelets, hosts_own, expected):
    text = pod_resolver.replacement(kubelets, hosts_own, "192.0.2.21")
    assert (text and text.splitlines()[1:]) == expected
