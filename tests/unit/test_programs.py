"""Somebody else's programs and units outlast an install, an upgrade and a reset."""

import io
import json
import os
import tarfile

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._host.releases import programs, staging
from ansible_collections.portside.k8s.plugins.module_utils._host.system import files, state, systemd
from ansible_collections.portside.k8s.plugins.module_utils._model.proxy.proxy import ProxySettings
from ansible_collections.portside.k8s.plugins.module_utils._model.releases.versions import Download
from ansible_collections.portside.k8s.plugins.module_utils._ops.membership import node_reset
from ansible_collections.portside.k8s.plugins.module_utils._ops.node import node_kubelet, node_prepare
from ansible_collections.portside.k8s.plugins.module_utils._ops.node.program_source import ProgramSource
from ansible_collections.portside.k8s.plugins.module_utils._ops.plan import Plan


@pytest.fixture
def folder(tmp_path, monkeypatch):
    found = tmp_path / "bin"
    found.mkdir()
    monkeypatch.setattr(state, "FOLDER", tmp_path / "state")
    monkeypatch.setattr(state, "BACKUPS", tmp_path / "state/backups")
    monkeypatch.setattr(staging, "FOLDER", tmp_path / "staged")
    monkeypatch.setattr(programs, "POD_NETWORK_PLUGINS", (str(found / "flannel"),), raising=False)
    for name, mode in (("bridge", 0o4750), ("flannel", 0o755), ("other", 0o700)):
        (found / name).write_text(f"their {name}")
        (found / name).chmod(mode)
    (found / "ptp").symlink_to("other")
    (found / "vlan").symlink_to("nowhere")
    return found


def content(folder):
    return {
        path.name: os.readlink(path) if path.is_symlink() else (path.read_text(), path.stat().st_mode)
        for path in folder.iterdir()
    }


def plugins(folder, version="1.0.0"):
    return Download(
        "cni_plugins", version, "https://example.com/a.tgz", "https://example.com/a.sha256", str(folder), True
    )


def install(folder, *names, version="1.0.0"):
    staging.FOLDER.mkdir(exist_ok=True)
    with tarfile.open(staging.FOLDER / f"cni_plugins_{version}_digest", "w:gz") as archive:
        for name in names:
            member = tarfile.TarInfo(f"./{name}")
            member.size, member.mode = len(version), 0o755
            archive.addfile(member, io.BytesIO(version.encode()))
    programs.install([plugins(folder, version)], {})


def reset(check=False):
    result = Plan()
    node_reset._plan_programs(result)
    return result.carry_out(check, False)["changes"]


def test_their_files_and_links_are_back_after_an_upgrade_and_a_reset(folder):
    before = content(folder)
    install(folder, "bridge", "ptp", "tap")
    install(folder, "bridge", "ptp", "tap", "vlan", version="2.0.0")
    assert [(folder / name).read_text() for name in ("ptp", "vlan", "other")] == ["2.0.0", "2.0.0", "their other"]
    (folder / "flannel").unlink()  # as the reset does first
    assert {f"restore {folder}/bridge", f"remove {folder}/tap"} < set(reset(check=True))
    reset()
    assert content(folder) == before


def test_a_file_that_a_newer_archive_drops_is_theirs_again(folder):
    before = content(folder)
    install(folder, "bridge", "tap", "sbr")
    install(folder, "sbr", version="2.0.0")
    assert content(folder) == {**before, "sbr": ("2.0.0", 0o100755)}


@pytest.mark.parametrize("step", range(1, 24))
def test_a_run_that_is_killed_at_any_rename_loses_nothing(folder, monkeypatch, step):
    before, replace, renames = content(folder), os.replace, []

    def dying(*paths):
        renames.append(paths)
        replace(*paths)
        if len(renames) == step:
            raise KeyboardInterrupt

    monkeypatch.setattr(os, "replace", dying)
    for run in (
        lambda: install(folder, "bridge", "ptp", "tap"),
        lambda: install(folder, "ptp", version="2.0.0"),
        reset,
    ):
        try:
            run()
        except KeyboardInterrupt:
            run()
    assert content(folder) == before


def test_what_an_interrupted_run_of_the_first_release_installed_is_ours(folder):
    before = content(folder)
    (folder / "tap").write_text("1.0.0")
    files.write(state.path_of("programs"), json.dumps({"format": 1, "cni_plugins": {"files": {}}}))
    install(folder, "tap", "bridge")
    reset()
    assert content(folder) == before


def test_what_the_first_release_installed_is_ours(folder):
    entry = {"version": "0.9.0", "sha256": "digest", "files": {f"{folder}/bridge": [1, 2, 3]}}
    files.write(state.path_of("programs"), json.dumps({"format": 1, "cni_plugins": entry}))
    install(folder, "bridge")
    assert reset() == [f"remove {folder}/bridge"]


def test_the_dry_run_names_them(folder):
    (folder / "kubectl").write_text("theirs")
    kubectl = Download("kubectl", "1.34.3", "https://example.com/k", "https://example.com/k.sha256", str(folder))
    before, result = content(folder), Plan()
    node_prepare._plan_installs(result, [], [kubectl, plugins(folder)], ProgramSource(ProxySettings(), {}, None))
    named = [warning.partition(" is not ours")[0] for warning in result.warnings]
    assert named == [f"{folder}/{name}" for name in ("kubectl", "bridge", "flannel", "ptp", "vlan")]
    assert (content(folder), state.FOLDER.exists()) == (before, False)


@pytest.mark.parametrize("target", [None, "other", "nowhere"])
def test_their_unit_is_back_after_a_reset(folder, monkeypatch, target):
    unit = folder / "kubelet.service"
    if target:
        unit.symlink_to(target)
    else:
        files.write(unit, "[Service]\n", 0o640)
    before = content(folder)
    monkeypatch.setattr(systemd, "UNITS", folder)
    monkeypatch.setattr(systemd, "is_enabled", lambda _: True)
    monkeypatch.setattr(node_prepare.kubeadm, "is_member", lambda: False)
    monkeypatch.setattr(systemd, "is_active", lambda _: False)
    for _ in range(2):
        node_kubelet.converge(result := Plan(), {})
        result.execute()
    assert "--kubeconfig" in unit.read_text()
    (result := Plan()).give_back(unit)
    result.execute()
    assert content(folder) == before
