"""reboot.yml on containers, which are started again when they have shut down."""

from tests.support.cluster import NODES, assert_ingress_answers, cordoned, kubelet_runs_with, labctl, on, run
from tests.support.life import restarting


def test_the_dry_run_reboots_nothing():
    with restarting(*NODES) as order:
        assert "cordon w2" in run("playbooks/reboot.yml", "--check").succeeded().text
    assert (order, cordoned()) == ([], [])


def test_each_node_has_its_turn_and_keeps_its_settings():
    with restarting(*NODES) as order:
        run("playbooks/reboot.yml").succeeded()
    assert (order, cordoned()) == (["cp1", "w1", "w2"], [])
    assert (on("w1", "sysctl -n net.core.somaxconn"), kubelet_runs_with("w1")["maxPods"]) == ("8000\n", 60)
    assert_ingress_answers(*NODES)


def test_it_stops_at_the_first_node_that_does_not_return():
    with restarting("w2") as order:
        run("playbooks/reboot.yml", "--limit", "workers", timeout_scale=0.1).failed_with("w1 has not come back")
    assert (order, cordoned()) == ([], ["w1"])
    labctl("start", "w1")
