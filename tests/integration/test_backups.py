"""A real etcd's snapshot, its archive, and what damage does to that."""

import gzip
import io
import json
import random
import tarfile
import zlib
from contextlib import suppress

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._host.control_plane import etcd
from ansible_collections.portside.k8s.plugins.module_utils._host.kubeadm import kubeadm
from ansible_collections.portside.k8s.plugins.module_utils._host.lifecycle import backup_file
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from tests.lab.shell import run, write
from tests.support import servers
from tests.support.playbooks import playbook

DESCRIPTION = dict.fromkeys(("kubernetes_version", "pod_cidr", "service_cidr", "cluster_domain", "ca_cert_hash"), "x")
DESCRIPTION |= {"created": 1.5, "nodes": []}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """One member with kubeadm's certificates, and a second that was added and never started."""
    folder, (client, peer) = tmp_path_factory.mktemp("etcd"), (servers.free_port() for _ in range(2))
    pki, url = folder / "pki/etcd", f"https://127.0.0.1:{client}"
    version = {"apiVersion": "kubeadm.k8s.io/v1beta4"}
    documents = [
        {**version, "kind": "InitConfiguration", "localAPIEndpoint": {"advertiseAddress": "192.0.2.1"}},
        {
            **version,
            "kind": "ClusterConfiguration",
            "kubernetesVersion": "1.34.3",
            "certificatesDir": str(pki.parent),
            "encryptionAlgorithm": "ECDSA-P256",
        },
    ]
    write(folder / "kubeadm.yml", "\n---\n".join(map(json.dumps, documents)))
    for name in ("etcd-ca", "etcd-server", "etcd-healthcheck-client"):
        run("kubeadm", "init", "phase", "certs", name, f"--config={folder}/kubeadm.yml")
    command = (
        *("etcd", "--name=one", f"--data-dir={folder}/data", "--client-cert-auth", f"--trusted-ca-file={pki}/ca.crt"),
        *(
            f"--cert-file={pki}/server.crt",
            f"--key-file={pki}/server.key",
            f"--listen-peer-urls=http://127.0.0.1:{peer}",
        ),
        *(f"--listen-client-urls={url}", f"--advertise-client-urls={url}"),
    )
    write(folder / "etcd.yaml", "\n".join(command))
    with (
        pytest.MonkeyPatch.context() as patch,
        servers.process(folder / "log", *command, ready=servers.listens(client)),
    ):
        patch.setattr(kubeadm, "MANIFESTS", folder)
        patch.setattr(kubeadm, "CA", pki.with_name("ca.crt"))
        ask = (
            "etcdctl",
            f"--endpoints={url}",
            f"--cacert={pki}/ca.crt",
            f"--cert={pki}/server.crt",
            f"--key={pki}/server.key",
        )
        run(*ask, "put", "large", stdin="a value of several chunks " * 9000)
        run(*ask, "member", "add", "two", "--learner", f"--peer-urls=http://127.0.0.2:{peer}")
        yield folder


@pytest.fixture(scope="module")
def archive(served):
    etcd.save_snapshot(served / "snapshot")
    paths = [f"/etc/kubernetes/pki/{name}" for name in ("ca.crt", "sa.key", "etcd/ca.crt")]
    for path in paths:
        write(served / "root" / path[1:], path, 0o600)
    backup_file.write(
        served / "backup", DESCRIPTION, served / "snapshot", {path: served / "root" / path[1:] for path in paths}
    )
    return served / "backup"


def repacked(archive, target, change):
    with tarfile.open(archive) as old, tarfile.open(target, "w:gz") as new:
        for name, content in change({each.name: old.extractfile(each).read() for each in old}).items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            new.addfile(member, io.BytesIO(content))
    return target


def test_etcds_own_tool_restores_what_the_archive_holds(archive, tmp_path):
    assert archive.stat().st_mode & 0o777 == 0o600
    assert backup_file.verify(archive)["created"] == 1.5
    backup_file.unpack(archive, tmp_path)
    run("etcdctl", "snapshot", "restore", tmp_path / "etcd.db", f"--data-dir={tmp_path}/data")
    assert b"a value of several chunks" in (tmp_path / "data/member/snap/db").read_bytes()


def test_a_member_that_never_started_is_named_by_its_address_and_can_be_removed(served):
    stillborn, running = etcd.members()
    assert (stillborn["address"], stillborn["is_healthy"], running["name"]) == ("127.0.0.2", False, "one")
    etcd.remove(stillborn)
    etcd.remove(stillborn)
    assert [each["name"] for each in etcd.members()] == ["one"]


def unpacked(content):
    with suppress(OSError, EOFError, zlib.error):
        return gzip.decompress(content)


def test_any_flipped_bit_or_cut_is_refused(archive, tmp_path):
    content, chance = archive.read_bytes(), random.Random(7)
    for place in [len(content) - 1, *chance.sample(range(100, len(content)), 40)]:
        for damaged in (content[:place], content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]):
            if unpacked(damaged) == unpacked(content):  # a bit of padding, or a reference to an equal run of bytes
                continue
            (tmp_path / "damaged").write_bytes(damaged)
            with pytest.raises(PortsideError, match="is damaged"):
                backup_file.verify(tmp_path / "damaged")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda held: {**held, "etcd.db": b"other"}, "etcd.db does not match its checksum"),
        (lambda held: {name: content for name, content in held.items() if "sa.key" not in name}, "sa.key is missing"),
        (lambda held: {**held, "files/etc/extra": b""}, "extra does not match"),
        (lambda held: {**held, "files/../../escape": b""}, "which no backup does"),
        (lambda held: {**held, "backup.json": b'{"format": 2}'}, "from a later release"),
        (lambda held: {**held, "backup.json": b"[1]"}, "is damaged"),
    ],
)
def test_an_archive_that_was_packed_again_with_a_change_is_refused(archive, tmp_path, change, words):
    with pytest.raises(PortsideError, match=words):
        backup_file.verify(repacked(archive, tmp_path / "changed", change))


def test_restore_refuses_a_damaged_archive_before_it_contacts_a_host(archive, tmp_path):
    (tmp_path / "cut").write_bytes(archive.read_bytes()[:-1])
    (tmp_path / "hosts.ini").write_text("[control_plane]\ncp1 ansible_host=127.0.0.1 ansible_port=9\n")
    variables = {
        "portside_kubernetes_version": "1.34.3",
        "portside_confirm": True,
        "portside_snapshot": f"{tmp_path}/cut",
    }
    refused = playbook("playbooks/restore.yml", "-i", tmp_path / "hosts.ini", variables=variables)
    assert "Read the hosts" not in refused.failed_with("is damaged").output
