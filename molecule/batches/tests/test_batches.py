"""Workers take a change as one node and then batches. The watch of a node lasts 15 s, which tells the batches apart."""

import json
from itertools import pairwise

from tests.lab import layout
from tests.support.cluster import kubelet_runs_with, on, site

WORKERS = [f"w{number}" for number in range(1, 7)]
NODES = ["cp1", *WORKERS]
OF_LAB = json.loads(layout.INVENTORY.read_text())["all"]["vars"]


def starts(unit):
    asked = f"systemctl show --property=ExecMainStartTimestampMonotonic --value {unit}"
    return {host: int(on(host, asked)) / 1e6 for host in NODES}


def batches(unit, before):
    """The hosts on which the service has restarted, in groups that did so together. All share the machine's clock."""
    restarted = sorted((when, host) for host, when in starts(unit).items() if when != before[host])
    found = [{restarted[0][1]}]
    for (earlier, _), (when, host) in pairwise(restarted):
        if when - earlier > 12:
            found.append(set())
        found[-1].add(host)
    return found


def by_host(values):
    return f"{{{{ {json.dumps(values)}[inventory_hostname] | default({{}}) }}}}"


def test_the_clusters_kubelet_field_goes_to_the_control_plane_then_one_worker_then_batches():
    before = starts("kubelet")
    site(kubelet_config={**OF_LAB["portside_kubelet_config"], "maxPods": 90}).succeeded()
    assert batches("kubelet", before) == [{"cp1"}, {"w1"}, {"w2", "w3", "w4"}, {"w5", "w6"}]
    assert {kubelet_runs_with(host)["maxPods"] for host in NODES} == {90}
    site(serial="100%").succeeded()


def test_the_worker_that_goes_first_alone_is_one_that_changes():
    before = starts("containerd")
    pool = {key: {"debug": {"level": "warn"}} for key in WORKERS[2:]}
    config = f"{{{{ lab_containerd | combine({by_host(pool)[2:-2]}) }}}}"
    site(
        "-e", json.dumps({"lab_containerd": OF_LAB["portside_containerd_config"]}), containerd_config=config
    ).succeeded()
    assert batches("containerd", before) == [{"w3"}, {"w4", "w5", "w6"}]
    site(serial="100%").succeeded()


def test_a_failure_in_a_batch_rolls_back_its_neighbours_and_the_earlier_nodes_and_spares_the_later_ones():
    before = starts("kubelet")
    fields = {**{key: {"maxPods": 80} for key in WORKERS}, "w3": {"systemReserved": {"memory": "900Gi"}}}
    site(node_kubelet_config=by_host(fields)).failed_with("rolled back", "Each node has its old settings again")
    assert set().union(*batches("kubelet", before)) == {"w1", "w2", "w3", "w4"}
    assert {kubelet_runs_with(host)["maxPods"] for host in NODES} == {110}
    assert site().succeeded().changed == dict.fromkeys(NODES, 0)
