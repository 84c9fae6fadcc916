"""Download sites and a registry on loopback, with what a small cluster needs. Only the programs that run are real."""

import gzip
import hashlib
import io
import json
import ssl
import tarfile
import urllib.request
from functools import cache

from ansible_collections.portside.k8s.plugins.module_utils._model.base.urls import basic_auth
from tests.lab import layout
from tests.lab.shell import run

ARCHITECTURES = ("amd64", "arm64")
DOCKER = "application/vnd.docker"
OCI = "application/vnd.oci.image"
BASE_LAYER = gzip.compress(b"shared by all images", mtime=0)


def sha256(content):
    return hashlib.sha256(content).hexdigest()


@cache
def helm_archive():
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz", compresslevel=0, dereference=True) as archive:
        archive.add(layout.VENV_BIN / "helm", "linux-amd64/helm")
    return content.getvalue()


def program_pages():
    """By their paths below https://."""
    pages, runc_sums = {}, ""

    def add(path, suffix, content=None):
        pages[f"/{path}"] = content = content or path.encode()
        pages[f"/{path}{suffix}"] = sha256(content).encode()

    for arch in ARCHITECTURES:
        for name in ("kubeadm", "kubelet", "kubectl"):
            real = (layout.VENV_BIN / name).read_bytes() if arch == "amd64" and name != "kubelet" else None
            add(f"dl.k8s.io/release/v{layout.KUBERNETES}/bin/linux/{arch}/{name}", ".sha256", real)
        add(
            f"github.com/containerd/containerd/releases/download/v2.3.4/containerd-2.3.4-linux-{arch}.tar.gz",
            ".sha256sum",
        )
        cni = "github.com/containernetworking/plugins/releases/download/v1.9.1"
        add(f"{cni}/cni-plugins-linux-{arch}-v1.9.1.tgz", ".sha256")
        add(f"get.helm.sh/helm-v{layout.HELM}-linux-{arch}.tar.gz", ".sha256sum", arch == "amd64" and helm_archive())
        runc = "/github.com/opencontainers/runc/releases/download/v1.4.3/runc"
        pages[f"{runc}.{arch}"] = arch.encode()
        pages[f"{runc}.sha256sum"] = (runc_sums := f"{runc_sums}{sha256(arch.encode())}  runc.{arch}\n").encode()
    return pages


def kubeadm_images():
    return run("kubeadm", "config", "images", "list", f"--kubernetes-version={layout.KUBERNETES}").split()


class Registry:
    """Pushes to a docker-registry."""

    def __init__(self, port, ca):
        self.port, self._tls = port, ssl.create_default_context(cafile=ca)
        self._tls.verify_flags &= ~ssl.VERIFY_X509_STRICT

    def push(self, reference, architectures=ARCHITECTURES, content=""):
        """An image of Docker's kind with an index, or for one architecture an OCI manifest. Returns its digest."""
        repository, _, tag = reference.partition("/")[2].partition(":")
        is_single = len(architectures) == 1
        entries = []
        for arch in architectures:
            config = json.dumps({"architecture": arch, "os": "linux", "rootfs": {"type": "layers", "diff_ids": []}})
            layers = (BASE_LAYER, gzip.compress(f"{reference} {arch} {content}".encode(), mtime=0))
            kinds = (
                f"{DOCKER}.distribution.manifest.v2+json",
                f"{DOCKER}.container.image.v1+json",
                f"{DOCKER}.image.rootfs.diff.tar.gzip",
            )
            if is_single:
                kinds = (f"{OCI}.manifest.v1+json", f"{OCI}.config.v1+json", f"{OCI}.layer.v1.tar+gzip")
            manifest = {
                "config": self._blob(repository, kinds[1], config.encode()),
                "layers": [self._blob(repository, kinds[2], layer) for layer in layers],
            }
            entry = self._manifest(repository, tag, kinds[0], manifest)
            entries.append({**entry, "platform": {"os": "linux", "architecture": arch}})
        if not is_single:
            entry = self._manifest(
                repository, tag, f"{DOCKER}.distribution.manifest.list.v2+json", {"manifests": entries}
            )
        return entry["digest"]

    def _blob(self, repository, kind, content):
        place = self._send("POST", f"/v2/{repository}/blobs/uploads/").headers["Location"]
        self._send("PUT", f"{place}&digest=sha256:{sha256(content)}", content)
        return {"mediaType": kind, "digest": f"sha256:{sha256(content)}", "size": len(content)}

    def _manifest(self, repository, tag, kind, fields):
        content = json.dumps({"schemaVersion": 2, "mediaType": kind, **fields}, indent=3).encode()
        self._send("PUT", f"/v2/{repository}/manifests/{tag}", content, kind)
        return {"mediaType": kind, "digest": f"sha256:{sha256(content)}", "size": len(content)}

    def _send(self, method, path, content=b"", kind="application/octet-stream"):
        headers = {"Authorization": basic_auth(layout.MIRROR_USER, layout.MIRROR_PASSWORD), "Content-Type": kind}
        request = urllib.request.Request(f"https://127.0.0.1:{self.port}{path}", content, headers, method=method)
        with urllib.request.urlopen(request, context=self._tls) as response:
            return response
