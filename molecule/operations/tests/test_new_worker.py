"""A worker that is added under --limit is checked against the running cluster."""

from tests.support.cluster import api, fingerprint, kubectl, on, run, site

REJECT = "INPUT -s 10.99.0.21 -p tcp --dport 6443 -j REJECT"


def test_a_clone_behind_a_firewall_is_refused():
    run("playbooks/reset.yml", "--limit", "w1", confirm=True).succeeded()
    kubectl("delete", "node", "w1")
    own_id = on("w1", "cat /etc/machine-id")
    on("w1", "cat >/etc/machine-id", stdin=on("w2", "cat /etc/machine-id"))
    on("cp1", f"iptables -I {REJECT}")
    before = fingerprint("w1")
    refused = site("--limit", "w1", node_name="{{ 'w2' if inventory_hostname == 'w1' else '' }}")
    assert fingerprint("w1") == before
    on("cp1", f"iptables -D {REJECT}")
    on("w1", "cat >/etc/machine-id", stdin=own_id)
    refused.failed_with(
        "w1: it cannot reach cp1 (10.99.0.11) on port 6443: a firewall rejects the connection",
        "is also that of the running node w2. Run `rm /etc/machine-id",
        "w1: its name w2 is also that of the running node w2",
    )


def test_it_joins_once_that_is_put_right():
    assert "[WARNING]" not in site("--limit", "w1", crictl=False).succeeded().output
    assert [node.metadata.name for node in api().list_node().items] == ["cp1", "w1", "w2"]


def test_a_clone_that_is_a_member_only_gets_a_warning():
    own_id = on("w1", "cat /etc/machine-id")
    on("w1", "cat >/etc/machine-id", stdin=on("w2", "cat /etc/machine-id"))
    done = site()
    on("w1", "cat >/etc/machine-id", stdin=own_id)
    assert "is also that of w1, so it is a clone" in done.succeeded().text
