"""The settings of node pools and of the pod network, as they are read and checked."""

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.node import kernel_settings, node_fields
from tests.support.inventories import effective_settings, plan, read, said

STATIC = {"cpuManagerPolicy": "static", "reservedSystemCPUs": "0"}


@pytest.mark.parametrize(
    "written",
    [
        {"vm.max_map_count": 262144, "net.ipv4.tcp_rmem": "4096 87380"},
        {"vm": {"max_map_count": "262144"}, "net/ipv4/tcp_rmem": [4096, 87380]},
        [{"name": "vm.max_map_count", "value": 262144}, {"name": "net.ipv4.tcp_rmem", "value": "4096\t87380"}],
        ["vm.max_map_count=262144", "net.ipv4.tcp_rmem = 4096  87380"],
        "# for search\r\nvm.max_map_count = 262144\r\n\r\nnet.ipv4.tcp_rmem = 4096 87380\r\n",
        "vm.max_map_count = 262144 # for search\n; net.core.somaxconn = 1\nnet.ipv4.tcp_rmem = 4096 87380",
        "net.ipv4.tcp_rmem=4096 87380, vm.max_map_count=262144",
        "vm.max_map_count=262144;net.ipv4.tcp_rmem=4096 87380;",
        '{"/proc/sys/vm/max_map_count": 262144, "net.ipv4.tcp_rmem": "4096 87380"}',
    ],
)
def test_sysctls_may_be_written_as_people_have_them(written):
    expected = {"vm.max_map_count": "262144", "net.ipv4.tcp_rmem": "4096 87380"}
    assert effective_settings(sysctls=written)["sysctls"] == expected


@pytest.mark.parametrize("name", ["net.ipv4.conf.eth0/100.rp_filter", "net/ipv4/conf/eth0.100/rp_filter"])
def test_an_interfaces_name_keeps_its_dot(name):
    [parsed] = kernel_settings.sysctls({name: 2})
    assert kernel_settings.path_of(parsed) == "/proc/sys/net/ipv4/conf/eth0.100/rp_filter"


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"sysctls": {"net.ipv4.ip_forward": 0}}, "pods have no network unless it is 1"),
        ({"sysctls": {"vm.overcommit_memory": 2}}, "the kubelet sets it to 1 at each start"),
        ({"sysctls": {"net.netfilter.nf_conntrack_max": 10**6}}, "Set conntrack.maxPerCore to 0"),
        ({"sysctls": {"../../etc/passwd": 1}}, "is not the name of one sysctl"),
        ({"sysctls": "net.ipv4.conf.*.rp_filter = 0"}, "is not the name of one sysctl"),
        ({"sysctls": "vm.swappiness=10 ; for the database"}, "may start a comment"),
        ({"sysctls": [{"name": "vm.swappiness", "value": 1, "state": "absent"}]}, '"state" is not one of name, value'),
        ({"packages": "jq ; json tool"}, "may start a comment"),
        ({"packages": {"Debian": ["jq"]}}, "expected names"),
        ({"packages": ["kubelet"]}, "has kubelet, which clashes with the one that we install"),
        ({"packages": ["docker-ce"]}, "Remove it, or set portside_containerd: existing"),
        ({"swap": "allow", "node_kubelet_config": {"failSwapOn": True}}, "portside_node_kubelet_config has failSwapOn"),
        ({"mtu": 1400}, "Did you mean portside_cni_mtu?"),
        ({"sysctls": {"vm.swappiness": "1\nkernel.sysrq = 1"}}, "has a line end"),
        ({"sysctls": {"vm.swappiness": None}}, "it has no value"),
        ({"kernel_modules": ["kvm nested=1"]}, "Its options belong in /etc/modprobe.d"),
        ({"packages": ["--allow-downgrades"]}, "is not the name of a package"),
        ({"node_kubelet_config": {"maxPod": 5}}, "maxPods"),
        ({"node_kubelet_config": {"cgroupDriver": "cgroupfs"}}, "must be the same on all nodes"),
        ({"node_kubelet_config": {"systemReserved": {"memory": "512m"}}}, "node_kubelet_config.systemReserved.memory"),
        ({"node_kubelet_config": {"cpuManagerPolicy": "static"}}, "portside_node_kubelet_config"),
        ({"timeout_scale": 0}, "is not a factor above 0"),
        ({"cni_mtu": "jumbo"}, "is not an MTU"),
        ({"cni": "none", "cni_mtu": 1400}, "portside_cni_mtu would be ignored"),
        ({"cni": "calico", "flannel_backend": "host-gw"}, "portside_flannel_backend would be ignored"),
    ],
)
def test_a_setting_that_cannot_take_effect_is_refused(settings, words):
    assert words in said(read(**settings))[0]


@pytest.mark.parametrize(
    "settings",
    [
        {"sysctls": {"net.netfilter.nf_conntrack_max": 10**6}, "kube_proxy_config": {"conntrack": {"maxPerCore": 0}}},
        {"kubelet_config": {"reservedSystemCPUs": "0"}, "node_kubelet_config": {"cpuManagerPolicy": "static"}},
        {"node_kubelet_config": {"evictionHard": {"memory.available": "500Mi"}}},
        {"packages": "NetworkManager, libstdc++6", "kernel_modules": "ip-vs.ko"},
    ],
)
def test_what_works_together_passes(settings):
    assert said(read(**settings)) == ("", "")


def test_a_pasted_file_of_modules_is_read_without_its_comments():
    assert effective_settings(kernel_modules="# storage\nrbd # for Ceph\n; iscsi_tcp\nnfs\n")["kernel_modules"] == [
        "rbd",
        "nfs",
    ]


def test_crictl_none_installs_none():
    assert effective_settings(crictl="none")["crictl"] is False


def test_the_clusters_kubelet_fields_on_a_pool_point_to_the_nodes():
    assert "belong in portside_node_kubelet_config" in said(read({"w1": {"kubelet_config": {"maxPods": 200}}}))[0]


@pytest.mark.parametrize(("written", "factor"), [(2, 2), ("1.5", 1.5), ("1,5", 1.5), ("3x", 3), (0.5, 0.5)])
def test_the_factor_for_time_outs(written, factor):
    assert effective_settings(timeout_scale=written)["timeout_scale"] == factor


def test_a_pool_with_more_pods_than_addresses_is_warned_of():
    assert (
        "Lower maxPods in portside_node_kubelet_config"
        in said(read({"w1": {"node_kubelet_config": {"maxPods": 300}}}))[1]
    )


@pytest.mark.parametrize(
    ("old", "new", "fields"),
    [
        ({}, STATIC, ["cpuManagerPolicy", "reservedSystemCPUs"]),
        (STATIC, {"reservedSystemCPUs": "0"}, ["cpuManagerPolicy"]),
        (STATIC, {**STATIC, "kubeReserved": {"cpu": "1"}}, ["kubeReserved.cpu"]),
        (STATIC, {**STATIC, "kubeReserved": {"memory": "1Gi"}, "maxPods": 5}, []),
        ({}, {"cpuManagerPolicy": "none", "kubeReserved": {"cpu": "1"}}, []),
        ({}, {"topologyManagerPolicy": "restricted"}, ["topologyManagerPolicy"]),
    ],
)
def test_only_a_change_of_what_pods_have_for_themselves_needs_a_drain(old, new, fields):
    assert node_fields.needing_empty_node(old, new) == fields


def test_host_gw_needs_one_subnet():
    with pytest.raises(
        PortsideError, match=r"w1: portside_flannel_backend host-gw needs every node in 192\.0\.2\.0/24"
    ):
        plan(flannel_backend="host-gw")


def test_wireguard_needs_its_module():
    with pytest.raises(PortsideError, match="has no module wireguard"):
        plan(flannel_backend="wireguard")
