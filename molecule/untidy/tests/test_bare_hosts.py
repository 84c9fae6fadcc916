"""Machines that have been used. What is in the way is refused, and the rest stays for the build."""

from tests.support.cluster import NODES, fingerprints, on, site

IN_THE_WAY = {
    "cp1": (
        "mkdir -p /var/lib/etcd/member /opt/cni; mount -t tmpfs -o noexec none /opt/cni",
        "rm -r /var/lib/etcd; umount /opt/cni",
    ),
    "w1": (
        "mkdir -p /etc/cni/net.d; echo {} >/etc/cni/net.d/05-old.conflist; ip link add cni0 type bridge",
        "rm -r /etc/cni; ip link delete cni0",
    ),
    "w2": (
        """
        cd /etc/systemd/system
        printf '[Service]\\nExecStart=/bin/true\\n[Install]\\nWantedBy=multi-user.target\\n' >k3s-agent.service
        systemctl enable k3s-agent
        mkdir kubelet.service.d
        printf '[Service]\\nExecStart=\\nExecStart=/usr/bin/kubelet\\n' >kubelet.service.d/10-kubeadm.conf
        echo KUBELET_EXTRA_ARGS=--network-plugin=cni >/etc/default/kubelet
        ln -s /mnt/absent /var/lib/kubelet
        """,
        "systemctl disable k3s-agent; cd /etc; rm -r systemd/system/kubelet.service.d default/kubelet /var/lib/kubelet",
    ),
}


def test_all_that_is_in_the_way_is_named_at_once_and_no_host_changes():
    for host, (make, _) in IN_THE_WAY.items():
        on(host, make)
    before = fingerprints(NODES)
    site().failed_with(
        *("cp1: /var/lib/etcd is not empty", "`mount -o remount,exec /opt/cni`"),
        *("w1: /etc/cni/net.d/05-old.conflist is of another container network", "`ip link delete cni0`"),
        *(
            "k3s-agent.service is enabled",
            "10-kubeadm.conf replaces the command",
            "/etc/default/kubelet: network-plugin",
        ),
        "/var/lib/kubelet is a link to a folder that does not exist",
    )
    assert fingerprints(NODES) == before
    for host, (_, undo) in IN_THE_WAY.items():
        on(host, undo)


def test_a_program_on_calicos_port_is_refused_first():
    on("w1", "systemd-run --unit=bgp python3 -m http.server 179; until ss -Hltn | grep :179; do sleep 0.2; done")
    site(cni="calico").failed_with("w1: port 179 is in use by python3, and Calico needs it", "No host was changed")
    on("w1", "systemctl stop bgp")


def test_a_resolver_that_answers_only_on_the_loopback_is_refused_first():
    echo = "import socket\ns = socket.socket(type=socket.SOCK_DGRAM)\ns.bind(('127.0.0.1', 53))\n"
    echo += "while True: s.sendto(*s.recvfrom(512))"
    on(
        "w2",
        "echo nameserver 127.0.0.1 >/etc/resolv.conf; cat >/root/dns.py; systemd-run -u dns python3 /root/dns.py",
        echo,
    )
    site().failed_with("w2: its only name server is on its loopback", "Have that listen on 10.99.0.22 too")
    on("w2", "systemctl stop dns")
