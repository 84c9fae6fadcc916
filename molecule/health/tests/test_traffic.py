"""A cluster whose every status is green, but whose pods cannot talk."""

from tests.support.cluster import kubectl, modules, site
from tests.support.faults import assert_unhealthy, dropping, pod_subnet, verify

PODS = "10.244.0.0/16"


def leftovers():
    return [name for name in kubectl("get", "pods,configmaps", "-A", "-oname").split() if "probe" in name]


def move_coredns_from(node):
    """Restart CoreDNS on the other nodes, as a build may have put it on this one."""
    kubectl("cordon", node)
    try:
        kubectl("delete", "pods", "-nkube-system", "-lk8s-app=kube-dns")
        kubectl("rollout", "status", "-nkube-system", "deployment/coredns", "--timeout=120s")
    finally:
        kubectl("uncordon", node)


def test_a_working_cluster_is_healthy_with_nothing_left_out_or_left_behind():
    done = verify().succeeded()
    assert "The cluster is healthy." in done.text
    assert "Not checked" not in done.text
    assert (set(done.changed.values()), leftovers()) == ({0}, [])


def test_a_node_that_drops_the_pods_tcp_fails_both_playbooks_by_name():
    with dropping("w2", "PREROUTING", f"-i eth0 -p tcp -s {PODS}", table="raw"):
        assert_unhealthy(verify(), "Pods on cp1 cannot reach pods on w2 by TCP", "forward packets")
        assert "portmap" not in site().failed_with("cannot reach pods on w2 by TCP").text


def test_two_workers_that_reach_only_the_control_plane_are_named():
    with dropping("w2", "FORWARD", f"-s {pod_subnet('w1')}"):
        assert_unhealthy(verify(), "Pods on w1 cannot reach pods on w2")


def test_a_node_whose_pods_get_no_dns_is_named():
    with dropping("w1", "PREROUTING", "-p udp --dport 53", table="raw"):
        assert_unhealthy(verify(), "Pods on w1 cannot resolve kubernetes.default.svc.cluster.local at 10.112.0.10")


def test_a_kubelet_and_a_public_port_that_do_not_answer_are_named():
    with dropping("w1", "PREROUTING", "-p tcp --dport 10250", "-i eth0 -p tcp --dport 443", table="raw"):
        assert_unhealthy(verify(), "cannot reach the kubelet on w1", "Port 443 of w1 does not answer")


def test_a_node_with_no_pod_of_ours_gets_one_only_from_probes_that_may_write():
    elsewhere = {"ingress_node_selector": {"kubernetes.io/hostname": "w1"}}
    move_coredns_from("w2")
    try:
        site(**elsewhere).succeeded()
        assert kubectl("get", "pods", "-nkube-system", "-lk8s-app=kube-dns", "--field-selector=spec.nodeName=w2") == ""
        with dropping("w2", "FORWARD", f"-s {PODS}"):
            (info,) = modules("cp1", ("cluster_info", {}))
            assert_unhealthy(verify(**elsewhere), "cannot reach pods on w2")
        assert [line for line in info["not_checked"] if line.endswith("w2: that needs a new pod there")]
        assert leftovers() == []
    finally:
        site().succeeded()
