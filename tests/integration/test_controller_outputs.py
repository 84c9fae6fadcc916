"""What we write on the controller can be written, lasts, replaces nothing of the user's and stays out of git."""

import os
import subprocess

import pytest

from tests.lab.layout import PROJECT, VENV_BIN
from tests.support.controller import back_up, build, git, inventory, play, run

BUNDLE = {"portside.k8s.diagnosis": {"registered": "nothing", "bundle": True}}


@pytest.fixture
def hosts(tmp_path):
    return inventory(tmp_path / "repo/hosts.yml", cp1="192.0.2.11")


def test_a_read_only_folder_stops_site_and_not_validate(hosts):
    script = 'mount --bind -o ro "$0" "$0" && exec "$@"'
    settings = "portside_kubernetes_version=1.34.3 ansible_ssh_executable=false"
    command = [VENV_BIN / "ansible-playbook", "playbooks/validate.yml", "site.yml", "-i", hosts, "-e", settings]
    output = subprocess.run(
        ["unshare", "--map-root-user", "--mount", "sh", "-c", script, hosts.parent, *command],
        cwd=PROJECT,
        env={**os.environ, "ANSIBLE_COLLECTIONS_PATH": str(PROJECT / "collections")},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    ).stdout
    validation, _, site = output.partition("PLAY RECAP")
    assert "FAILED" not in validation
    assert f"{hosts.parent} is not writable, as it is mounted read-only" in site, output
    assert "Read the hosts" not in site


@pytest.mark.parametrize(
    ("name", "settings", "setting"),
    [
        ("backup", {"snapshot": "/runner/project/nightly.tar.gz"}, "portside_snapshot:"),
        ("upgrade", {}, "portside_snapshot or portside_artifacts_dir:"),
        ("restore", {"snapshot": "/mnt/nightly.tar.gz", "confirm": True}, "portside_artifacts_dir, for the backup"),
    ],
    ids=["backup", "upgrade", "restore"],
)
def test_a_backup_that_awx_would_delete_is_refused_first(hosts, name, settings, setting):
    job = {"AWX_PRIVATE_DATA_DIR": str(hosts.parent)}
    refused = run(f"playbooks/{name}.yml", hosts, environment=job, **settings).failed_with(setting, "AWX deletes")
    assert "Read the hosts" not in refused.output


def test_under_awx_a_backup_goes_only_outside_the_job(hosts, tmp_path):
    job = {"AWX_PRIVATE_DATA_DIR": str(hosts.parent)}
    done = play(tmp_path / "scratch", hosts, back_up(tmp_path / "volume/a.tar.gz"), back_up(), environment=job)
    done.failed_with(f"AWX deletes {hosts.parent}/.portside/backups")
    assert (tmp_path / "volume/a.tar.gz").exists()


def test_git_takes_the_users_files_and_none_of_ours(hosts, tmp_path):
    repo = hosts.parent
    git(repo, "init")
    (repo / "backups").mkdir()
    (repo / "backups/.gitignore").write_text("*.log")
    odd = repo / "night [1]*.tar.gz"
    places = [*[repo / "backups/nightly.tar.gz"] * 3, repo / "backups", odd, repo / "new/a.tar.gz"]
    tasks = (build("192.0.2.11"), back_up(), *map(back_up, places), BUNDLE, BUNDLE)
    play(tmp_path / "scratch", hosts, *tasks, support_bundle=str(repo / "backups/help.tar.gz")).succeeded()
    own = ["backups/backup-notes.tar.gz", "backups/nightly.tar.gz.md", "new/README.md", "night 1.tar.gz"]
    for name in (*own, "backups/a.log"):
        (repo / name).write_text("mine")
    git(repo, "add", ".")
    assert git(repo, "ls-files").splitlines() == [".gitignore", "backups/.gitignore", *own[:2], "hosts.yml", *own[2:]]
    assert len(list(repo.glob("backups/nightly.tar.gz.2*"))) == 2


def test_a_backup_that_git_already_tracks_is_not_replaced(hosts, tmp_path):
    git(hosts.parent, "init")
    (path := hosts.with_name("nightly.tar.gz")).touch()
    git(hosts.parent, "add", ".")
    run("playbooks/backup.yml", hosts, snapshot=str(path)).failed_with(f"git rm --cached {path}")


def test_the_settings_and_the_bundle_do_not_replace_the_inventory(hosts, tmp_path):
    before = hosts.read_text()
    play(tmp_path / "scratch", hosts, BUNDLE, support_bundle=str(hosts)).failed_with("is no support bundle")
    run("playbooks/validate.yml", hosts, validate_output=str(hosts)).failed_with("holds something else")
    assert hosts.read_text() == before
