"""Nodes die, are replaced and are removed. Each test starts from the cluster that the one before leaves."""

import time

from tests.support.cluster import assert_ingress_answers, fingerprints, kubectl, labctl, on, power_cycle, run, site
from tests.support.life import holders, members, nodes, polling_the_api, replace_with_blank, report, running
from tests.support.playbooks import eventually

PLANES = ["cp1", "cp2", "cp3"]


def remove(names, *arguments):
    return run("playbooks/remove_node.yml", *arguments, remove_nodes=names, confirm=True)


def identity():
    return kubectl("get", "namespace", "kube-system", "-ojsonpath={.metadata.uid}")


def test_the_api_outlives_the_control_plane_that_has_the_address(capsys):
    (holder,) = holders(PLANES)
    with polling_the_api() as client:
        labctl("stop", holder)
        time.sleep(20)  # long enough for a second gap to show
    labctl("start", holder)
    report(capsys, f"the loss of a control plane: the longest gap is {client.gap:.1f} s")
    eventually(lambda: on(holder, "curl -fsk https://localhost:6443/readyz"), 180)
    assert len(holders(PLANES)) == 1
    assert client.gap < 5


def test_a_run_goes_on_without_the_first_control_plane_but_changes_no_other():
    labctl("stop", "cp1")
    site("--limit", "w2", node_labels={"seen": "yes"}).succeeded()
    assert kubectl("get", "nodes", "-lseen=yes", "-oname") == "node/w2\n"
    site(scheduler_args={"v": "1"}).failed_with("the etcd member cp1 is not healthy", "unreachable=1")


def test_no_removal_loses_the_quorum_or_goes_unconfirmed():
    before = fingerprints(("cp2", "cp3", "w2"))
    remove("cp2").failed_with("etcd would lose its quorum, as cp1 is down")
    remove("w22").failed_with("has no node w22. Did you mean w2?")
    run("playbooks/remove_node.yml", remove_nodes="w2").failed_with("portside_confirm=true")
    assert "delete the node w2" in remove("w2", "--check", "--diff").succeeded().text
    assert fingerprints(("cp2", "cp3", "w2")) == before
    assert members("cp2") == PLANES


def test_a_blank_machine_replaces_the_first_control_plane():
    cluster = identity()
    replace_with_blank("cp1")
    site().succeeded()
    assert identity() == cluster
    assert members("cp1") == PLANES
    assert nodes() == dict.fromkeys([*PLANES, "w1", "w2"], True)
    assert kubectl("get", "secrets", "-nkube-system", "-oname") == ""


def test_the_app_answers_after_every_node_was_off():
    power_cycle(*PLANES, "w1", "w2")
    eventually(lambda: kubectl("get", "--raw=/readyz"), 300)
    eventually(lambda: assert_ingress_answers(*PLANES, "w1", "w2"), 300)


def test_a_dead_worker_and_a_live_control_plane_are_removed():
    route = kubectl("get", "node", "w2", "-ojsonpath={.spec.podCIDR}")
    labctl("stop", "w2")
    remove(["w2", "cp3"]).succeeded()
    assert sorted(nodes()) == ["cp1", "cp2", "w1"]
    assert members("cp1") == ["cp1", "cp2"]
    assert route not in on("w1", "ip route")
    assert (
        on(
            "cp3",
            "find /etc /usr/local /usr/libexec /var/lib /run -iname '*portside*'; pgrep 'keepalived|kube|etcd' || true",
        )
        == ""
    )
    assert set(remove(["w2", "cp3"]).succeeded().changed.values()) == {0}


def test_a_control_plane_that_is_reset_alone_leaves_etcd_first():
    labctl("remove", "cp3")
    run("playbooks/reset.yml", "--limit", "cp2", confirm=True).succeeded()
    assert members("cp1") == ["cp1"]
    assert eventually(lambda: kubectl("get", "--raw=/readyz")) == "ok"
    assert holders(running("cp")) == ["cp1"]
