"""A member's name, its taints when it joins, and Secrets that are encrypted later."""

import json
import subprocess

from tests.support.cluster import KUBECONFIG, kubectl, labctl, on, run, site
from tests.support.life import nodes


def test_a_worker_registers_with_its_taints_and_they_are_ours_to_remove(tmp_path):
    labctl("up", "w3")
    watch = ["kubectl", f"--kubeconfig={KUBECONFIG}", "get", "nodes", "--field-selector=metadata.name=w3", "--watch"]
    with subprocess.Popen([*watch, '-ojsonpath={.spec.taints}{"\\n"}'], stdout=subprocess.PIPE, text=True) as watching:
        try:
            site("--limit", "w3", node_taints=["dedicated=db:NoSchedule"]).succeeded()
        finally:
            watching.kill()
        at_first = json.loads(watching.stdout.readline())
    assert {"key": "dedicated", "value": "db", "effect": "NoSchedule"} in at_first
    site().succeeded()
    assert kubectl("get", "node", "w3", "-ojsonpath={.spec.taints}") == ""


def test_a_node_keeps_its_name_when_its_host_gets_another():
    # As release 0.1.0 left it, with the name in no file.
    on("w3", "sed -i 's/--hostname-override=w3 //' /var/lib/kubelet/kubeadm-flags.env")
    on("w3", "hostname w3-new; systemctl restart kubelet")
    site().succeeded()
    on("w3", "hostname w3-newer; systemctl restart kubelet")
    site(node_name="{{ inventory_hostname }}").succeeded()
    assert nodes() == dict.fromkeys(["cp1", "w1", "w2", "w3"], True)


def test_a_renamed_worker_is_removed_and_another_programs_data_stays():
    on("w3", "mkdir -p /var/lib/etcd/member /var/lib/cni/networks/podman")
    on("w3", "touch /var/lib/etcd/member/db /var/lib/cni/networks/podman/10.88.0.2")
    try:
        removed = run("playbooks/remove_node.yml", "--diff", remove_nodes="w3", confirm=True).succeeded()
        left = on("w3", "find /var/lib/etcd /var/lib/cni -type f || true").split()
    finally:
        labctl("remove", "w3")
    assert left == ["/var/lib/etcd/member/db", "/var/lib/cni/networks/podman/10.88.0.2"]
    assert "cordon w3" in removed.text
    assert sorted(nodes()) == ["cp1", "w1", "w2"]


def test_secrets_that_are_encrypted_later_leave_no_plain_copy_in_etcds_file():
    def copies():
        return int(on("cp1", "sync; grep -ac once-in-the-clear /var/lib/etcd/member/snap/db || true"))

    kubectl("create", "secret", "generic", "early", "--from-literal=key=once-in-the-clear")
    site().succeeded()  # etcd has written it to its file by now
    assert copies() > 0
    site(encrypt_secrets=True).succeeded()
    assert copies() == 0
    site(allow_irreversible=True).succeeded()
