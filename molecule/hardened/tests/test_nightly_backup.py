"""The manual's nightly job, and its encrypted backup restored onto blank hosts. The tests run in order."""

from types import SimpleNamespace

import pytest

from tests.lab import layout
from tests.support import nightly_job
from tests.support.backups import restore
from tests.support.cluster import ARTIFACTS, command, kubectl, on
from tests.support.life import nodes, replace_with_blank

PLAIN_COPIES = "find /home /root /tmp /var/lib -maxdepth 5 -name 'backup.tar*' -o -name '.portside-*'"


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    folder, key = tmp_path_factory.mktemp("cluster"), tmp_path_factory.mktemp("safe") / "backup-key.txt"
    nightly_job.install(folder, layout.INVENTORY.read_text(), recipient := nightly_job.new_key(key))
    return SimpleNamespace(folder=folder, key=key, recipient=recipient)


def archives(job):
    return sorted(job.folder.glob("backups/backup-*"))


def test_the_timers_command_writes_an_archive_that_age_and_tar_open(job):
    # Random bytes, so that the archive travels in several pieces.
    for number in range(8):
        ballast = command("sh", "-c", "head -c 700000 /dev/urandom | base64")
        kubectl("create", "configmap", f"ballast-{number}", "--from-file=data=/dev/stdin", stdin=ballast)
    nightly_job.start(job.folder).succeeded()
    (archive,) = archives(job)
    assert (archive.suffix, archive.stat().st_mode & 0o777) == (".age", 0o600)
    listed = command("bash", "-o", "pipefail", "-c", 'age -d -i "$0" "$1" | tar -tz', job.key, archive).split()
    assert {"backup.json", "etcd.db", "files/etc/kubernetes/pki/ca.key"} <= set(listed)
    assert "files/etc/kubernetes/pki/company-note.txt" in listed
    assert on("cp1", PLAIN_COPIES) == ""


def test_the_oldest_archive_is_named_by_a_dry_run_and_then_deleted(job):
    (oldest,) = archives(job)
    nightly_job.start(job.folder, "-e", "portside_backup_recipients=none").succeeded()
    before = archives(job)
    assert [path.suffix for path in before] == [".age", ".gz"]
    dry_run = nightly_job.start(job.folder, "--check", "-e", "portside_backup_keep=1").succeeded()
    assert [f"delete the older backup {path}" in dry_run.text for path in before] == [True, True]
    assert archives(job) == before

    kubectl("create", "secret", "generic", "nightly", "--from-literal=key=value")
    nightly_job.start(job.folder, "-e", "portside_backup_keep=2").succeeded()
    assert [path.suffix for path in archives(job)] == [".gz", ".age"]
    assert not oldest.exists()


def test_a_restore_in_place_encrypts_its_own_backup_and_deletes_none(job):
    before = set(ARTIFACTS.glob("backups/backup-*"))
    settings = {"backup_identity": str(job.key), "backup_recipients": job.recipient, "backup_keep": 1}
    # It lies where the restore puts its own, under a name that a backup would delete.
    (ARTIFACTS / "backups").mkdir(exist_ok=True)
    (snapshot := ARTIFACTS / "backups" / archives(job)[0].name).write_bytes(archives(job)[0].read_bytes())
    restore(snapshot=snapshot, **settings).succeeded()
    assert [path.suffix for path in sorted(set(ARTIFACTS.glob("backups/backup-*")) - before)] == [".gz", ".age"]
    assert kubectl("get", "secret", "nightly", "--ignore-not-found") == ""


def test_the_encrypted_backup_restores_onto_blank_hosts(job):
    hosts = list(nodes())
    replace_with_blank(*hosts)
    restore(snapshot=archives(job)[-1], backup_identity=str(job.key)).succeeded()
    assert kubectl("get", "secret", "nightly", "-ojsonpath={.data.key}") == "dmFsdWU="
    assert nodes() == dict.fromkeys(hosts, True)
    assert on("cp1", PLAIN_COPIES) == ""
