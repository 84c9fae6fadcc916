"""Every host is lost, and the backup of test_restores.py is all that is left."""

from tests.lab.inventory import COREFILE
from tests.support.cluster import ARTIFACTS, assert_ingress_answers, kubectl, labctl, run
from tests.support.life import nodes, running

BACKUP = ARTIFACTS.with_name("backups") / "cluster.tar.gz"


def test_a_new_corefile_is_restored_although_no_worker_is_left_to_run_coredns():
    for host in {"cp2", *running()}:
        labctl("remove", host)
    labctl("up", "cp1")
    corefile = COREFILE.replace("cache 30", "cache 20")
    run("playbooks/restore.yml", snapshot=str(BACKUP), confirm=True, corefile=corefile).succeeded()
    assert "cache 20" in kubectl("get", "configmap", "coredns", "-nkube-system", "-oyaml")
    assert nodes() == {"cp1": True}
    assert_ingress_answers("cp1")
