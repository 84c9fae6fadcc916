"""Each inventory keeps its own artifacts, and nobody's other files are lost."""

import json
import shutil
from functools import partial

import pytest

from tests.support import controller
from tests.support.controller import back_up, build, inventory, kubeconfig, reset


@pytest.fixture
def play(tmp_path):
    return partial(controller.play, tmp_path / "scratch")


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_two_inventories_keep_their_folders_through_their_lives(play, tmp_path):
    repo = tmp_path / "repo"
    production = inventory(repo / "production.yml", cp1="192.0.2.11", w1="192.0.2.21")
    # It has taken over a worker.
    staging = inventory(repo / "staging.yml", cp1="198.51.100.11", w1="192.0.2.21")
    play(production, build("192.0.2.11"), back_up()).succeeded()
    told = play(staging, build("198.51.100.11")).succeeded()
    assert (repo / ".portside/admin.conf").read_text() == kubeconfig("192.0.2.11")
    assert f"artifacts are in {repo}/.portside-staging, as" in told.text

    # Moved with its repository, renamed, and without its worker
    repo = repo.rename(tmp_path / "moved")
    (repo / "production.yml").unlink()
    play(inventory(repo / "live.yml", cp1="192.0.2.11"), reset()).succeeded()
    assert names(repo / ".portside") == [".gitignore", "backups", "portside-owner.json"]
    # The same file with wholly other machines
    play(inventory(repo / "live.yml", cp7="203.0.113.7"), build("203.0.113.7")).succeeded()
    assert (repo / ".portside/admin.conf").read_text() == kubeconfig("203.0.113.7")
    assert (repo / ".portside-staging/admin.conf").read_text() == kubeconfig("198.51.100.11")

    shutil.rmtree(repo / ".portside")
    play(repo / "staging.yml", reset()).succeeded()
    assert names(repo) == ["live.yml", "staging.yml"]


def test_a_folder_without_a_record_stays_with_the_inventory_that_has_its_nodes(play, tmp_path):
    folder = tmp_path / "repo/.portside"
    folder.mkdir(parents=True)
    nodes = {"cp1": {"name": "cp1", "address": "10.0.0.11", "addresses": ["10.0.0.11"]}}
    description = {"format": 1, "control_plane_endpoint": "api.example.com:6443", "nodes": nodes}
    (folder / "cluster.json").write_text(json.dumps(description))
    (folder / "admin.conf").write_text(kubeconfig("api.example.com"))
    (folder / ".gitignore").write_text("/admin.conf\n/cluster.json\n/proxy.env\n/.gitignore\n")
    production = inventory(folder.with_name("production.yml"), cp1="cp1.example.com")
    play(inventory(folder.with_name("staging.yml"), cp1="10.0.1.11"), reset()).succeeded()
    assert names(folder) == [".gitignore", "admin.conf", "cluster.json"]
    play(production, reset()).succeeded()
    assert not folder.exists()


@pytest.mark.parametrize("has_record", [True, False], ids=["this release", "release 0.1.0"])
def test_a_copy_of_an_inventory_that_still_lists_its_workers_does_not_take_its_folder(play, tmp_path, has_record):
    workers, folder = {"w1": "192.0.2.21", "w2": "192.0.2.22"}, tmp_path / "repo/.portside"
    play(inventory(tmp_path / "repo/production.yml", cp1="192.0.2.11", **workers), build("192.0.2.11")).succeeded()
    if not has_record:
        (folder / "portside-owner.json").unlink()
        description = json.loads((folder / "cluster.json").read_text())
        description["nodes"].update({name: {"name": name, "addresses": [each]} for name, each in workers.items()})
        (folder / "cluster.json").write_text(json.dumps(description))
    play(inventory(tmp_path / "repo/staging.yml", cp1="198.51.100.11", **workers), reset()).succeeded()
    assert (folder / "admin.conf").read_text() == kubeconfig("192.0.2.11")


def test_an_inventory_that_is_a_folder_has_its_artifacts_in_it(play, tmp_path):
    folder = inventory(tmp_path / "production/hosts.yml", cp1="192.0.2.11").parent
    for _ in range(2):
        play(folder, build("192.0.2.11")).succeeded()
    assert (folder / ".portside/admin.conf").read_text() == kubeconfig("192.0.2.11")


def test_inventories_that_name_one_folder_do_not_share_it(play, tmp_path):
    shared = tmp_path / "shared"
    for name, address in {"a": "192.0.2.11", "b": "198.51.100.11"}.items():
        play(
            inventory(tmp_path / name / "hosts.yml", cp1=address), build(address), artifacts_dir=str(shared)
        ).succeeded()
    assert (shared / "admin.conf").read_text() == kubeconfig("192.0.2.11")
    assert (shared / "portside-hosts/admin.conf").read_text() == kubeconfig("198.51.100.11")


def test_the_users_own_files_outlast_a_build_and_a_reset(play, tmp_path):
    own = {"admin.conf": kubeconfig("203.0.113.1"), "cluster.json": '{"mine": true}', ".gitignore": "*.log\n"}
    (folder := tmp_path / "kube").mkdir()
    for name, text in own.items():
        (folder / name).write_text(text)
    directly = {"portside.k8s.artifacts": {"path": str(folder), "state": "absent"}}
    hosts = inventory(tmp_path / "hosts.yml", cp1="192.0.2.11")
    done = play(hosts, build("192.0.2.11"), reset(), directly, artifacts_dir="kube").succeeded()
    assert {path.name: path.read_text() for path in folder.iterdir()} == own
    assert f"did not write {folder}/admin.conf" in done.text


def test_the_kubeconfig_of_a_cluster_on_other_machines_is_kept(play, tmp_path):
    play(inventory(tmp_path / "hosts.yml", cp1="192.0.2.11"), build("192.0.2.11"), build("203.0.113.7")).succeeded()
    assert [path.read_text() for path in tmp_path.glob(".portside/admin.conf.*")] == [kubeconfig("192.0.2.11")]
