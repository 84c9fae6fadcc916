"""The ingress's address and further ports. Each test starts from the cluster that the one before leaves."""

import socket
import time
from contextlib import suppress

from tests.support.application import VIP, holders
from tests.support.cluster import NODES, assert_ingress_answers, curl, kubectl, labctl, on, run, site
from tests.support.life import polling, report, restarting
from tests.support.playbooks import eventually

WEB, DATABASE = f"http://{VIP}/", f"http://{VIP}:5432/"
# For the address of kubernetes.default.svc.apps.internal.
QUESTION = b"ab\1\0\0\1\0\0\0\0\0\0\nkubernetes\7default\3svc\4apps\10internal\0\0\1\0\1"
ON_WORKERS = {"ingress_node_selector": {"edge": "yes"}}


def assert_all_ports_answer(address=VIP):
    def check():
        assert curl(f"http://{address}/").startswith("Hello")
        assert curl(f"https://{address}/").startswith("Hello")
        assert curl(f"http://{address}:5432/") == "first-greeting\n"
        with socket.socket(type=socket.SOCK_DGRAM) as link:
            link.settimeout(2)
            link.connect((address, 5353))
            link.send(QUESTION)
            assert link.recv(512).endswith(socket.inet_aton("10.112.0.1"))

    eventually(check, 30)


def published():
    return kubectl("get", "ingress", "hello", "-ojsonpath={..loadBalancer.ingress[*].ip}").split()


def move_the_pods_away_from(host):
    """So that what a client sees is the address's doing."""
    kubectl("cordon", host)
    for namespace, name in (("default", "hello"), ("shop", "shop"), ("kube-system", "coredns")):
        kubectl("rollout", "restart", f"-n{namespace}", f"deployment/{name}")
        kubectl("rollout", "status", f"-n{namespace}", f"deployment/{name}")
    kubectl("uncordon", host)
    time.sleep(7)  # CoreDNS's old pods serve for 5 s more


def test_every_port_answers_on_the_address_and_on_each_node():
    for address in (VIP, *NODES.values()):
        assert_all_ports_answer(address)
    assert (len(holders(NODES)), published()) == (1, [VIP])


def test_a_connection_may_be_idle_for_longer_than_a_request_may_take():
    kubectl(
        "run",
        "echo",
        "-nshop",
        "--image=busybox:latest",
        "--expose",
        "--port=7",
        "--",
        "nc",
        "-ll",
        "-p",
        "7",
        "-e",
        "cat",
    )
    kubectl("wait", "-nshop", "--for=condition=Ready", "pod/echo")
    further = {5432: "shop/shop:80", 7007: "shop/echo:7", 7008: "shop/echo:8", 7009: "shop/none"}
    said = site(ingress_tcp_services=further).succeeded().text
    assert "7008/tcp leads nowhere: the Service shop/echo has no port 8/tcp. It has 7/tcp." in said
    assert "7009/tcp leads nowhere: there is no Service shop/none." in said
    with socket.create_connection((VIP, 7009), timeout=30) as link, suppress(ConnectionResetError):
        assert link.recv(1) == b""
    # The lab has no outside DNS, so CoreDNS logs each name that it tries to ask there.
    assert "none.shop" not in kubectl("logs", "-nkube-system", "-lk8s-app=kube-dns", "--tail=-1")
    with socket.create_connection((VIP, 7007), timeout=5) as link:
        for pause in (0, 65):
            time.sleep(pause)
            link.sendall(b"ping\n")
            assert link.recv(5) == b"ping\n"
    kubectl("delete", "-nshop", "pod/echo", "service/echo", "--force")


def test_the_address_stays_up_while_every_pod_of_the_ingress_is_replaced(capsys):
    with polling(WEB) as web, polling(DATABASE) as database:
        assert "DaemonSet portside-ingress/traefik updated" in site().succeeded().text
    report(capsys, f"a rollout of the ingress: the longest gaps are {web.gap:.1f} s and {database.gap:.1f} s")
    assert max(web.gap, database.gap) < 3


def test_it_follows_the_selector_and_a_traefik_that_hangs():
    kubectl("label", "nodes", "w1", "w2", "edge=yes")
    site(**ON_WORKERS).succeeded()
    assert on("cp1", "pgrep keepalived || true; ls /etc/keepalived/portside* 2>/dev/null || true") == ""
    (holder,) = holders(NODES)
    on(holder, "pkill -STOP -x traefik")
    try:

        def has_moved():
            assert holders(NODES) == [{"w1": "w2", "w2": "w1"}[holder]]

        eventually(has_moved, 20)
        assert_all_ports_answer()
    finally:
        on(holder, "pkill -CONT -x traefik || true")
    kubectl("rollout", "status", "-nportside-ingress", "daemonset/traefik")


def test_the_ports_come_back_when_the_holder_loses_power(capsys):
    (holder,) = holders(NODES)
    move_the_pods_away_from(holder)
    with polling(WEB) as web, polling(DATABASE) as database:
        labctl("stop", holder)
        time.sleep(15)  # long enough for a second gap to show
    assert_all_ports_answer()
    labctl("start", holder)
    report(capsys, f"the loss of the holder: the longest gaps are {web.gap:.1f} s and {database.gap:.1f} s")
    assert max(web.gap, database.gap) < 12
    eventually(lambda: assert_ingress_answers(holder), 180)
    assert len(holders(NODES)) == 1


def test_it_is_passed_on_before_a_drain():
    (holder,) = holders(NODES)
    needs_a_drain = {"cpuManagerPolicy": "static", "reservedSystemCPUs": "0"}
    only_there = f"{{{{ {needs_a_drain} if inventory_hostname == '{holder}' else {{}} }}}}"
    said = site(**ON_WORKERS, node_kubelet_config=only_there).succeeded().text
    assert said.index(f"{holder}: let another node hold {VIP}") < said.index(f"cordon {holder}")
    assert holders(NODES) == [{"w1": "w2", "w2": "w1"}[holder]]
    assert on(holder, "ls /run/portside-ingress-standby 2>/dev/null || true") == ""


def test_it_stays_up_while_its_holder_reboots(capsys):
    site(**ON_WORKERS).succeeded()
    (holder,) = holders(NODES)
    move_the_pods_away_from(holder)
    with polling(WEB) as web, restarting(holder) as order:
        run("playbooks/reboot.yml", "--limit", holder, **ON_WORKERS).succeeded()
    report(capsys, f"a reboot of the holder: the longest gap is {web.gap:.1f} s")
    assert (order, len(holders(NODES))) == ([holder], 1)
    assert web.gap < 3


def test_a_dead_address_fails_the_health_check_and_is_repaired():
    for host in ("w1", "w2"):
        on(host, "systemctl stop portside-ingress-vip")
    run("playbooks/verify.yml", **ON_WORKERS).failed_with(f"Port 80 of {VIP} does not answer")
    assert "start portside-ingress-vip.service" in site(**ON_WORKERS).succeeded().text
    assert_all_ports_answer()


def test_node_port_mode_has_the_same_ports_and_a_service_cannot_have_one():
    site(ingress_mode="node_port").succeeded()
    assert_all_ports_answer()
    kubectl("create", "service", "nodeport", "taker", "--tcp=80", "--node-port=6000")
    site(ingress_mode="node_port", ingress_udp_services={6000: "shop/shop"}).failed_with("Service default/taker has it")
    kubectl("delete", "service", "taker")
    site().succeeded()
    assert_all_ports_answer()


def test_a_node_is_removed_and_then_the_address():
    run("playbooks/remove_node.yml", remove_nodes="w2", confirm=True).succeeded()
    assert on("w2", "find /etc /usr/local /usr/libexec /run -iname '*portside*'; pgrep keepalived || true") == ""
    assert_all_ports_answer()
    labctl("remove", "w2")
    site(ingress_vip="").succeeded()
    assert holders(["cp1", "w1"]) == []

    def has_the_nodes():
        assert published() == ["10.99.0.11", "10.99.0.21"]

    eventually(has_the_nodes)


def test_a_reset_removes_helm_and_keepalived():
    site().succeeded()
    run("playbooks/reset.yml", confirm=True).succeeded()
    for host in ("cp1", "w1"):
        assert on(host, "find /etc /usr/local /usr/libexec /run /root -iname '*portside*' -o -name '*helm*'") == ""
    assert holders(["cp1", "w1"]) == []
