"""etcd fills up, on one control plane and then on three."""

import json

from tests.support.cluster import kubectl, labctl, run, site
from tests.support.faults import SMALL_QUOTA, add_ballast, alarms, assert_unhealthy, fill_etcd, verify
from tests.support.life import etcdctl, flag_on, running

QUOTA = "quota-backend-bytes"
DOUBLE = {QUOTA: 2 * SMALL_QUOTA[QUOTA]}


def size(host):
    return json.loads(etcdctl(host, "endpoint status -w json"))[0]["Status"]["dbSize"]


def assert_is_cured(quota):
    assert [flag_on(host, QUOTA, "etcd") for host in running("cp")] == [[str(quota)]] * len(running("cp"))
    assert str(quota) in kubectl("get", "configmap", "kubeadm-config", "-nkube-system", "-oyaml")
    assert alarms("cp1") == []
    assert add_ballast(f"after-{quota}")


def test_an_etcd_that_is_nearly_full_gets_a_warning():
    site(etcd_args=SMALL_QUOTA).succeeded()
    while size("cp1") < 0.8 * SMALL_QUOTA[QUOTA]:
        assert add_ballast(f"some-{size('cp1')}-{len(kubectl('get', 'configmaps', '-oname'))}")
    assert "% full. The etcd member cp1 takes" in verify().succeeded().text


def test_a_full_etcd_is_named_and_takes_a_larger_quota():
    fill_etcd("first")
    assert_unhealthy(verify(), "etcd is full, and takes no writes (alarm NOSPACE)")
    site(etcd_args=SMALL_QUOTA).failed_with("etcd is full", f"set {QUOTA}: ", "No host was changed")
    site(etcd_args=DOUBLE).succeeded()
    assert_is_cured(DOUBLE[QUOTA])


def test_three_members_are_defragmented_which_ends_the_alarm():
    labctl("up", "cp2", "cp3")
    site(etcd_args=DOUBLE).succeeded()
    fill_etcd("history", with_history=True)
    run("playbooks/defragment.yml").succeeded()
    assert max(map(size, running("cp"))) < 0.7 * DOUBLE[QUOTA]
    assert alarms("cp1") == []


def test_three_full_members_take_a_larger_quota():
    fill_etcd("second")
    site(etcd_args={QUOTA: 4 * DOUBLE[QUOTA]}).succeeded()
    assert_is_cured(4 * DOUBLE[QUOTA])
