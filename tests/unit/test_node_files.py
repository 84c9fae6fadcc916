import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.portside.k8s.plugins.module_utils._host.system import state
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.firewall import packet_rules
from ansible_collections.portside.k8s.plugins.module_utils._model.node import containerd_config
from ansible_collections.portside.k8s.plugins.module_utils._model.releases import versions
from ansible_collections.portside.k8s.plugins.module_utils._ops.node import swap
from ansible_collections.portside.k8s.plugins.module_utils._ops.plan import Plan

A, B = "a" * 64, "b" * 64
DOWNLOADS = {
    download.component: download for download in versions.downloads("1.36.1", versions.PROGRAM_VERSIONS, "aarch64")
}


def test_download_urls():
    assert [DOWNLOADS[name].checksum_url for name in ("kubelet", "containerd", "runc", "cni_plugins")] == [
        "https://dl.k8s.io/release/v1.36.1/bin/linux/arm64/kubelet.sha256",
        "https://github.com/containerd/containerd/releases/download/v2.3.4/containerd-2.3.4-linux-arm64.tar.gz.sha256sum",
        "https://github.com/opencontainers/runc/releases/download/v1.4.3/runc.sha256sum",
        "https://github.com/containernetworking/plugins/releases/download/v1.9.1/cni-plugins-linux-arm64-v1.9.1.tgz.sha256",
    ]


@pytest.mark.parametrize(
    "listing", [A, f"{A.upper()}\r\n", f"-----BEGIN\n\n{B}  runc.amd64\n{A} *runc.arm64\n-----END"]
)
def test_checksum_files(listing):
    assert versions.published_digest(listing, DOWNLOADS["runc"]) == A


@pytest.mark.parametrize("listing", ["<html>Please log in</html>", f"{B}  runc.amd64"])
def test_a_file_without_our_checksum_is_refused(listing):
    with pytest.raises(PortsideError, match=r"no checksum for runc\.arm64"):
        versions.published_digest(listing, DOWNLOADS["runc"])


SCALARS = st.one_of(st.text(), st.booleans(), st.integers(-(2**31), 2**31))
TABLES = st.recursive(
    SCALARS | st.lists(SCALARS), lambda inner: st.dictionaries(st.text(), inner, min_size=1), max_leaves=6
)


@given(st.dictionaries(st.text(), TABLES, max_size=3))
def test_any_configuration_survives_as_toml(configuration):
    assert tomllib.loads(containerd_config.render(configuration)) == configuration


def test_containerd_2_gets_its_own_layout():
    plugins = tomllib.loads(containerd_config.render(containerd_config.build("2.3.4", "pause:1", {})))["plugins"]
    assert plugins["io.containerd.cri.v1.images"]["pinned_images"] == {"sandbox": "pause:1"}
    assert plugins["io.containerd.cri.v1.runtime"]["containerd"]["runtimes"]["runc"]["options"] == {
        "SystemdCgroup": True
    }


def test_only_the_clusters_packet_rules_are_removed():
    saved = """\
*nat
:POSTROUTING ACCEPT [0:0]
:DOCKER - [0:0]
:FLANNEL-POSTRTG - [0:0]
-A POSTROUTING -j DOCKER
-A POSTROUTING -m comment --comment "flanneld masq" -j FLANNEL-POSTRTG
-A FLANNEL-POSTRTG -j MASQUERADE
COMMIT
*filter
:INPUT DROP [0:0]
-A INPUT -m comment --comment "keep KUBE-API open" -j ACCEPT
COMMIT
"""
    assert packet_rules.removal(saved, ["cbr0"]).splitlines() == [
        "*nat",
        '-D POSTROUTING -m comment --comment "flanneld masq" -j FLANNEL-POSTRTG',
        "-F FLANNEL-POSTRTG",
        "-X FLANNEL-POSTRTG",
        "COMMIT",
    ]


def test_another_networks_containers_keep_their_packet_rules():
    saved = r"""*nat
:CNI-1a - [0:0]
:CNI-2b - [0:0]
:CNI-DN-1a - [0:0]
:CNI-DN-2b - [0:0]
:CNI-HOSTPORT-DNAT - [0:0]
-A PREROUTING -m addrtype --dst-type LOCAL -j CNI-HOSTPORT-DNAT
-A POSTROUTING -s 10.88.0.2/32 -m comment --comment "name: \"podman\" id: \"1\"" -j CNI-1a
-A POSTROUTING -s 10.244.0.2/32 -m comment --comment "name: \"cbr0\" id: \"2\"" -j CNI-2b
-A CNI-HOSTPORT-DNAT -p tcp -m comment --comment "dnat name: \"podman\" id: \"1\"" -j CNI-DN-1a
-A CNI-HOSTPORT-DNAT -p tcp -m comment --comment "dnat name: \"cbr0\" id: \"2\"" -j CNI-DN-2b
COMMIT
*filter
:CNI-FORWARD - [0:0]
-A FORWARD -j CNI-FORWARD
COMMIT
"""
    lines = packet_rules.removal(saved, ["cbr0"]).splitlines()
    assert [line.split()[-1] for line in lines if line.startswith("-D")] == ["CNI-2b", "CNI-DN-2b"]
    assert [line for line in lines if line.startswith(("-X", "*"))] == ["*nat", "-X CNI-2b", "-X CNI-DN-2b"]
    assert "-X CNI-HOSTPORT-DNAT" in packet_rules.removal(saved, ["cbr0", "podman"])


def test_the_plans_for_a_host_that_swaps(monkeypatch, tmp_path):
    monkeypatch.setattr(swap, "devices", lambda: ["/dev/zram0"])
    monkeypatch.setattr(swap, "SWAP_TARGET", tmp_path / "swap.target")

    def changes(policy):
        plan = Plan()
        swap.converge(plan, policy)
        return plan.changes

    assert changes("disable") == ["keep swap off after a reboot", "turn off swap on /dev/zram0"]
    assert changes("allow") == []
    with pytest.raises(PortsideError, match="/dev/zram0"):
        changes("fail")


def test_every_kind_of_swap_is_kept_off_and_allowed_again(monkeypatch, tmp_path):
    monkeypatch.setattr(swap, "devices", list)
    monkeypatch.setattr(swap, "SWAP_TARGET", tmp_path / "swap.target")
    monkeypatch.setattr(swap, "SWAP_MASK", str(tmp_path / "mask"))
    monkeypatch.setattr(swap.systemd, "reload", lambda: None)
    (tmp_path / "zramswap.service").touch()

    def converge(policy):
        swap.converge(plan := Plan(), policy)
        plan.execute()
        return plan.changes

    assert [converge("disable"), converge("disable")] == [["keep swap off after a reboot"], []]
    assert (tmp_path / "swap.target").read_text() == ""
    for name in ("swap", "zramswap.service"):
        assert f"ConditionPathExists=!{tmp_path}/mask\n" in (tmp_path / f"{name}.d/portside-no-swap.conf").read_text()
    assert "swapoff --all" in (tmp_path / "kubelet.service.d/portside-no-swap.conf").read_text()
    converge("allow")
    assert [path.name for path in tmp_path.iterdir()] == ["zramswap.service"]


@pytest.mark.parametrize(("text", "message"), [('{"format": 2}', "later release"), ("{", "damaged"), ("{}", "damaged")])
def test_a_record_that_we_cannot_read_is_named(monkeypatch, tmp_path, text, message):
    monkeypatch.setattr(state, "FOLDER", tmp_path)
    (tmp_path / "proxy.json").write_text(text)
    with pytest.raises(PortsideError, match=message):
        state.load("proxy")
