"""Each pool's settings, at the build and on the running cluster. Each test leaves the scenario's settings."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

from tests.support.cluster import (
    NODES,
    assert_ingress_answers,
    cordoned,
    hello_pods,
    in_pod,
    kubectl,
    kubelet_runs_with,
    on,
    pid,
    run,
    site,
)
from tests.support.playbooks import eventually

STATIC = {"cpuManagerPolicy": "static", "reservedSystemCPUs": "0"}
OF_LAB = {
    "evictionHard": {"nodefs.available": "200Mi", "memory.available": "100Mi"},
    "imageGCHighThresholdPercent": 100,
}
NO_NEW_NODES = """
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: no-new-nodes}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [nodes]}]
  validations: [{expression: "false"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: no-new-nodes}
spec: {policyName: no-new-nodes, validationActions: [Deny]}
"""


def each(witness):
    return [witness(host) for host in NODES]


def backlog(host):
    return on(host, "sysctl -n net.core.somaxconn").strip()


def policy(host):
    return json.loads(on(host, "cat /var/lib/kubelet/cpu_manager_state"))["policyName"]


def site_with(tmp_path, *arguments, **by_host):
    hosts = {host: {f"portside_{name}": value for name, value in own.items()} for host, own in by_host.items()}
    (tmp_path / "own.json").write_text(json.dumps({"all": {"hosts": hosts}}))
    return site("-i", tmp_path / "own.json", *arguments)


def test_only_the_pool_has_its_settings_and_they_count_as_no_drift():
    assert each(lambda host: kubelet_runs_with(host)["maxPods"]) == [110, 60, 110]
    assert kubelet_runs_with("w1")["evictionHard"] == {"nodefs.available": "200Mi", "memory.available": "150Mi"}
    assert each(backlog) == ["4096", "8000", "4096"]
    assert each(lambda host: bool(on(host, "command -v conntrack || true"))) == [False, True, False]
    assert in_pod("w2", "cat /sys/class/net/eth0/mtu") == "1400\n"
    assert "evictionHard" not in run("playbooks/verify.yml").succeeded().output


def test_a_change_restarts_only_that_kubelet_and_what_is_dropped_goes(tmp_path):
    others, pods = [pid("cp1", "kubelet"), pid("w2", "kubelet")], [pod.metadata.uid for pod in hello_pods()]
    site_with(tmp_path, w1={"node_kubelet_config": {}, "sysctls": {}}).succeeded()
    assert (kubelet_runs_with("w1")["maxPods"], backlog("w1")) == (110, "4096")
    assert "somaxconn" not in on("w1", "cat /etc/sysctl.d/*portside*")
    site().succeeded()
    assert (kubelet_runs_with("w1")["maxPods"], backlog("w1")) == (60, "8000")
    assert [pid("cp1", "kubelet"), pid("w2", "kubelet")] == others
    assert [pod.metadata.uid for pod in hello_pods()] == pods


def test_a_value_that_one_kernel_refuses_takes_every_node_back(tmp_path):
    good = {"sysctls": {"net.core.somaxconn": 9000}, "node_kubelet_config": {"maxPods": 70}}
    failed = site_with(tmp_path, w1=good, w2={"sysctls": {"net.core.somaxconn": 9000, "net.ipv4.tcp_rmem": "much"}})
    failed.failed_with("the kernel refuses net.ipv4.tcp_rmem = much", "old settings again")
    assert (each(backlog), kubelet_runs_with("w1")["maxPods"]) == (["4096", "8000", "4096"], 60)
    assert site().succeeded().changed == dict.fromkeys(NODES, 0)


def test_a_field_with_which_the_kubelet_exits_is_rolled_back(tmp_path):
    site_with(tmp_path, w2={"node_kubelet_config": {"systemReserved": {"memory": "900Gi"}}}).failed_with("rolled back")
    assert "systemReserved" not in kubelet_runs_with("w2")
    assert site().succeeded().changed == dict.fromkeys(NODES, 0)


def test_a_pools_cpu_policy_drains_its_node_and_the_dry_run_says_so(tmp_path):
    dry = site_with(tmp_path, "--check", w2={"node_kubelet_config": STATIC}).succeeded()
    assert ("cordon w2" in dry.text, "cordon w1" in dry.text, policy("w2")) == (True, False, "none")
    site_with(tmp_path, w2={"node_kubelet_config": STATIC}).succeeded()
    assert (each(policy), cordoned()) == (["none", "none", "static"], [])
    assert {pod.spec.node_name for pod in hello_pods()} == {"w1"}


def test_the_clusters_cpu_policy_drains_each_node_in_turn():
    assert "cordon cp1" in site(kubelet_config={**OF_LAB, **STATIC}).succeeded().text
    assert (each(policy), cordoned()) == (["static"] * 3, [])
    site().succeeded()
    assert (each(policy), cordoned()) == (["none"] * 3, [])
    assert_ingress_answers(*NODES)


def test_a_node_that_a_killed_change_left_cordoned_is_opened(tmp_path):
    (tmp_path / "own.json").write_text(json.dumps({"all": {"hosts": {"w2": {"portside_node_kubelet_config": STATIC}}}}))
    assert not site("-i", tmp_path / "own.json", kill_when=cordoned).ok
    site().succeeded()
    assert (policy("w2"), cordoned()) == ("none", [])


def test_workloads_are_let_onto_the_control_plane_and_the_mtu_changes():
    changed = site(schedule_on_control_planes=True, cni_mtu=1300).succeeded()
    assert kubectl("get", "node/cp1", "-ojsonpath={.spec.taints}") == ""
    assert (in_pod("w2", "cat /sys/class/net/eth0/mtu"), "keep their old MTU" in changed.text) == ("1300\n", True)
    site().succeeded()
    assert "control-plane" in kubectl("get", "node/cp1", "-ojsonpath={.spec.taints}")


def test_a_worker_that_registers_late_has_its_fields_and_taints_on_record(tmp_path):
    own = {"node_kubelet_config": {"maxPods": 50}, "node_taints": ["pool=batch:NoSchedule"]}
    run("playbooks/remove_node.yml", remove_nodes="w2", confirm=True).succeeded()
    kubectl("apply", "--filename=-", stdin=NO_NEW_NODES)
    with ThreadPoolExecutor() as pool:
        joining = pool.submit(site_with, tmp_path, w2=own)
        try:
            eventually(lambda: on("w2", "journalctl --unit=kubelet | grep no-new-nodes"), 180)
            time.sleep(10)  # kubeadm join ends meanwhile
        finally:
            kubectl("delete", "--filename=-", stdin=NO_NEW_NODES)
    joining.result().succeeded()
    assert "batch" in kubectl("get", "node/w2", "-ojsonpath={.spec.taints}")
    assert site_with(tmp_path, w2=own).succeeded().changed == dict.fromkeys(NODES, 0)
    site().succeeded()
    assert kubectl("get", "node/w2", "-ojsonpath={.spec.taints}") == ""
