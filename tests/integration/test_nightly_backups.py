"""Backups that the real age encrypts, the deletion of older ones, and the manual's timer."""

import json
import os
import random
import shutil
import subprocess
from types import SimpleNamespace

import pytest

from tests.lab.layout import VENV_BIN
from tests.lab.shell import run, write
from tests.support import backup_host, controller, nightly_job
from tests.support.playbooks import playbook, tasks

MARK = b"a Secret in etcd"
NO_AGE = {"PATH": "/nonexistent"}


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    ours, other = (nightly_job.new_key(folder / name) for name in ("ours", "other"))
    for name, passphrase in (("ssh", ""), ("locked", "a passphrase")):
        run("ssh-keygen", "-qt", "ed25519", "-C", "me at work", "-N", passphrase, "-f", folder / name)
    return SimpleNamespace(folder=folder, ours=ours, other=other, private=(folder / "ours").read_text().split()[-1])


class Site:
    """A control plane, and the folder on the controller that its backups go to."""

    def __init__(self, folder):
        self.host, self.backups, self.play = folder / "host", folder / "repo/backups", folder / "play.yml"
        self.backups.mkdir(parents=True)
        write(self.host / "snapshot", "data")
        self.plain(self.host / "archive")
        self.inventory = backup_host.make(self.host)

    def plain(self, path, **description):
        backup_host.write_archive(path, self.host / "snapshot", **description)
        return path

    def enlarge(self):
        """Give the archive three pieces. Random bytes are stored as they are, and the mark with them."""
        half = random.Random(1).randbytes(9 * 2**19)
        (self.host / "snapshot").write_bytes(half + MARK + half)
        assert MARK in self.plain(self.host / "archive").read_bytes()

    def back_up(self, dest=None, **options):
        return {"portside.k8s.cluster_backup": {"dest": str(dest or self.backups), **options}}

    def run(self, *steps, arguments=(), environment=None, **settings):
        variables = {f"portside_backup_{name}": value for name, value in settings.items()}
        backup_host.write_play(self.play, *steps)
        return playbook(self.play, "-i", self.inventory, *arguments, variables=variables, environment=environment)

    def names(self):
        return sorted(path.name for path in self.backups.glob("[!.]*"))


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


def encrypted(path, *options):
    run("age", "-o", target := path.with_suffix(".age"), *options, path)
    return target


def decrypted(path, key):
    return subprocess.run(["age", "-d", "-i", key, path], capture_output=True, check=True).stdout


def test_each_recipient_opens_the_archive_and_the_host_gets_it_back_whole(site, keys):
    site.enlarge()
    write(site.host / "login", "echo Welcome")
    listed = f"\ufeff# the team\r\n{keys.ours}  # Ana\r\n\r\n{(keys.folder / 'ssh.pub').read_text()}"
    done = site.run(site.back_up(), arguments=["-vvv"], recipients=listed).succeeded()
    (archive,) = site.backups.glob("backup-*.tar.gz.age")
    assert archive.stat().st_mode & 0o777 == 0o600
    original = (site.host / "archive").read_bytes()
    assert [decrypted(archive, keys.folder / name) == original for name in ("ours", "ssh")] == [True, True]

    sent = site.run(backup_host.unpack(archive), arguments=["-vvv"], identity=str(keys.folder / "ours")).succeeded()
    assert (site.host / "received").read_bytes() == original
    assert [each for each in (MARK.decode(), keys.private) if each in done.output + sent.output] == []
    assert list(site.host.glob("tmp/*")) == []


@pytest.mark.parametrize("ending", ["exit 1", "kill -9 $PPID; exit 1"], ids=["failure", "kill"])
def test_a_broken_transfer_leaves_nothing_plain_and_deletes_nothing(site, keys, tmp_path, ending):
    site.enlarge()
    old = site.plain(site.backups / "backup-20200101T000000Z.tar.gz", created=1)
    write(site.host / "login", f'case "$command" in *skip=2*) {ending};; esac')
    (temporary := tmp_path / "local").mkdir()
    environment = {"ANSIBLE_LOCAL_TEMP": str(temporary)}
    assert not site.run(site.back_up(), environment=environment, recipients=keys.ours, keep=1).ok
    assert site.names() == [old.name]
    written = [path for top in (site.backups, temporary) for path in top.rglob("*") if path.is_file()]
    assert [path for path in written if MARK in path.read_bytes()] == [old]

    write(site.host / "login", "")
    shutil.rmtree(site.host / "tmp")
    site.run(site.back_up(), recipients=keys.ours, keep=1).succeeded()
    assert [name[-4:] for name in site.names()] == [".age"]
    assert [path for path in site.backups.iterdir() if path.is_dir()] == []


def test_an_archive_that_arrives_damaged_replaces_nothing(site, keys):
    before = site.plain(path := site.backups / "nightly.tar.gz").read_bytes()
    (site.host / "archive").write_bytes(before[:-1])
    site.run(site.back_up(path), recipients=keys.ours, keep=1).failed_with("is damaged")
    assert (site.names(), path.read_bytes()) == ([path.name], before)


def test_only_this_clusters_oldest_archives_go_and_a_dry_run_names_them(site, keys, tmp_path):
    def name(day, ending=""):
        return site.backups / f"backup-202001{day:02}T000000Z.tar.gz{ending}"

    controller.git(site.backups.parent, "init")
    site.run(site.back_up(), recipients=keys.ours).succeeded()
    newest = site.backups / site.names()[0]
    # The time in the archive decides, as a copy of the folder may have lost the files' own.
    second, first = site.plain(name(1), created=2), site.plain(name(2), created=1)
    theirs = [
        site.plain(name(3), created=1, ca_cert_hash="another"),
        site.plain(name(4), created=1, etcd_ca="another, under the same company CA"),
        site.plain(name(5), created=1, control_plane_endpoint="copy.example.com:6443"),
        encrypted(site.plain(tmp_path / "stranger", created=1), "-r", keys.ours).rename(name(6, ".age")),
        site.plain(name(7, ".keep"), created=1),
        site.plain(site.backups / "backup-before-the-move.tar.gz", created=1),
        *(name(8), name(9), name(10)),
    ]
    name(8).write_text("mine")
    name(9).symlink_to(site.plain(tmp_path / "elsewhere", created=1))
    name(10).mkdir()
    before = site.names()

    for arguments in (["--check"], ["--check", "--diff"]):
        shown = {"ansible.builtin.copy": {"content": "{{ done.deleted }}", "dest": str(tmp_path / "said")}}
        local = {"delegate_to": "localhost", "check_mode": False, "diff": False}
        steps = ({**site.back_up(), "register": "done"}, {**shown, **local})
        dry_run = site.run(*steps, arguments=arguments, recipients=keys.ours, keep=2).succeeded()
        assert (json.loads((tmp_path / "said").read_text()), site.names()) == ([str(first), str(second)], before)
    assert f"delete the older backup {first}" in dry_run.text

    site.run(site.back_up(), recipients=keys.ours, keep=2).succeeded()
    assert set(before) - set(site.names()) == {first.name, second.name}
    site.run(site.back_up(), keep="1").succeeded()
    (last,) = set(site.names()) - {path.name for path in theirs}
    assert (len(site.names()), last[-3:], newest.exists()) == (len(theirs) + 1, ".gz", False)
    controller.git(site.backups.parent, "add", ".")
    assert controller.git(site.backups, "ls-files").split() == [theirs[4].name, theirs[5].name]


def test_under_a_fixed_name_the_renamed_archives_go_and_other_names_stay(site, keys):
    path = site.backups / "night [1]*.tar.gz"
    site.plain(site.backups / "weekly.tar.gz.20200101T000000Z")
    os.utime(site.plain(path, created=1), (0, 0))
    assert f"backup {path}.19700101T000000Z" in site.run(site.back_up(path), arguments=["-CD"], keep=1).text
    site.run(*[site.back_up(path)] * 3, recipients=[keys.ours], keep=2).succeeded()
    assert [name.partition(".tar.gz")[0] for name in site.names()] == ["night [1]*", "night [1]*", "weekly"]
    contents = {decrypted(each, keys.folder / "ours") for each in site.backups.glob("night*")}
    assert contents == {(site.host / "archive").read_bytes()}
    site.run(site.back_up(path, keep="all"), keep=1).succeeded()
    assert len(site.names()) == 4

    (record,) = site.backups.glob(".portside-backups-*.json")
    record.write_text("{")
    site.run(site.back_up(path), keep=1).succeeded()
    assert len(site.names()) == 4  # only the plain one has gone


def test_backup_info_opens_what_the_identity_fits_and_names_any_other_cause(site, keys, tmp_path):
    site.enlarge()
    archive, ours = encrypted(site.host / "archive", "-r", keys.ours), keys.folder / "ours"
    locked = encrypted(site.plain(tmp_path / "locked"), "-R", keys.folder / "locked.pub")
    (tmp_path / "windows").write_bytes(f"\ufeff{ours.read_text()} \n".replace("\n", "\r\n").encode())
    write(tmp_path / "password", "secret")
    vault = f"--vault-password-file={tmp_path}/password"
    run(VENV_BIN / "ansible-vault", "encrypt", vault, "--output", site.host / "vaulted", ours)
    write(tmp_path / "mistyped", keys.private[:-1])
    content = archive.read_bytes()
    whole_chunks = content.index(b"\n", content.index(b"\n---") + 1) + 17 + 2 * (2**16 + 16)
    damaged = [content[:end] for end in (30, whole_chunks, -1)] + [content + b"\n"]
    damaged += [
        content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :] for at in (0, 60, 150, 2**22, len(content) - 1)
    ]
    for number, each in enumerate(damaged):
        (tmp_path / f"damaged{number}").write_bytes(each)
    write(tmp_path / "text", "no backup " * 10**5)
    cases = [
        (archive, ours, ""),
        (archive, tmp_path / "windows", ""),
        (archive, "vaulted", ""),  # beside the inventory
        (encrypted(site.plain(tmp_path / "armored"), "-a", "-r", keys.ours), ours, ""),
        (site.host / "archive", "absent", ""),
        (archive, "", "is encrypted. Name the file with its private key, with -e portside_backup_identity=FILE"),
        (archive, "absent", "portside_backup_identity: there is no file absent"),
        (archive, keys.folder, "Is a directory"),
        (archive, keys.folder / "other", "other does not open"),
        (archive, keys.folder / "ssh.pub", "is no file of private keys"),
        (archive, tmp_path / "mistyped", "is no file of private keys"),
        (archive, archive, "is over 1 MiB"),
        (locked, keys.folder / "locked", "needs a passphrase"),
        (encrypted(tmp_path / "text", "-r", keys.ours), ours, "is no backup of portside.k8s"),
        *((tmp_path / f"damaged{number}", ours, "is damaged") for number in range(len(damaged))),
    ]
    steps = [("backup_info", {"src": str(src), "identity": str(identity)}) for src, identity, _ in cases]
    results, done = tasks({"hosts": "cp1"}, steps, "-i", site.inventory, vault, "-vvv")
    for (src, identity, cause), result in zip(cases, results, strict=True):
        assert cause in result["msg"] if cause else result["backup"]["created"] == 1000, (src, identity, result)
    assert keys.private[16:-1] not in done.output


@pytest.fixture
def hosts(tmp_path):
    return controller.inventory(tmp_path / "hosts.yml", cp1="192.0.2.11")


def test_restore_refuses_a_wrong_identity_before_it_contacts_a_host(site, keys, hosts):
    settings = {"snapshot": str(encrypted(site.host / "archive", "-r", keys.ours)), "confirm": True}
    refused = controller.run("playbooks/restore.yml", hosts, backup_identity=str(keys.folder / "other"), **settings)
    assert "Read the hosts" not in refused.failed_with("portside_backup_identity:", "does not open").output
    accepted = controller.run("playbooks/restore.yml", hosts, backup_identity=str(keys.folder / "ours"), **settings)
    accepted.failed_with("plan : Read the hosts")


@pytest.mark.parametrize("name", ["backup", "upgrade", "restore", "adopt"])
def test_a_playbook_that_takes_a_backup_asks_for_age_first(keys, hosts, name):
    settings = {"backup_recipients": keys.ours, "confirm": True, "take_over": True}
    refused = controller.run(f"playbooks/{name}.yml", hosts, environment=NO_AGE, **settings)
    assert refused.failed_with("portside_backup_recipients:", "sudo apt install age").output.count("PLAY [") == 1


def test_validation_needs_no_age_but_asks_it_if_it_is_there(keys, hosts):
    controller.run("playbooks/validate.yml", hosts, environment=NO_AGE, backup_recipients=keys.ours).succeeded()
    refused = controller.run("playbooks/validate.yml", hosts, backup_recipients=[keys.other, keys.ours[:-1]])
    refused.failed_with(f'portside_backup_recipients: age refuses it: malformed recipient "{keys.ours[:-1]}"')


def test_a_private_key_in_a_setting_is_refused_and_not_shown(keys, hosts):
    pasted = {"backup_recipients": [keys.other, keys.private], "backup_identity": (keys.folder / "ours").read_text()}
    refused = controller.run("playbooks/backup.yml", hosts, "-vvv", **pasted)
    refused.failed_with("portside_backup_recipients: it holds a private key", "portside_backup_identity: it holds")
    assert keys.private[16:] not in refused.output
    assert "Read the hosts" not in refused.output


def test_systemd_accepts_the_manuals_units_and_their_command_gets_as_far_as_the_hosts(keys, hosts, tmp_path):
    units = [tmp_path / os.path.basename(path) for path in (nightly_job.SERVICE, nightly_job.TIMER)]
    for unit, path in zip(units, (nightly_job.SERVICE, nightly_job.TIMER), strict=True):
        write(unit, nightly_job.FILES[path])
    verified = subprocess.run(["systemd-analyze", "verify", *units], capture_output=True, text=True, check=True)
    assert "portside-backup" not in verified.stderr  # it only warns of a key or a value that it ignores

    inventory = {**json.loads(hosts.read_text()), "all": {"vars": controller.NO_SSH}}
    nightly_job.install(tmp_path / "cluster", json.dumps(inventory), keys.ours[:-1])
    nightly_job.start(tmp_path / "cluster").failed_with("portside_backup_recipients: age refuses it")
    nightly_job.install(tmp_path / "cluster", json.dumps(inventory), keys.ours)
    nightly_job.start(tmp_path / "cluster").failed_with("plan : Read the hosts")
