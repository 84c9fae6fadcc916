import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.portside.k8s.plugins.module_utils._model.base import toml
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.node import containerd_adoption, containerd_config

CRI, RUNTIME, IMAGES = "io.containerd.grpc.v1.cri", "io.containerd.cri.v1.runtime", "io.containerd.cri.v1.images"
RUNC = {"runtime_type": "io.containerd.runc.v2", "options": {"SystemdCgroup": True}}
BY_HAND = '''\
# a comment\r
a . "b.c" = 'C:\\x' # another
numbers = [ 1_000, -2, 0x1f, 0o7, 1.5e3, # inside
  [true, false], ]
text = """
one "two" \\
    three\\u00e9\\t"""""
raw = \'\'\'
it's\\n\'\'\'
inline = { x = 1, y.z = "#" }
[ plugins.'io.x' ]
[[list]]
n = 1
[list.inner]
[[list]]
'''


def adopted(text, version="1.7.24", is_pause_chosen=False, extra=None):
    return containerd_adoption.adopted(tomllib.loads(text), version, "ours/pause:1", is_pause_chosen, extra or {})


def test_toml_as_people_write_it():
    assert toml.read(BY_HAND) == tomllib.loads(BY_HAND)


SCALARS = st.one_of(st.text(), st.booleans(), st.integers(-(2**31), 2**31))


@given(st.dictionaries(st.text(), SCALARS | st.lists(SCALARS | st.dictionaries(st.text(), SCALARS)), max_size=3))
def test_toml_as_we_write_it(table):
    text = containerd_config.render({"table": table})
    assert toml.read(text) == tomllib.loads(text)


@pytest.mark.parametrize("line", ["b = secret", "a = 2", "b = [1", 'b = "open', "[a]", "[[a]]", "b = 1 2", "= 1"])
def test_broken_toml_is_named_by_its_line_alone(line):
    with pytest.raises(PortsideError, match=r"^line 2 is not TOML that containerd can use\. Correct it\.$"):
        toml.read(f"a = 1\n{line}")


def test_an_unversioned_file_gets_a_version_and_full_names():
    found = adopted(f"""
        disabled_plugins = ["cri", "zfs"]
        root = "/data"
        imports = ["conf.d/*.toml", "/etc/containerd/config.toml"]
        plugins.cri = {{systemd_cgroup = true, max_concurrent_downloads = 7}}
        plugins."{CRI}" = {{max_concurrent_downloads = 1, cni.bin_dir = "/usr/lib/cni"}}
    """)
    assert found == {
        "version": 2,
        "root": "/data",
        "disabled_plugins": ["io.containerd.snapshotter.v1.zfs"],
        "imports": ["/etc/containerd/conf.d/*.toml"],
        "plugins": {
            CRI: {
                "max_concurrent_downloads": 7,
                "sandbox_image": "ours/pause:1",
                "cni": {"bin_dir": "/opt/cni/bin"},
                "registry": {"config_path": "/etc/containerd/certs.d"},
                "containerd": {"runtimes": {"runc": RUNC}},
            }
        },
    }


def test_dockers_file_gets_the_layout_of_containerd_2():
    found = adopted('disabled_plugins = ["cri"]', "2.1.4")
    assert (found["version"], "disabled_plugins" in found) == (3, False)
    assert found["plugins"][RUNTIME] == {"containerd": {"runtimes": {"runc": RUNC}}}
    assert found["plugins"][IMAGES]["pinned_images"] == {"sandbox": "ours/pause:1"}


def test_other_runtimes_stay_and_those_of_runc_follow_the_cgroup_driver():
    runtimes = adopted(f"""
        version = 2
        [plugins."{CRI}".containerd.runtimes]
        nvidia = {{runtime_type = "io.containerd.runc.v2", options.BinaryName = "nv"}}
        kata.runtime_type = "io.containerd.kata.v2"
    """)["plugins"][CRI]["containerd"]["runtimes"]
    assert runtimes["nvidia"]["options"] == {"BinaryName": "nv", "SystemdCgroup": True}
    assert runtimes["kata"] == {"runtime_type": "io.containerd.kata.v2"}


@pytest.mark.parametrize(
    ("theirs", "is_chosen", "kept"),
    [("registry.k8s.io/pause:3.6", False, False), ("mine/pause:3", False, True), ("mine/pause:3", True, False)],
)
def test_a_pause_image_from_the_users_registry_stays(theirs, is_chosen, kept):
    found = adopted(f'plugins.cri.sandbox_image = "{theirs}"', is_pause_chosen=is_chosen)
    assert found["plugins"][CRI]["sandbox_image"] == (theirs if kept else "ours/pause:1")


def test_the_users_mirrors_stay_and_exclude_ours():
    found = adopted('plugins.cri.registry.mirrors."docker.io".endpoint = ["https://mirror.example.com"]')
    assert list(found["plugins"][CRI]["registry"]) == ["mirrors"]
    assert list(containerd_adoption.problems(found, found, needs_hosts_folder=False)) == []
    [problem] = containerd_adoption.problems(found, found, needs_hosts_folder=True)
    assert problem.startswith("registry_mirrors would be ignored")


@pytest.mark.parametrize(
    ("installed", "words"), [(None, "the host has none"), ("upstream", 'from "upstream" to "existing"')]
)
def test_only_a_containerd_of_the_hosts_own_exists(installed, words):
    assert words in containerd_config.conflict(installed, "existing")
    assert containerd_config.conflict("package", "existing") is None
