"""kubeadm's commands, and the files that it leaves on a node."""

from __future__ import annotations

import base64
import hashlib
import re
import tempfile
from pathlib import Path

from .._model import documents, flags, kubeadm_config
from .._model.components import ETCD, Component
from .._model.errors import PortsideError
from .._model.values import Json, dig
from . import commands, files
from .kubectl import Kubectl

FOLDER = Path("/etc/kubernetes")
MANIFESTS = FOLDER / "manifests"
APISERVER_MANIFEST = MANIFESTS / "kube-apiserver.yaml"
KUBELET_KUBECONFIG = FOLDER / "kubelet.conf"
CA = FOLDER / "pki/ca.crt"
_KUBELET_FLAGS = "/var/lib/kubelet/kubeadm-flags.env"


def version() -> str:
    return commands.run("kubeadm", "version", "--output=short").stdout.strip()


def run(tree: Json, *arguments: str, timeout: float = 120, environment: dict[str, str] | None = None) -> list[str]:
    """Run with these documents as the configuration. Returns kubeadm's warnings."""
    with files.private(kubeadm_config.render(tree)) as path:
        done = commands.run(
            "kubeadm", *arguments, f"--config={path}", check=False, timeout=timeout, environment=environment
        )
    said = kubeadm_config.without_secrets(done.stderr if done.ok else done.tail(25), tree).splitlines()
    if not done.ok:
        lines = [line for line in said if not re.search(r"--v=5|--ignore-preflight-errors", line)]
        raise PortsideError(f"`kubeadm {' '.join(arguments)}` failed:\n" + "\n".join(lines))
    return [line.strip() for line in said if re.match(r"\s*\[WARNING|W[0-9]{4} ", line)]


def validate(tree: Json) -> None:
    """init and join would drop an unknown field with only a warning."""
    run(tree, "config", "validate")


def render_pod(component: Component, tree: Json) -> Json:
    """The static pod that kubeadm would write."""
    phase = ("etcd", "local") if component == ETCD else ("control-plane", component.program.removeprefix("kube-"))
    return _dry_run(tree, phase, f"{component.program}.yaml")


def _dry_run(tree: Json, phase: tuple[str, ...], name: str) -> Json:
    with tempfile.TemporaryDirectory(prefix="portside-") as folder:
        run(tree, "init", "phase", *phase, "--dry-run", environment={"KUBEADM_INIT_DRYRUN_DIR": folder})
        return documents.read(next(Path(folder).rglob(name)).read_text(encoding="utf-8"))[0]


def cluster_configuration(kubectl: Kubectl) -> Json:
    found = kubectl.get("configmap", "kubeadm-config", "--namespace=kube-system")
    if not found:
        raise PortsideError("the cluster has no ConfigMap kube-system/kubeadm-config, so kubeadm did not build it.")
    return kubeadm_config.body(documents.read(dig(found[0], "data", kubeadm_config.CLUSTER))[0])


def is_member() -> bool:
    return KUBELET_KUBECONFIG.exists()


def kubelet_flag(name: str) -> str | None:
    """A flag that kubeadm gave the kubelet of this member."""
    words = re.findall(r'--[^\s"]+', files.read(_KUBELET_FLAGS) or "") if is_member() else []
    return next(iter(flags.from_command(words).get(name, [])), None)


def manifest_value(component: str, pattern: str) -> str | None:
    """Read from a static pod by pattern, for callers that run before PyYAML is installed."""
    match = re.search(pattern, files.read(MANIFESTS / f"{component}.yaml") or "")
    return match[1] if match else None


def endpoint() -> str | None:
    """The API endpoint that this member uses."""
    kubeconfig = files.read(FOLDER / "admin.conf") or files.read(KUBELET_KUBECONFIG) or ""
    match = re.search(r"server: https://(\S+:[0-9]+)", kubeconfig)
    return match[1] if match else None


def ca_hash() -> str | None:
    """The hash of the cluster CA's public key, which is how kubeadm names a cluster."""
    if not CA.exists():
        return None
    pem = commands.run("openssl", "x509", "-noout", "-pubkey", "-in", str(CA)).stdout
    return "sha256:" + hashlib.sha256(base64.b64decode(pem.split("-----")[2])).hexdigest()
