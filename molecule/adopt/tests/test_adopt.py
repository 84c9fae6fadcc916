"""A cluster from a shell script becomes ours. Each test starts from the cluster that the one before leaves."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import yaml

from tests.lab import layout
from tests.support import plain_kubeadm, playbooks
from tests.support.cluster import (
    ARTIFACTS,
    apiserver_flag,
    command,
    environment,
    everywhere,
    in_pod,
    kubectl,
    kubelet_runs_with,
    labctl,
    on,
    pod_proxy_variables,
)
from tests.support.life import nodes, processes
from tests.support.plain_kubeadm import (
    ADOPTED,
    PASSWORDS,
    PLUGINS,
    WRITTEN_INVENTORY,
    adopt,
    api_objects,
    app_containers,
    files_of,
    inventory_of,
    objects_with_password,
    packaged_files,
    program_of,
    run_adopted,
)

HOSTS = ["cp1", "w1"]
AS_KUBELET = "kubectl --kubeconfig=/etc/kubernetes/kubelet.conf --request-timeout=2s"
NEW = {**PLUGINS, "kubernetes_version": "1.34.3"}


def test_site_yml_refuses_the_scripts_cluster_and_points_to_the_manual():
    plain_kubeadm.build(["cp1"], ["w1"])
    plain_kubeadm.add_flag_by_hand("cp1", "--event-ttl=3h")
    on(
        "w1",
        """
        echo 'maxPods: 50' >>/var/lib/kubelet/config.yaml
        echo KUBELET_EXTRA_ARGS=--max-open-files=900000 >/etc/default/kubelet
        printf '[Service]\\nEnvironmentFile=/etc/environment\\n' >/etc/systemd/system/containerd.service.d/proxy.conf
        systemctl daemon-reload; systemctl restart kubelet
        """,
    )
    kubectl("label", "node", "w1", "disk=ssd")
    kubectl("taint", "node", "w1", "slow=yes:PreferNoSchedule")
    playbooks.playbook("site.yml", "-i", layout.INVENTORY).failed_with("portside.k8s.adopt", "docs/adopting.md")
    assert (layout.PROJECT / "docs/adopting.md").exists()


def test_reading_it_through_its_control_plane_changes_nothing():
    plain_kubeadm.await_pods()
    files, objects = list(map(files_of, HOSTS)), api_objects()
    done = adopt(inventory_of("cp1"), "-vvv", confirm=True).succeeded()
    assert list(map(files_of, HOSTS)) == files
    assert api_objects() == objects
    assert done.changed == {"cp1": 0, "w1": 0}
    assert not [text for text in PASSWORDS if text in done.output + ADOPTED.read_text()]
    report = done.output.rpartition("TASK [Summary]")[2]
    for line in (
        "cp1: /etc/kubernetes/manifests/kube-apiserver.yaml",
        "cp1, w1: /etc/environment (any user can read it)",
        "DaemonSet kube-system/kube-proxy",
        "cp1: restart the API server",
        "w1: The kubelet has --max-open-files",
        '"192.168.*" matches nothing',
    ):
        assert f"\n  {line}" in report or f": {line}" in report


def test_the_files_have_what_differs_from_the_defaults_and_every_host():
    found = yaml.load(ADOPTED.read_text(), yaml.BaseLoader)
    policy, *others = found.pop("portside_control_plane_files")
    assert (policy["content"], others) == (on("cp1", "cat /etc/kubernetes/audit/policy.yaml"), [])
    assert [each["name"] for each in found.pop("portside_apiserver_volumes")] == ["audit", "audit-log"]
    assert "disable" not in found.pop("portside_corefile")
    assert list(found.pop("portside_cluster_config")) == ["etcd"]
    assert {name.removeprefix("portside_"): value for name, value in found.items() if "adopted_" not in value} == {
        "http_proxy": "http://proxy.example.com:3128",
        "https_proxy": "http://proxy.example.com:3128",
        "proxy_username": "svc",
        "proxy_password": "{{ vault_proxy_password }}",
        "no_proxy": [".corp.example.com"],
        "kubernetes_version": "1.33.4",
        "containerd": "existing",
        "containerd_config": {"plugins": {"io.containerd.grpc.v1.cri": {"restrict_oom_score_adj": "true"}}},
        "packages": ["containerd"],
        "adopted_node_labels": {"w1": {"disk": "ssd"}},
        "adopted_node_taints": {"w1": ["slow=yes:PreferNoSchedule"]},
        "adopted_node_kubelet_config": {"w1": {"maxPods": "50"}},
        "pod_cidr": "10.200.0.0/16",
        "service_cidr": "10.112.0.0/12",
        "cert_sans": ["k8s.corp.example.com"],
        "cni": "none",
        "ingress": "none",
        "apiserver_args": {
            "audit-log-path": "/var/log/kubernetes/audit.log",
            "audit-policy-file": "/etc/kubernetes/audit/policy.yaml",
            "event-ttl": "3h",
            "shutdown-watch-termination-grace-period": "2s",
        },
        "kubelet_config": {
            "evictionHard": {"memory.available": "100Mi", "nodefs.available": "200Mi"},
            "imageGCHighThresholdPercent": "100",
        },
        "kube_proxy_config": {"conntrack": {"maxPerCore": "0"}},
    }
    listed = json.loads(command("ansible-inventory", "-i", WRITTEN_INVENTORY, "--list"))
    assert (listed["control_plane"]["hosts"], listed["workers"]["hosts"]) == (["cp1"], ["w1"])


def test_what_cannot_be_adopted_is_refused_with_every_reason_at_once():
    on("cp1", "touch /etc/kubernetes/kubelet.env")
    on(
        "w1",
        """
        mkdir -p /etc/rancher/k3s
        sed -i.old 's|ARGS="|&--container-runtime-endpoint=unix:///run/crio/crio.sock |' /var/lib/kubelet/*-flags.env
        printf '#!/bin/sh\\necho v1.29.1\\n' >/usr/local/bin/kubeadm; chmod +x /usr/local/bin/kubeadm
        """,
    )
    done = adopt(WRITTEN_INVENTORY, take_over=True)
    on("cp1", "rm /etc/kubernetes/kubelet.env")
    on("w1", "rm -r /etc/rancher /usr/local/bin/kubeadm")
    on("w1", "cd /var/lib/kubelet; mv kubeadm-flags.env.old kubeadm-flags.env")
    done.failed_with(
        "cp1: it has /etc/kubernetes/kubelet.env, so kubespray has set it up",
        "w1: it has /etc/rancher/k3s, so k3s has set it up",
        "w1: its container runtime is at unix:///run/crio/crio.sock",
        "Kubernetes 1.29 is a version that this release does not know",
        "mixed minor versions: 1.29 in the installed kubeadm on w1; 1.33 in",
    )
    assert [on(host, "ls /var/lib | grep portside || true") for host in HOSTS] == ["", ""]


def test_a_take_over_that_is_killed_is_finished_by_the_next_and_nothing_restarts():
    before = app_containers(), processes(HOSTS)
    adopt(WRITTEN_INVENTORY, take_over=True, kill_when=lambda: on("w1", "ls /var/lib | grep portside || true"))
    (backup,) = (ARTIFACTS / "backups").glob("*.tar.gz")
    assert json.loads(command("tar", "-xOf", backup, "backup.json"))["nodes"] == HOSTS
    adopt(WRITTEN_INVENTORY, take_over=True).succeeded()
    assert adopt(WRITTEN_INVENTORY, take_over=True).succeeded().changed == {"cp1": 0, "w1": 0}
    assert (app_containers(), processes(HOSTS)) == before
    assert "The cluster is healthy." in run_adopted("playbooks/verify.yml", WRITTEN_INVENTORY).succeeded().text


def test_site_yml_takes_the_password_out_of_the_pods_and_then_changes_nothing():
    before = app_containers()
    assert len(before) == 2 and objects_with_password()
    run_adopted("site.yml", WRITTEN_INVENTORY).succeeded()
    assert run_adopted("site.yml", WRITTEN_INVENTORY).succeeded().changed == {"cp1": 0, "w1": 0}
    assert objects_with_password() == []
    assert [pod_proxy_variables(each) for each in ("kube-apiserver", "kube-scheduler", "kube-proxy")] == [{}] * 3
    assert apiserver_flag("event-ttl") == everywhere("3h")
    assert "10.112.0.0/12" in environment("w1", "containerd")["no_proxy"]
    assert "192.168.*" not in environment("w1", "containerd")["no_proxy"]
    assert [program_of(host, "kubelet") for host in HOSTS] == ["/usr/bin/kubelet"] * 2
    assert [on(host, "ls /usr/local/bin | grep -x 'kube...' || true") for host in HOSTS] == ["", ""]
    assert app_containers() == before


def test_reading_it_again_keeps_the_settings():
    before = ADOPTED.read_text()
    assert "runs this cluster already" in adopt(WRITTEN_INVENTORY, take_over=True).succeeded().text
    assert ADOPTED.read_text() == before


def test_it_gains_a_bare_worker():
    before = app_containers()
    labctl("up", "w2")
    plain_kubeadm.script("w2", "network")
    run_adopted("site.yml", inventory_of(*HOSTS, "w2"), **PLUGINS).succeeded()
    assert nodes() == {"cp1": True, "w1": True, "w2": True}
    assert in_pod("w2", "wget -qO- http://hello.default.svc.cluster.local").startswith("Hello from hello-")
    assert (program_of("w2", "containerd"), kubelet_runs_with("w2")["maxPods"]) == ("/usr/bin/containerd", 110)
    assert app_containers() == before


def test_the_upgrade_moves_each_drained_node_to_our_programs():
    running = [each.partition("//")[2] for each in app_containers()]
    with ThreadPoolExecutor() as pool:
        upgrade = pool.submit(run_adopted, "playbooks/upgrade.yml", inventory_of(*HOSTS, "w2"), **NEW)
        while not upgrade.done():
            tasks = on("w1", "ctr --namespace=k8s.io tasks list | grep RUNNING")
            node = on("w1", f"{AS_KUBELET} get node w1 -oyaml || true")
            if "unschedulable: true" in node:
                break
            assert all(each in tasks for each in running), "the app restarted before its node was drained"
            time.sleep(2)
        upgrade.result().succeeded()
    assert kubectl("get", "nodes", "-ojsonpath={..kubeletVersion}").split() == ["v1.34.3"] * 3
    for host in HOSTS:
        assert program_of(host, "kubelet") == "/usr/local/bin/kubelet"
        assert on(host, "kubeadm version -oshort; kubectl version --client").count("v1.34.3") == 2
        assert (program_of(host, "containerd"), packaged_files(host)) == ("/usr/bin/containerd", "")
    assert apiserver_flag("event-ttl") == everywhere("3h")
    assert (kubelet_runs_with("w1")["maxPods"], kubelet_runs_with("w1")["maxOpenFiles"]) == (50, 900000)
    kubectl("get", "secrets", "--namespace=kube-public")
    assert "/namespaces/kube-public/secrets" in on("cp1", "cat /var/log/kubernetes/audit.log")


def test_a_reset_leaves_the_packages_and_their_configuration():
    run_adopted("playbooks/reset.yml", inventory_of(*HOSTS, "w2"), confirm=True, **NEW).succeeded()
    for host in HOSTS:
        assert packaged_files(host) == ""
        assert on(host, "find /etc /usr/local /var/lib -iname '*portside*' -o -path '/usr/local/bin/*'") == ""
        assert "path=/usr/bin/kubelet " in on(host, "systemctl show --property=ExecStart kubelet")
        assert "SystemdCgroup = true" in on(host, "systemctl is-active containerd; cat /etc/containerd/config.toml")
