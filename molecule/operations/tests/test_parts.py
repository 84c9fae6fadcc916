"""Parts of a run: by tags, and as roles in a user's own play. It begins with w2 blank, and ends with w2 removed."""

import json
import re

import pytest

from tests.support.cluster import (
    ARTIFACTS,
    PROXY_URL,
    assert_ingress_answers,
    environment,
    fingerprints,
    kubectl,
    on,
    pid,
    roles,
    site,
)
from tests.support.life import nodes

NOTE = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "note", "namespace": "default"}}
TWO_CHANGES = {"manifests": [NOTE], "no_proxy": "parts.example.com"}


def has_note():
    return bool(kubectl("get", "configmap", "note", "--ignore-not-found"))


def has_no_proxy():
    return "parts.example.com" in environment("w1", "containerd")["NO_PROXY"]


def test_a_part_is_refused_where_the_tags_leave_out_one_that_it_needs():
    before = fingerprints(["cp1", "w2"])
    site("--tags", "workers").failed_with("w2: it is not a node yet, so workers cannot run without proxy")
    assert fingerprints(["cp1", "w2"]) == before


def test_tags_take_a_host_to_a_node_in_stages():
    site("--tags", "proxy,node").succeeded()
    on("w2", "test -x /usr/local/bin/kubeadm; test ! -e /etc/kubernetes/kubelet.conf")
    site("--tags", "workers,cni").succeeded()
    assert nodes() == {"cp1": True, "w1": True, "w2": True}


def test_a_tag_runs_its_part_and_no_other():
    done = site("--tags", "manifests", **TWO_CHANGES).succeeded()
    assert (has_note(), has_no_proxy()) == (True, False)
    assert re.search(
        r"Changes:\n  cp1: ConfigMap default/note created\n(.*\n)*Kubeconfig: /\S+/admin.conf\n", done.output
    )


def test_a_skipped_tag_leaves_out_its_part_and_no_other():
    kubectl("delete", "configmap", "note")
    done = site("--skip-tags", "manifests", **TWO_CHANGES).succeeded()
    assert (has_note(), has_no_proxy()) == (False, True)
    assert "\nw1: restart containerd.service\n" in done.output


def test_a_wait_is_announced_before_its_result_and_idle_parts_print_nothing():
    site().succeeded()
    output = site(manifests=[NOTE]).succeeded().output
    announcement = "cp1: waiting for ConfigMap default/note to be ready (at most 300 s)"
    assert output.index(announcement) < output.index("note created")
    assert not re.search(r"TASK \[portside\.k8s\.(proxy|node|workers|cni) ", output)


def test_at_vvv_a_task_shows_its_module_and_options_without_secrets():
    output = site("-vvv", "--check", "--tags", "proxy", "--limit", "w1", https_proxy=PROXY_URL).succeeded().output
    options = json.loads(re.search(r"portside\.k8s\.node_proxy: (\{.*)", output)[1])
    assert (options["state"], options["https_proxy"]) == ("present", "(sealed)")
    assert "w0rd" not in output


def test_variables_and_module_defaults_of_the_users_play_do_not_steer_a_role():
    kubectl("delete", "daemonset", "traefik", "-nportside-ingress")
    own = {"k8s_stage": "production", "k8s_purpose": "shop", "k8s_is_site": True, "k8s_checkpoint": "x"}
    defaults = {"portside.k8s.ingress_traefik": {"state": "absent"}}
    roles("ingress", "verify", play={"vars": own, "module_defaults": defaults}).succeeded()
    assert_ingress_answers("cp1", "w1")


@pytest.mark.parametrize(
    ("play", "fix"), [({"strategy": "free"}, "strategy: linear"), ({"serial": 1}, "Remove `serial`")]
)
def test_a_play_that_would_not_keep_the_nodes_in_turn_is_refused(play, fix):
    before = fingerprints(["cp1", "w1"])
    roles("node", play=play, containerd_config={"debug": {"level": "debug"}}).failed_with(fix)
    assert fingerprints(["cp1", "w1"]) == before


def test_the_first_failure_stops_a_change_in_a_play_without_any_errors_fatal():
    before = pid("w2", "containerd")
    on("w1", "mkdir -p /run/systemd/system/containerd.service.d; cat >/run/systemd/system/containerd.service.d/x.conf",
       stdin="[Service]\nExecStartPre=/bin/sh -c '! grep -q level.=..debug /etc/containerd/config.toml'\n")  # fmt: skip
    try:
        changed = {
            "debug": {"level": "debug"},
            "plugins": {"io.containerd.grpc.v1.cri": {"restrict_oom_score_adj": True}},
        }
        roles("node", play={"hosts": "workers"}, containerd_config=changed).failed_with("was rolled back")
    finally:
        on("w1", "rm -r /run/systemd/system/containerd.service.d; systemctl daemon-reload")
    assert pid("w2", "containerd") == before


def test_verify_may_follow_removal_in_one_play():
    roles("removal", "verify", remove_nodes="w2", confirm=True).succeeded()
    assert nodes() == {"cp1": True, "w1": True}
    assert list(json.loads((ARTIFACTS / "cluster.json").read_text())["nodes"]) == ["cp1", "w1"]
