"""What the real containerd makes of a file that we have adopted. No daemon starts."""

import subprocess
import tomllib

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._model.base import toml
from ansible_collections.portside.k8s.plugins.module_utils._model.node import containerd_adoption, containerd_config
from tests.lab.programs import LIBRARIES, TOOLS

CRI = "io.containerd.grpc.v1.cri"
UNVERSIONED = f'[plugins."{CRI}".containerd.runtimes.runc.options]\nSystemdCgroup = true\n'


def dump(folder, text):
    (folder / "config.toml").write_text(text)
    loader = [TOOLS / LIBRARIES / "ld-linux-x86-64.so.2", "--library-path", TOOLS / LIBRARIES]
    command = [*loader, TOOLS / "usr/bin/containerd", "--config", folder / "config.toml", "config", "dump"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert toml.read(printed) == tomllib.loads(printed)
    return tomllib.loads(printed)


def adopt(folder, text):
    wanted = containerd_adoption.adopted(toml.read(text), "1.7.24", "pause:1", False, {})
    dumped = dump(folder, containerd_config.render(wanted))
    return dumped, list(containerd_adoption.problems(wanted, dumped, needs_hosts_folder=True))


def uses_systemd(dumped):
    return dumped["plugins"][CRI]["containerd"]["runtimes"]["runc"]["options"]["SystemdCgroup"]


def test_systemd_cgroup_in_an_unversioned_file_takes_effect(tmp_path):
    assert not uses_systemd(dump(tmp_path, UNVERSIONED))
    dumped, problems = adopt(tmp_path, f'disabled_plugins = ["cri"]\n{UNVERSIONED}')
    assert (uses_systemd(dumped), dumped["disabled_plugins"], problems) == (True, [], [])


def test_an_import_that_replaces_the_cri_section_is_refused(tmp_path):
    (tmp_path / "gpu.toml").write_text(f'version = 2\n[plugins."{CRI}"]\nenable_cdi = true\n')
    dumped, problems = adopt(tmp_path, f'version = 2\nimports = ["{tmp_path}/gpu.toml"]\n')
    assert not uses_systemd(dumped)
    assert "needs SystemdCgroup = true" in problems[0]
    assert f"{tmp_path}/gpu.toml" in problems[0]


@pytest.mark.parametrize(
    "text",
    [
        "",
        UNVERSIONED,
        f"version = 2\n{UNVERSIONED}",
        f'version = 2\nroot = "/data"\n[plugins."{CRI}"]\ncni = {{bin_dir = "/srv/cni", conf_dir = "/srv/net.d"}}\n',
        f'version = 2\n[plugins."{CRI}".registry.mirrors."docker.io"]\nendpoint = ["https://mirror.example.com"]\n',
    ],
)
def test_the_setting_of_an_adopted_node_keeps_it_as_it_is_and_makes_a_new_one_like_it(tmp_path, text):
    def what_pods_depend_on(dumped):
        cri = dumped["plugins"][CRI]
        return dumped["root"], cri["cni"], cri["registry"]["mirrors"], uses_systemd(dumped)

    before = dump(tmp_path, text)
    setting = containerd_adoption.as_setting(toml.read(text), "1.7.24", before, dump(tmp_path, ""))
    for own in (toml.read(text), {}):
        wanted = containerd_adoption.adopted(own, "1.7.24", "pause:1", False, setting)
        after = dump(tmp_path, containerd_config.render(wanted))
        assert what_pods_depend_on(after) == what_pods_depend_on(before)
        # containerd starts without CRI if it has both.
        assert not (after["plugins"][CRI]["registry"]["config_path"] and after["plugins"][CRI]["registry"]["mirrors"])
