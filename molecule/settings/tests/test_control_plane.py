"""Live changes of the control plane's flags, files, certificate and encryption."""

import json

import pytest
import yaml

from tests.lab.layout import PROJECT
from tests.support import identity
from tests.support.cluster import (
    NODES,
    apiserver_flag,
    apiserver_pid,
    everywhere,
    fingerprints,
    flag,
    kubectl,
    modules,
    on,
    site,
)
from tests.support.playbooks import eventually
from tests.support.witnesses import secret_in_etcd, served_names

POLICY = (
    '{"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [{"level": "%s", "users": ["kubernetes-admin"]}]}'
)
OWN_POLICY = {"apiserver_args": {"audit-policy-file": "/srv/audit.yaml", "audit-log-path": "/var/log/own/audit.log"}}


def example(name):
    document = yaml.safe_load((PROJECT / f"docs/examples/settings/{name}.yml").read_text())
    return {variable.removeprefix("portside_"): value for variable, value in document.items()}


def control_plane_pids():
    return on("cp1", "pgrep -lx 'etcd|kube-apiserver|kubelet|containerd'")


def init(**options):
    return modules("cp1", ("kubeadm_init", options))[0]


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ({"apiserver_args": {"audit-log-maxag": 14}}, "Did you mean audit-log-maxage?"),
        ({"scheduler_args": {"feature-gates": "WatchListClients=true"}}, "Did you mean WatchListClient?"),
        ({"controller_manager_args": {"node-monitor-period": "5"}}, "missing unit"),
        ({"apiserver_args": {"oidc-client-id": "k8s"}}, "kube-apiserver refuses its flags: oidc-issuer-url and"),
        ({"scheduler_args": {"requestheader-group-headers": "a,,b"}}, "kube-scheduler refuses its flags: empty value"),
        ({"etcd_args": {"snapshot-cont": 5}}, "Did you mean snapshot-count?"),
        ({"etcd_args": {"data-dir": "/srv/etcd"}}, "would lose its data"),
        ({"apiserver_args": {"authorization-mode": "Node,Webhok,RBAC"}}, "Its modes are"),
        (OWN_POLICY, "no such file"),
        ({"control_plane_files": []}, "still needs it"),
        ({"encrypt_secrets": False}, "allow_irreversible"),
    ],
)
def test_a_refused_value_changes_nothing_anywhere(setting, words):
    before = fingerprints(NODES), control_plane_pids()
    site(no_proxy=["new.example.com"], **setting).failed_with(words)
    assert (fingerprints(NODES), control_plane_pids()) == before


def test_an_unchanged_run_restarts_nothing():
    before = control_plane_pids()
    assert set(site().succeeded().changed.values()) == {0}
    assert control_plane_pids() == before


def test_the_certificate_gains_and_loses_names_without_a_restart():
    before = apiserver_pid()
    assert init(cert_sans=["second.example.com", "192.0.2.7", "2001:db8::7"])["changed"]
    names = served_names()
    assert {"second.example.com", "192.0.2.7", "kubernetes.default", "10.99.0.11"} <= names
    assert "first.example.com" not in names
    assert not init(cert_sans=["second.example.com", "192.0.2.7", "2001:db8::7"])["changed"]
    assert apiserver_pid() == before


def test_etcd_the_controller_manager_and_the_scheduler_change():
    result = init(etcd_args={"snapshot-count": 5000}, controller_manager_args={}, scheduler_args={"v": 2})
    assert not result["failed"], result
    assert flag("etcd", "snapshot-count") == everywhere("5000")
    assert flag("etcd", "quota-backend-bytes") == everywhere()
    assert flag("kube-controller-manager", "terminated-pod-gc-threshold") == everywhere()
    assert flag("kube-scheduler", "v") == everywhere("2")


@pytest.mark.parametrize(
    ("option", "program", "name", "value"),
    [
        ("scheduler_args", "kube-scheduler", "tls-min-version", "VersionTLS99"),
        ("controller_manager_args", "kube-controller-manager", "cluster-signing-cert-file", "/etc/hostname"),
        ("etcd_args", "etcd", "cipher-suites", "NO_SUCH_SUITE"),
    ],
)
def test_each_component_is_rolled_back_with_its_own_error(option, program, name, value):
    before = flag(program, name)
    message = init(**{option: {name: value}})["msg"]
    assert "rolled back" in message
    assert value in message
    assert flag(program, name) == before


def test_the_manuals_audit_example_logs_and_the_first_files_go():
    site(**example("audit")).succeeded()
    assert apiserver_flag("audit-log-maxage") == everywhere("14")
    kubectl("get", "secret", "first")
    eventually(lambda: on("cp1", "grep /namespaces/default/secrets/first /var/log/kubernetes/audit.log"))
    assert on("cp1", "ls /srv; grep -c /first /etc/kubernetes/manifests/kube-apiserver.yaml || true") == "0\n"


def test_a_file_on_the_host_is_mounted_and_its_change_restarts_the_server():
    on("cp1", "cat >/srv/audit.yaml", stdin=POLICY % "Metadata")
    assert init(**OWN_POLICY)["restarted"]
    assert apiserver_flag("audit-log-maxage") == everywhere()
    on("cp1", "cat >/srv/audit.yaml", stdin=POLICY % "Request")
    assert init(**OWN_POLICY)["changes"] == ["restart the API server for the new content of /srv/audit.yaml"]
    kubectl("get", "nodes")
    eventually(lambda: on("cp1", """grep '"level":"Request"' /var/log/own/audit.log"""))
    assert not init(**OWN_POLICY)["changed"]


def test_a_file_that_stops_the_server_is_put_aside_for_its_last_working_content():
    on("cp1", "cat >/srv/audit.yaml", stdin=POLICY % "Loud")
    message = init(**OWN_POLICY)["msg"]
    assert "rolled back" in message
    assert "Loud" in message
    assert on("cp1", "cat /srv/audit.yaml") == POLICY % "Request"
    assert on("cp1", "cat /var/lib/portside/backups/srv/audit.yaml.rejected") == POLICY % "Loud"


def test_a_file_that_turns_away_the_probes_is_rolled_back():
    closed = {"apiVersion": "apiserver.config.k8s.io/v1", "kind": "AuthenticationConfiguration"}
    files = [{"dest": "/srv/authn.yaml", "content": {**closed, "anonymous": {"enabled": False}}}]
    message = init(apiserver_args={"authentication-config": "/srv/authn.yaml"}, control_plane_files=files)["msg"]
    assert "rolled back" in message
    assert "answers 401" in message


def test_the_manuals_webhook_example_runs_in_its_order_and_a_lost_plugin_is_named(tmp_path):
    settings = example("authorization-webhook")
    settings["apiserver_args"]["enable-admission-plugins"] = "AlwaysPullImages"
    url, ca = identity.start_authorizer("cp1", allowed="guest")
    (tmp_path / "ca.crt").write_text(ca)
    settings["control_plane_files"][0]["src"] = str(tmp_path / "ca.crt")
    settings["control_plane_files"][1]["content"]["clusters"][0]["cluster"]["server"] = url
    assert "drops NodeRestriction" in site(**settings).succeeded().text
    assert apiserver_flag("authorization-mode") == everywhere("Node,Webhook,RBAC")
    assert "node/cp1" in kubectl("get", "nodes", "-oname", "--as=guest")
    with pytest.raises(AssertionError, match="Forbidden"):
        kubectl("get", "nodes", "--as=stranger")


def test_encryption_goes_off_and_on_again_with_the_existing_secrets():
    site(encrypt_secrets=False, allow_irreversible=True).succeeded()
    assert b"readable-value" in secret_in_etcd("first")
    assert apiserver_flag("encryption-provider-config") == everywhere()
    done = site("--diff", "-vvv").succeeded()
    assert secret_in_etcd("first").startswith(b"k8s:enc:secretbox:")
    assert kubectl("get", "secret", "first", "-ogo-template={{.data.key | base64decode}}") == "readable-value"
    providers = json.loads(on("cp1", "cat /etc/kubernetes/pki/portside-encryption.json"))["resources"][0]["providers"]
    assert providers[0]["secretbox"]["keys"][0]["secret"] not in done.output


def test_restarts_in_quick_succession_have_no_node_taken_for_dead():
    def deaths():
        of_nodes = "--field-selector=reason=NodeNotReady,involvedObject.kind=Node"
        return kubectl("get", "events", of_nodes, "-ojsonpath={.items[*].count}")

    before = deaths()
    for hours in (3, 4, 5):
        site(apiserver_args={"event-ttl": f"{hours}h"}).succeeded()
    site().succeeded()
    assert deaths() == before
