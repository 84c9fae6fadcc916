"""Bootstrap tokens, and the join credentials made from them."""

from __future__ import annotations

import base64
import re
import secrets
import string
import time
from functools import partial

from ..._host.kube.kubectl import SYSTEM, Kubectl
from ..._host.kubeadm import ca, kubeadm
from ..._host.system import commands, files, state, timeouts
from ..._model.base import values
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json, dig
from ..._model.kubeadm import kubeadm_config
from ..plan import Options, Plan
from . import handover

_SIGNING_SECONDS = 120
_CERTIFICATES = "kubeadm-certs"


def plan(options: Options) -> Plan:
    kubectl = Kubectl()
    result = Plan()
    if options["state"] == "absent":
        token_id = values.required(options, "token_id", _token_id)
        if _secret(kubectl, token_id):
            result.change(f"revoke the token {token_id}", partial(_withdraw, kubectl, token_id))
        return result

    ttl = values.required(options, "ttl", values.duration)
    result.returns.update(
        endpoint=kubeadm.endpoint(), ca_cert_hashes=[], cluster_id=ca.cluster_id(), token=None, token_id=None
    )
    if options["control_plane"]:
        result.returns.update(certificate_key=None, handover=None)

    def issue() -> None:
        kubectl.require_cluster()
        token = generate()
        _create(kubectl, token, ttl)
        result.returns.update(ca_cert_hashes=[kubeadm.ca_hash()], token=token, token_id=token.partition(".")[0])
        if options["control_plane"]:
            result.returns.update(
                handover=handover.collect(), certificate_key=_upload(kubectl, token.partition(".")[0])
            )

    result.change(f"make a join token that lasts {ttl}", issue)
    return result


def generate() -> str:
    alphabet = string.ascii_lowercase + string.digits
    return ".".join("".join(secrets.choice(alphabet) for _ in range(length)) for length in (6, 16))


def ensure(result: Plan, kubectl: Kubectl, token: str, ttl: str | None) -> None:
    """Create this token unless the cluster has it."""
    token_id, _, secret = token.partition(".")
    existing = _secret(kubectl, token_id)
    if existing and base64.b64decode(dig(existing, "data", "token-secret", default="")).decode() == secret:
        return
    if existing:
        result.change(f"revoke the token {token_id}", partial(_revoke, kubectl, token_id))
    result.change(f"make the token {token_id}", partial(_create, kubectl, token, ttl or "24h"))


def revoke_kubeadms(kubectl: Kubectl) -> None:
    """Revoke the token that `kubeadm init` always makes. Those that a restored backup holds are the user's."""
    restored_at = files.changed_at(state.path_of(state.RESTORE)) if state.has(state.RESTORE) else 0
    since = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(restored_at))
    for secret in kubectl.get("secrets", SYSTEM):
        if secret["type"] == "bootstrap.kubernetes.io/token" and secret["metadata"]["creationTimestamp"] >= since:
            _revoke(kubectl, secret["metadata"]["name"].removeprefix("bootstrap-token-"))


def _create(kubectl: Kubectl, token: str, ttl: str) -> None:
    tree = {
        kubeadm_config.INIT: {"bootstrapTokens": [{"token": token, "ttl": ttl, "description": "portside.k8s"}]},
        kubeadm_config.CLUSTER: {"kubernetesVersion": kubeadm.version()},
    }
    kubeadm.run(tree, "token", "create", f"--kubeconfig={kubectl.kubeconfig}")

    def unsigned() -> str | None:
        info = kubectl.get("configmap", "cluster-info", "--namespace=kube-public")
        return None if info and dig(info[0], "data", f"jws-kubeconfig-{token.partition('.')[0]}") else "unsigned"

    # A join that comes too early is told that its token is invalid.
    if commands.wait(unsigned, _SIGNING_SECONDS, interval=0.3):
        waited = timeouts.scaled(_SIGNING_SECONDS)
        raise PortsideError(f"the controller manager has not signed the new token in {waited} s. Is it running?")


def _upload(kubectl: Kubectl, token_id: str) -> str:
    """Put the CAs into the cluster, encrypted, for as long as that token lasts. Returns their key."""
    key = secrets.token_hex(32)
    tree = values.merged(
        kubeadm.local_tree(kubeadm.cluster_configuration(kubectl)), {kubeadm_config.INIT: {"certificateKey": key}}
    )
    kubeadm.run(tree, "init", "phase", "upload-certs", "--upload-certs")
    kubeadms, token = _owners(kubectl), (_secret(kubectl, token_id) or {})["metadata"]
    owner = {"apiVersion": "v1", "kind": "Secret", "name": token["name"], "uid": token["uid"]}
    kubectl.patch({"metadata": {"ownerReferences": [owner]}}, "secret", _CERTIFICATES, SYSTEM)
    kubectl.run("delete", "secret", *kubeadms, SYSTEM, "--ignore-not-found")
    return key


def _owners(kubectl: Kubectl) -> list[str]:
    found = kubectl.get("secret", _CERTIFICATES, SYSTEM)
    return [owner["name"] for secret in found for owner in dig(secret, "metadata", "ownerReferences", default=[])]


def _withdraw(kubectl: Kubectl, token_id: str) -> None:
    if f"bootstrap-token-{token_id}" in _owners(kubectl):
        kubectl.run("delete", "secret", _CERTIFICATES, SYSTEM, "--ignore-not-found")
    _revoke(kubectl, token_id)


def _secret(kubectl: Kubectl, token_id: str) -> Json | None:
    return next(iter(kubectl.get("secret", f"bootstrap-token-{token_id}", SYSTEM)), None)


def _revoke(kubectl: Kubectl, token_id: str) -> None:
    kubectl.run("delete", "secret", f"bootstrap-token-{token_id}", SYSTEM, "--ignore-not-found")


def _token_id(value: object) -> str:
    if not re.fullmatch(r"[a-z0-9]{6}", values.text(value)):
        raise PortsideError("expected the six characters before the token's dot.")
    return values.text(value)
