"""Container images assembled from the real programs, written as a static pull-only registry."""

from __future__ import annotations

import gzip
import hashlib
import io
import json
import tarfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from .layout import TRAEFIK
from .programs import CONDA, LIBRARIES, TOOLS, debian_version
from .shell import run

MEDIA_TYPE = "application/vnd.oci.image"
DOCKER_HUB = "registry-1.docker.io/library"


@dataclass
class Image:
    reference: str
    files: dict[str, Path]
    entrypoint: list[str] = field(default_factory=list)
    links: dict[str, str] = field(default_factory=dict)


def etcd_tag() -> str:
    """The true version: under the tag that kubeadm expects, etcd would get flags that it lacks."""
    return f"{debian_version('etcd-server')}-0"


def write_registries(sites: Path, releases: dict[str, Path]) -> None:
    """`releases` has each version of Kubernetes with the folder that it is installed in."""
    found = [*_common(), *(image for release in releases.items() for image in _of_kubernetes(*release))]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda image: _write(sites, image), {image.reference: image for image in found}.values()))


def _common() -> list[Image]:
    applets = run("chroot", TOOLS, "busybox", "--list").split()
    return [
        Image(f"{DOCKER_HUB}/traefik:v{TRAEFIK}", _conda_program("traefik"), ["traefik"]),
        Image(f"registry.k8s.io/etcd:{etcd_tag()}", _debian("/usr/bin/etcd", "/usr/bin/etcdctl", "/usr/bin/etcdutl")),
        Image(
            f"{DOCKER_HUB}/busybox:latest",
            _debian("/usr/bin/busybox"),
            links={f"bin/{name}": "/usr/bin/busybox" for name in applets},
        ),
        Image(f"{DOCKER_HUB}/curl:latest", _debian("/usr/bin/curl"), ["curl"]),
    ]


def _of_kubernetes(version: str, installed: Path) -> list[Image]:
    listed = run(installed / "bin/kubeadm", "config", "images", "list", "--kubernetes-version", version).split()
    wanted = {reference.rpartition("/")[2].partition(":")[0]: reference for reference in listed}
    iptables = [f"{family}{verb}" for family in ("iptables", "ip6tables") for verb in ("", "-save", "-restore")]
    return [
        # Before an upgrade, kubeadm runs the pause image with -v, and expects it to end.
        Image(
            wanted["pause"],
            {"pause": TOOLS / "usr/bin/catatonit", **_debian("/usr/bin/busybox")},
            ["/usr/bin/busybox", "sh", "-c", '[ "$0" = -v ] || exec /pause -P'],
        ),
        Image(wanted["coredns"], {"coredns": CONDA / "bin/coredns"}, ["/coredns"]),
        *(
            Image(wanted[name], _conda_program(name, installed))
            for name in ("kube-apiserver", "kube-controller-manager", "kube-scheduler")
        ),
        Image(
            wanted["kube-proxy"],
            {
                **_conda_program("kube-proxy", installed),
                **_debian("/usr/sbin/xtables-nft-multi", "/usr/sbin/nft", "/usr/sbin/conntrack", "/usr/sbin/ipset"),
                **_debian(*(f"/{path.relative_to(TOOLS)}" for path in (TOOLS / LIBRARIES / "xtables").iterdir())),
                "etc/protocols": TOOLS / "etc/protocols",
            },
            links={f"usr/sbin/{name}": "xtables-nft-multi" for name in iptables},
        ),
    ]


def _conda_program(name: str, installed: Path = CONDA) -> dict[str, Path]:
    loader = "ld-linux-x86-64.so.2"
    return {f"lib64/{loader}": TOOLS / LIBRARIES / loader, f"usr/local/bin/{name}": installed / "bin" / name}


def _debian(*programs: str) -> dict[str, Path]:
    """Programs of the Debian tree, with the shared libraries that they load."""
    listing = run("chroot", TOOLS, "ldd", *programs, check=False)
    paths = {word.rstrip(":") for word in listing.split() if word.startswith("/")} | set(programs)
    return {path.lstrip("/"): TOOLS / path.lstrip("/") for path in sorted(paths)}


def _layer(image: Image) -> bytes:
    layer = io.BytesIO()
    with tarfile.open(fileobj=layer, mode="w", dereference=True) as archive:
        scratch = tarfile.TarInfo("tmp")
        scratch.type, scratch.mode = tarfile.DIRTYPE, 0o1777
        archive.addfile(scratch)
        for name, source in image.files.items():
            archive.add(source, name)
        for name, target in image.links.items():
            link = tarfile.TarInfo(name)
            link.type, link.linkname = tarfile.SYMTYPE, target
            archive.addfile(link)
    return layer.getvalue()


def _digest(data: bytes) -> str:
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def _write(sites: Path, image: Image) -> None:
    registry, _, rest = image.reference.partition("/")
    repository, _, tag = rest.partition(":")
    folder = sites / registry / "v2" / repository

    def store(kind: str, media_type: str, data: bytes) -> dict[str, object]:
        digest = _digest(data)
        (folder / kind).mkdir(parents=True, exist_ok=True)
        (folder / kind / digest).write_bytes(data)
        return {"mediaType": f"{MEDIA_TYPE}.{media_type}", "digest": digest, "size": len(data)}

    layer = _layer(image)
    config = {
        "architecture": "amd64",
        "os": "linux",
        "config": {"Entrypoint": image.entrypoint, "Env": ["PATH=/usr/local/bin:/usr/sbin:/usr/bin:/bin"]},
        "rootfs": {"type": "layers", "diff_ids": [_digest(layer)]},
    }
    manifest = {
        "schemaVersion": 2,
        "mediaType": f"{MEDIA_TYPE}.manifest.v1+json",
        "config": store("blobs", "config.v1+json", json.dumps(config).encode()),
        "layers": [store("blobs", "layer.v1.tar+gzip", gzip.compress(layer, 1))],
    }
    store("manifests", "manifest.v1+json", json.dumps(manifest).encode())
    (folder / "manifests" / tag).write_text(json.dumps(manifest))
