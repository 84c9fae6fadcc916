"""Break the lab's cluster for a while, as a bad day would."""

import json
import os
from contextlib import contextmanager

from tests.support.cluster import kubectl, on, run
from tests.support.life import etcdctl

# Holds a new cluster with room to spare.
SMALL_QUOTA = {"quota-backend-bytes": 16 * 2**20}


def verify(*arguments, **settings):
    return run("playbooks/verify.yml", *arguments, **settings)


def assert_unhealthy(done, *phrases):
    assert "The cluster is healthy." not in done.failed_with(*phrases).text


@contextmanager
def dropping(host, chain, *rules, table="filter"):
    for rule in rules:
        on(host, f"iptables -t {table} -I {chain} {rule} -j DROP")
    try:
        yield
    finally:
        for rule in rules:
            on(host, f"iptables -t {table} -D {chain} {rule} -j DROP")


def pod_subnet(node):
    return kubectl("get", "node", node, "-ojsonpath={.spec.podCIDR}")


def add_ballast(name):
    """A ConfigMap of 800 kB. False if etcd is full."""
    item = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "labels": {"ballast": "yes"}}}
    try:
        data = {"data": os.urandom(400_000).hex()}
        kubectl("create", "-f-", stdin=json.dumps({**item, "data": data}))
    except AssertionError as error:
        assert "database space exceeded" in str(error)
        return False
    return True


def fill_etcd(prefix, with_history=False):
    """Until it raises its alarm. With history, each object is deleted again, so that old revisions fill it."""
    for number in range(200):
        if not add_ballast(f"{prefix}-{number}"):
            assert "NOSPACE" in alarms("cp1")[0]
            return
        if with_history:
            kubectl("delete", "configmap", f"{prefix}-{number}")
    raise AssertionError("etcd does not fill up")


def alarms(host):
    return etcdctl(host, "alarm list").splitlines()
