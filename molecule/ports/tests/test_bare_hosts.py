"""What only a host can refuse, before any host is changed."""

from tests.support.cluster import fingerprints, on, site
from tests.support.playbooks import eventually

HOSTS = ("cp1", "w1")


def test_a_range_that_takes_the_kernels_source_ports_and_a_program_on_port_80_are_refused():
    on("w1", "systemd-run --unit=squatter python3 -m http.server 80")
    eventually(lambda: on("w1", "ss -Hltn | grep :80"))
    before = fingerprints(HOSTS)
    run = site(node_port_range="80-55000", ingress="traefik")
    on("w1", "systemctl stop squatter")
    run.failed_with(
        "cp1, w1: portside_node_port_range: 80-55000 leaves the kernel 5999 of its source ports 32768-60999",
        "w1: port 80 is in use by python3",
    )
    assert fingerprints(HOSTS) == before


def test_somebody_else_reserves_source_ports():
    on("w1", "echo net.ipv4.ip_local_reserved_ports = 8080,45000 >/etc/sysctl.d/50-theirs.conf")
    assert "8080,45000" in on("w1", "sysctl -p /etc/sysctl.d/50-theirs.conf")
