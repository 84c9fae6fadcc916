"""Three control planes behind the user's haproxy become ours. Each test starts from what the one before leaves."""

import yaml

from tests.lab import layout
from tests.support import plain_kubeadm
from tests.support.cluster import ARTIFACTS, in_pod, kubectl, on, pid
from tests.support.life import VIP, etcdctl, flag_on, members, nodes
from tests.support.plain_kubeadm import (
    ADOPTED,
    WRITTEN_INVENTORY,
    adopt,
    api_objects,
    app_containers,
    files_of,
    inventory_of,
    objects_with_password,
    run_adopted,
)

PLANES = ["cp1", "cp2", "cp3"]
HOSTS = [*PLANES, "w1"]
UNCHANGED = dict.fromkeys(HOSTS, 0)
KEY = "c2l4dGVlbi1ieXRlLWtleQ=="
KEY_FILE = "/etc/kubernetes/pki/encryption.yaml"
ENCRYPTION = f"""\
apiVersion: apiserver.config.k8s.io/v1
kind: EncryptionConfiguration
resources:
  - resources: [secrets]
    providers: [{{aescbc: {{keys: [{{name: theirs, secret: {KEY}}}]}}}}, {{identity: {{}}}}]
"""
HAPROXY = f"""\
defaults
  mode tcp
  retries 3
  option redispatch 1
  timeout connect 1s
  timeout client 1h
  timeout server 1h
listen api
  bind {VIP}:8443
  option httpchk GET /readyz
  default-server check check-ssl verify none inter 1s fall 1 rise 1
""" + "".join(f"  server {host} {layout.address(host)}:6443\n" for host in PLANES)


def test_a_script_builds_them():
    on("cp1", f"ip address add {VIP}/32 dev $(ip -o route get 10.99.0.1 | cut -d' ' -f3)")
    proxy = "-o Acquire::http::Proxy=http://svc:p%40ss%25w0rd@proxy.example.com:3128"
    on("cp1", f"apt-get -qq {proxy} update; apt-get -qqy {proxy} --no-install-recommends install haproxy")
    on("cp1", "cat >/etc/haproxy/haproxy.cfg; systemctl restart haproxy", stdin=HAPROXY)
    plain_kubeadm.build(PLANES, ["w1"], f"{VIP}:8443")
    for host in PLANES:
        on(host, f"cat >{KEY_FILE}", stdin=ENCRYPTION)
        plain_kubeadm.add_flag_by_hand(host, f"--encryption-provider-config={KEY_FILE}")
    plain_kubeadm.add_flag_by_hand("cp2", "--event-ttl=3h")
    kubectl("create", "secret", "generic", "theirs", "--from-literal=key=value")
    on(
        "w1",
        """
        mkdir /etc/systemd/system/kubelet.service.d; cd /etc/systemd/system/kubelet.service.d
        sed 's/EXTRA_ARGS$/& --max-pods=60/' /usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf >10-kubeadm.conf
        systemctl daemon-reload; systemctl restart kubelet
        """,
    )
    plain_kubeadm.await_pods()
    assert nodes() == dict.fromkeys(HOSTS, True)


def test_reading_them_through_one_changes_nothing_and_shows_no_key():
    files, objects = list(map(files_of, HOSTS)), api_objects()
    done = adopt(inventory_of("cp3"), "-vvv").succeeded()
    assert list(map(files_of, HOSTS)) == files
    assert api_objects() == objects
    assert KEY not in done.output + ADOPTED.read_text()
    assert f"cp1, cp2, cp3: {KEY_FILE} may hold a secret" in done.text
    assert "The kubelet on w1 has --max-pods from its unit" in done.text
    assert "Where site.yml would stop:" not in done.text  # -vvv also prints it as a key, of an empty list
    assert "Next: to make the cluster ours" in done.text
    found = yaml.load(ADOPTED.read_text(), yaml.BaseLoader)
    assert found["portside_control_plane_endpoint"] == f"{VIP}:8443"
    assert found["portside_apiserver_args"]["event-ttl"] == "3h"
    assert not {"portside_etcd_args", "portside_node_address", "portside_control_plane_vip"} & set(found)


def test_a_take_over_needs_every_node():
    adopt(WRITTEN_INVENTORY, "--limit=!cp2", take_over=True, adopt_output=f"{ADOPTED}.part").failed_with(
        "this run has not read cp2"
    )
    assert [on(host, "ls /var/lib | grep portside || true") for host in HOSTS] == [""] * 4


def test_they_are_taken_over_and_the_second_run_changes_nothing():
    before = app_containers(), pid("cp1", "haproxy")
    adopt(WRITTEN_INVENTORY, take_over=True).succeeded()
    run_adopted("site.yml", WRITTEN_INVENTORY).succeeded()
    assert run_adopted("site.yml", WRITTEN_INVENTORY).succeeded().changed == UNCHANGED
    assert (app_containers(), pid("cp1", "haproxy")) == before
    assert objects_with_password() == []
    assert [flag_on(host, "event-ttl") for host in PLANES] == [["3h"]] * 3


def test_an_upgrade_refuses_to_drop_the_flag_in_the_users_unit():
    done = run_adopted("playbooks/upgrade.yml", WRITTEN_INVENTORY, kubernetes_version="1.34.3")
    done.failed_with("The kubelet on w1 has --max-pods from its unit, and the upgrade would drop it")
    assert set(kubectl("get", "nodes", "-ojsonpath={..kubeletVersion}").split()) == {"v1.33.4"}


def test_their_certificates_are_renewed():
    before = on("cp2", "cat /etc/kubernetes/pki/apiserver.crt")
    run_adopted("playbooks/certificates.yml", WRITTEN_INVENTORY).succeeded()
    assert on("cp2", "cat /etc/kubernetes/pki/apiserver.crt") != before


def test_the_take_overs_backup_is_restored_on_the_packaged_hosts():
    (backup,) = (ARTIFACTS / "backups").glob("*.tar.gz")
    kubectl("delete", "secret", "theirs")
    run_adopted("playbooks/restore.yml", WRITTEN_INVENTORY, snapshot=str(backup), confirm=True).succeeded()
    assert (nodes(), members("cp3")) == (dict.fromkeys(HOSTS, True), PLANES)
    assert kubectl("get", "secret", "theirs", "-ojsonpath={.data.key}") == "dmFsdWU="
    assert "k8s:enc:aescbc" in etcdctl("cp2", "get /registry/secrets/default/theirs")
    assert in_pod("w1", "wget -qO- http://hello.default.svc.cluster.local").startswith("Hello from hello-")
    assert run_adopted("site.yml", WRITTEN_INVENTORY).succeeded().changed == UNCHANGED
