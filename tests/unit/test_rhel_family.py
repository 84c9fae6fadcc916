"""What we ask of rpm, dnf and restorecon. No such host is at hand, so their answers are made up here."""

import platform
from pathlib import Path

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._host.kubeadm import kubeadm
from ansible_collections.portside.k8s.plugins.module_utils._host.proxy import apt, dnf, packages
from ansible_collections.portside.k8s.plugins.module_utils._host.releases import programs
from ansible_collections.portside.k8s.plugins.module_utils._host.system import commands, machine, systemd
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.proxy.proxy import ProxySettings
from ansible_collections.portside.k8s.plugins.module_utils._ops.control_plane import floating_address
from ansible_collections.portside.k8s.plugins.module_utils._ops.node import selinux
from ansible_collections.portside.k8s.plugins.module_utils._ops.plan import Plan

PROXY = ProxySettings().updated(
    {"https_proxy": "http://proxy.example.com:3128", "proxy_username": "svc", "proxy_password": "p@ss"}
)


@pytest.fixture
def answer(monkeypatch, tmp_path):
    (tmp_path / "dnf.conf").write_text("[main]\ngpgcheck=1\n")
    monkeypatch.setattr(dnf, "CONFIGURATION", tmp_path / "dnf.conf")
    monkeypatch.setattr(dnf, "REPOSITORIES", tmp_path)
    monkeypatch.setattr(apt, "is_present", lambda: False)
    return lambda reply: monkeypatch.setattr(commands, "run", lambda *words, **_: commands.Result(*reply(words)))


def test_packages_have_their_rpm_names(answer):
    answer(lambda words: (words == ("rpm", "--query", "--whatprovides", "curl"), "", ""))
    assert packages.missing(["python3-yaml", "libseccomp2", "curl", "keepalived"]) == [
        "python3-pyyaml",
        "libseccomp",
        "keepalived",
    ]


def test_the_proxy_of_one_call_reaches_dnf_in_a_file_that_does_not_stay(answer):
    seen = {}

    def reply(words):
        path = Path(next(word for word in words if word.startswith("--config=")).partition("=")[2])
        seen.update(words=words, path=path, text=path.read_text())
        return True, "", ""

    answer(reply)
    packages.install(["kmod"], PROXY)
    assert "gpgcheck=1\n" in seen["text"]
    assert "proxy=http://svc:p%40ss@proxy.example.com:3128\n" in seen["text"]
    assert seen["words"][-2:] == ("install", "kmod")
    assert "svc" not in " ".join(seen["words"])
    assert not seen["path"].exists()
    assert dnf.CONFIGURATION.read_text() == "[main]\ngpgcheck=1\n"


@pytest.mark.parametrize(
    ("said", "words"),
    [
        ("Received HTTP code 407 from proxy after CONNECT", "rejects proxy_username and proxy_password"),
        ("CONNECT tunnel failed, response 407", "rejects proxy_username and proxy_password"),
        ("Unable to find a match: containerd", r"(?s)through the proxy http://proxy\.example\.com:3128.*EPEL"),
    ],
)
def test_a_failure_of_dnf_names_its_fix(answer, said, words):
    answer(lambda _: (False, "", said))
    with pytest.raises(PortsideError, match=words):
        packages.install(["containerd"], PROXY)


@pytest.mark.parametrize(
    ("mode", "relabelled", "changes", "warnings"), [(None, "x", 0, 0), ("0", "", 0, 0), ("1", "Would relabel", 1, 1)]
)
def test_selinux_gets_labels_and_keeps_its_mode(answer, monkeypatch, tmp_path, mode, relabelled, changes, warnings):
    if mode:
        (tmp_path / "enforce").write_text(mode)
    monkeypatch.setattr(selinux, "ENFORCE", tmp_path / "enforce")
    monkeypatch.setattr(commands, "find", lambda program: program)
    monkeypatch.setattr(kubeadm, "is_member", lambda: False)
    monkeypatch.setattr(programs, "installed", lambda: {"runc": {"files": {"/usr/local/bin/runc": []}}})
    answer(lambda words: (True, relabelled if words[-2:] == ("-n", "/usr/local/bin/runc") else "", ""))
    selinux.converge(plan := Plan(), is_installing=False)
    assert (len(plan.changes), len(plan.warnings)) == (changes, warnings)
    assert ("container-selinux" in selinux.packages()) == bool(mode)


@pytest.mark.parametrize(("is_installed", "is_asked_for"), [(False, True), (True, False)])
def test_missing_modules_bring_the_package_of_the_running_kernel(answer, is_installed, is_asked_for):
    answer(lambda words: (is_installed, "", ""))
    expected = f"kernel-modules-extra-{platform.release()}" if is_asked_for else None
    assert machine.missing_modules_package(["no_such_module"]) == expected
    assert machine.missing_modules_package([]) is None


@pytest.mark.parametrize(("rpm", "stays"), [("/usr/bin/rpm", True), (None, False)])
def test_a_reset_leaves_the_folder_that_keepaliveds_rpm_owns(monkeypatch, tmp_path, rpm, stays):
    (folder := tmp_path / "keepalived").mkdir()
    (folder / "portside-check").touch()
    monkeypatch.setattr(floating_address.Daemon, "check", str(folder / "portside-check"))
    monkeypatch.setattr(floating_address.Daemon, "configuration", str(tmp_path / "none"))
    monkeypatch.setattr(systemd, "UNITS", tmp_path)
    monkeypatch.setattr(systemd, "reload", lambda: None)
    monkeypatch.setattr(commands, "find", lambda _: rpm)
    floating_address.remove(result := Plan(), floating_address.API)
    result.execute()
    assert folder.exists() == stays
