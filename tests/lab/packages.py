"""Debian packages of Kubernetes, made from the lab's programs in the layout of upstream's."""

import shutil
import tempfile
from pathlib import Path

from .layout import CNI_PLUGINS
from .programs import CONDA, write_package_index
from .shell import run, write

UNITS = "usr/lib/systemd/system"
KUBELET_UNIT = """\
[Unit]
Description=The packaged kubelet
Wants=network-online.target
After=network-online.target

[Service]
ExecStart=/usr/bin/kubelet
Restart=always
RestartSec=10

[Install]
WantedBy=multi-user.target
"""
KUBEADM_DROP_IN = """\
[Service]
Environment="KUBELET_KUBECONFIG_ARGS=--bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf \
--kubeconfig=/etc/kubernetes/kubelet.conf"
Environment="KUBELET_CONFIG_ARGS=--config=/var/lib/kubelet/config.yaml"
EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
EnvironmentFile=-/etc/default/kubelet
ExecStart=
ExecStart=/usr/bin/kubelet $KUBELET_KUBECONFIG_ARGS $KUBELET_CONFIG_ARGS $KUBELET_KUBEADM_ARGS $KUBELET_EXTRA_ARGS
"""


def write_repository(sites: Path, version: str, installed: Path) -> None:
    """Write the apt repository of that version's minor. `installed` has its programs."""
    folder = sites / f"pkgs.k8s.io/core:/stable:/v{version.rpartition('.')[0]}/deb"
    folder.mkdir(parents=True)

    def program(name: str) -> dict[str, Path | str]:
        return {f"usr/bin/{name}": installed / "bin" / name}

    of_kubelet = {
        f"{UNITS}/kubelet.service": KUBELET_UNIT,
        "etc/default/kubelet": "KUBELET_EXTRA_ARGS=\n",
        "etc/kubernetes/manifests/.kubelet-keep": "",
        "var/lib/kubelet/.kubelet-keep": "",
    }
    drop_in = {f"{UNITS}/kubelet.service.d/10-kubeadm.conf": KUBEADM_DROP_IN}
    plugins = {f"opt/cni/bin/{each.name}": each for each in (CONDA / "lib/cni").iterdir()}
    _build(folder, "kubelet", version, {**program("kubelet"), **of_kubelet}, depends="iptables, kubernetes-cni")
    _build(folder, "kubeadm", version, {**program("kubeadm"), **drop_in})
    _build(folder, "kubectl", version, program("kubectl"))
    _build(folder, "kubernetes-cni", CNI_PLUGINS, {**plugins})
    write_package_index(folder)


def _build(folder: Path, name: str, version: str, content: dict[str, Path | str], depends: str = "") -> None:
    """Build a package of these programs and texts."""
    fields = {
        "Package": name,
        "Version": f"{version}-1.1",
        "Architecture": "amd64",
        "Maintainer": "The lab",
        "Depends": depends,
        "Description": name,
    }
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        root = Path(scratch, "root")
        write(root / "DEBIAN/control", "".join(f"{key}: {value}\n" for key, value in fields.items() if value))
        write(root / "DEBIAN/conffiles", "".join(f"/{path}\n" for path in content if path.startswith("etc/default/")))
        for path, source in content.items():
            write(root / path, source if isinstance(source, str) else "")
            if isinstance(source, Path):
                shutil.copy(source, root / path)
        run("dpkg-deb", "--build", "-Znone", "--root-owner-group", root, folder)
