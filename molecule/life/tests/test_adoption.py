"""On a host that the reset has left, a shell script builds a cluster of one node, which we adopt.

The scenarios adopt and adopt-ha do this with more nodes and edits. This part of them is short enough for every push.
"""

from tests.support import plain_kubeadm
from tests.support.cluster import kubectl
from tests.support.plain_kubeadm import (
    WRITTEN_INVENTORY,
    adopt,
    app_containers,
    inventory_of,
    objects_with_password,
    packaged_files,
    program_of,
    run_adopted,
)


def test_it_is_taken_over_and_its_app_keeps_running():
    plain_kubeadm.build(["cp1"], [])
    before = app_containers()
    adopt(inventory_of("cp1"), take_over=True).succeeded()
    run_adopted("site.yml", WRITTEN_INVENTORY).succeeded()
    assert run_adopted("site.yml", WRITTEN_INVENTORY).succeeded().changed == {"cp1": 0}
    assert (len(before), app_containers(), objects_with_password()) == (2, before, [])
    assert program_of("cp1", "kubelet") == "/usr/bin/kubelet"


def test_an_upgrade_at_its_own_version_moves_it_to_our_programs():
    run_adopted("playbooks/upgrade.yml", WRITTEN_INVENTORY).succeeded()
    assert (program_of("cp1", "kubelet"), packaged_files("cp1")) == ("/usr/local/bin/kubelet", "")
    assert kubectl("get", "nodes", "-ojsonpath={..kubeletVersion}") == "v1.33.4"
