"""Restores onto one blank host, after every node is lost. The first test uses the backup of test_restores.py."""

from tests.lab.inventory import COREFILE
from tests.support.backups import restore
from tests.support.cluster import assert_ingress_answers, kubectl, labctl, run, site
from tests.support.life import nodes, replace_with_blank, running


def test_the_pods_of_workers_that_are_gone_run_on_the_node_that_is_left():
    for host in {"cp2", *running()}:
        labctl("remove", host)
    labctl("up", "cp1")
    restore().succeeded()
    # No wait here: restore.yml must have waited for the inventory's manifests itself.
    ready = kubectl("get", "pods", "-lapp=hello", "-ojsonpath={.items[*].status.containerStatuses[*].ready}")
    assert (ready, nodes()) == ("true true", {"cp1": True})
    assert_ingress_answers("cp1")
    assert site().succeeded().changed == {"cp1": 0}


def test_the_only_node_is_restored_although_the_corefile_has_changed_since(tmp_path):
    run("playbooks/backup.yml", snapshot=str(tmp_path / "one.tar.gz")).succeeded()
    replace_with_blank("cp1")
    restore(snapshot=tmp_path / "one.tar.gz", corefile=COREFILE.replace("cache 30", "cache 20")).succeeded()
    assert "cache 20" in kubectl("get", "configmap", "coredns", "-nkube-system", "-oyaml")
    assert_ingress_answers("cp1")
