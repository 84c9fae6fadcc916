"""Changes on three control planes, while a client asks the floating address."""

import yaml

from tests.support.cluster import cordoned, fingerprints, kubectl, on, run, site
from tests.support.life import etcdctl, flag_on, members, polling_the_api, report, restarting

PLANES = ["cp1", "cp2", "cp3"]
FLAGS = {"audit-policy-file": "/etc/audit-policy/policy.yml"}


def flag_in_each_place(name, program="kube-apiserver"):
    """The flag on each control plane, and in kubeadm's ConfigMap."""
    stored = yaml.safe_load(kubectl("get", "cm", "kubeadm-config", "-nkube-system", "-ojsonpath={.data.*}"))
    section = stored["apiServer" if program == "kube-apiserver" else "scheduler"]
    listed = [each["value"] for each in section.get("extraArgs", []) if each["name"] == name]
    return [*(flag_on(host, name, program) for host in PLANES), listed]


def test_a_file_that_one_control_plane_lacks_is_refused_before_any_changes():
    for host in PLANES[:2]:
        on(host, "touch /etc/tokens.csv")
    before = fingerprints(PLANES)
    site(apiserver_args={**FLAGS, "token-auth-file": "/etc/tokens.csv"}).failed_with("this host has no such file")
    assert fingerprints(PLANES) == before


def test_a_bad_flag_stops_at_the_first_control_plane(capsys):
    before = [on(host, "pgrep -x kube-apiserver") for host in PLANES]
    with polling_the_api() as client:
        site(apiserver_args={**FLAGS, "tls-min-version": "VersionTLS99"}).failed_with("rolled back")
    report(capsys, f"a bad flag: the longest gap is {client.gap:.1f} s")
    assert flag_in_each_place("tls-min-version") == [[]] * 4
    assert [on(host, "pgrep -x kube-apiserver") for host in PLANES][1:] == before[1:]
    assert client.gap < 5


def test_a_failure_on_a_later_control_plane_takes_the_earlier_ones_back():
    # Only there is the file not what the API server expects.
    for host in PLANES[1:]:
        on(host, "echo one-column >/etc/tokens.csv")
    first = on("cp1", "pgrep -x kube-apiserver")
    site(apiserver_args={**FLAGS, "token-auth-file": "/etc/tokens.csv"}).failed_with(
        "rolled back", "old settings again"
    )
    assert on("cp1", "pgrep -x kube-apiserver") != first
    assert flag_in_each_place("token-auth-file") == [[]] * 4
    assert [on(host, "ls /var/lib/portside | grep -e change -e checkpoint || true") for host in PLANES] == [""] * 3


def test_a_flag_and_a_port_list_reach_every_control_plane(capsys):
    with polling_the_api() as client:
        site(apiserver_args={**FLAGS, "event-ttl": "2h"}, node_port_range="29900-29950,30000-32767").succeeded()
    report(capsys, f"a flag change: the longest gap is {client.gap:.1f} s")
    assert flag_in_each_place("event-ttl") == [["2h"]] * 4
    assert flag_in_each_place("service-node-port-range") == [["29900-32767"]] * 4
    held = kubectl("get", "services", "-A", "-ojsonpath={..nodePort}").split()
    assert sorted(map(int, held)) == list(range(29951, 30000))
    assert kubectl("get", "validatingadmissionpolicies", "-oname") == ""
    assert client.gap < 5


def test_every_api_server_learns_one_key_before_any_writes_with_it():
    kubectl("create", "secret", "generic", "old", "--from-literal=key=value")
    settings = {"apiserver_args": {**FLAGS, "event-ttl": "2h"}, "node_port_range": "29900-29950,30000-32767"}
    site("--limit", "cp1", encrypt_secrets=True, **settings).failed_with("needs cp2, cp3 in this run")
    site(encrypt_secrets=True, **settings).succeeded()
    assert "k8s:enc:secretbox" in etcdctl("cp2", "get /registry/secrets/default/old")
    for server in ("10.99.0.11", "10.99.0.12", "10.99.0.13"):
        assert (
            kubectl("get", "secret", "old", "-ojsonpath={.data.key}", f"--server=https://{server}:6443") == "dmFsdWU="
        )
    site(**settings).failed_with("portside_allow_irreversible")


def test_all_of_it_is_taken_back():
    site(allow_irreversible=True).succeeded()
    assert "k8s:enc:" not in etcdctl("cp3", "get /registry/secrets/default/old")
    assert flag_in_each_place("encryption-provider-config") == flag_in_each_place("event-ttl") == [[]] * 4
    assert kubectl("get", "services", "-A", "-ojsonpath={..nodePort}") == ""
    assert kubectl("get", "secret", "old", "-ojsonpath={.data.key}") == "dmFsdWU="


def test_control_planes_reboot_one_at_a_time_and_the_address_answers_throughout(capsys):
    with restarting(*PLANES) as order, polling_the_api() as client:
        run("playbooks/reboot.yml", "--limit", "control_plane").succeeded()
    report(capsys, f"a reboot of each: the longest gap is {client.gap:.1f} s")
    assert (sorted(order), members("cp1"), cordoned()) == (PLANES, PLANES, [])
    assert client.gap < 5


def test_no_control_plane_reboots_while_another_member_of_etcd_is_down():
    on("cp3", "mv /etc/kubernetes/manifests/etcd.yaml /root/; while pgrep -x etcd; do sleep 1; done")
    try:
        with restarting(*PLANES) as order:
            run("playbooks/reboot.yml", "--limit", "cp1,cp2").failed_with("the etcd member cp3 is not healthy")
        assert (order, cordoned()) == ([], [])
    finally:
        on("cp3", "mv /root/etcd.yaml /etc/kubernetes/manifests/")
    site().succeeded()
