"""Hosts with a past: firewalls, a containerd, a second interface, swap, and a name server that never answers."""

from pathlib import Path

from tests.support.cluster import NODES, PROXY_URL, fingerprints, on, site

DOCKERS = (Path(__file__).parents[1] / "files/docker.toml").read_text()
APT = f"DEBIAN_FRONTEND=noninteractive apt-get -qq -o Acquire::http::Proxy={PROXY_URL}"
# A unit, as a power cycle gives the host a new network namespace.
SECOND_INTERFACE = """\
[Unit]
Before=network-online.target kubelet.service
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=ip link add nat0 up type veth peer name nat1
ExecStart=ip link set nat1 up
ExecStart=ip address add 192.168.77.15/24 dev nat0
ExecStart=ip route replace default via 192.168.77.1
[Install]
WantedBy=multi-user.target
"""
SWAP_UNIT = "[Swap]\nWhat=/extra\n[Install]\nWantedBy=multi-user.target\n"
ZRAM_SERVICE = "[Service]\nType=oneshot\nExecStart=touch /run/zram-is-on\n[Install]\nWantedBy=multi-user.target\n"


def install(host, *packages):
    on(host, f"{APT} update; {APT} install -y --no-install-recommends {' '.join(packages)}")


def test_an_existing_containerd_must_exist():
    site().failed_with('w1, w2: portside_containerd is "existing", but the host has none')


def test_the_hosts_get_their_past():
    install("cp1", "ufw")
    on("cp1", "ufw allow 22/tcp; ufw allow 443/tcp comment mine; ufw --force enable")
    for host in ("w1", "w2"):
        install(host, "firewalld", "containerd", "iptables")
        on(host, "systemctl enable --now firewalld; firewall-cmd --add-port=7000/tcp")
    on("w1", "mkdir /etc/containerd/conf.d; cd /etc/containerd; cat >config.toml", stdin=DOCKERS)
    on("w1", "cat >/etc/containerd/conf.d/metrics.toml", stdin='version = 2\n[metrics]\naddress = "127.0.0.1:1338"\n')
    for host in ("w1", "w2"):
        on(host, "systemctl restart containerd")
    assert " cri " not in on("w1", "ctr plugins ls")

    for host in ("cp1", "w2"):
        on(host, "cat >/etc/systemd/system/nat.service; systemctl enable --now nat", stdin=SECOND_INTERFACE)
    on("w2", "echo '/swapfile none swap sw 0 0' >>/etc/fstab")
    on("w2", "cat >/etc/systemd/system/extra.swap; systemctl enable extra.swap", stdin=SWAP_UNIT)
    on("w2", "cat >/etc/systemd/system/zramswap.service; systemctl enable zramswap", stdin=ZRAM_SERVICE)
    on("gateway", "iptables -A INPUT -p udp --dport 53 -j DROP")
    assert on("w2", "timeout 3 getent hosts w2 || echo $?") == "124\n"


def test_check_mode_says_why_sudo_is_slow():
    site("--check", "--timeout=4").failed_with("DNS times out on the host's own name", "pass --timeout 120")
    assert "w1" not in on("w1", "cat /etc/hosts")


def test_sudo_stalls_once_and_a_firewall_that_is_to_be_ignored_is_named():
    run = site("--timeout=4", firewall="ignore")
    run.failed_with('(firewalld is active there, and portside_firewall is "ignore")')
    assert run.changed == dict.fromkeys(NODES, 1)
    assert on("w1", "su ops -c 'timeout 3 sudo -n id -u'") == "0\n"


def test_check_mode_lists_the_openings_and_makes_none():
    before = fingerprints(NODES)
    output = site("--check", "--diff").succeeded().output
    assert fingerprints(NODES) == before
    assert "ufw: allow 2379-2380/tcp from 10.99.0.0/24" in output
    assert "write /etc/firewalld/policies/portside-in.xml" in output
    assert "planted-registry-password" not in output
