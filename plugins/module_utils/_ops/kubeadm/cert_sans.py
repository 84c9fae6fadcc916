"""The names in the API server's certificate. The server reloads it, so nothing restarts."""

from __future__ import annotations

from pathlib import Path

from ..._host.control_plane import pod_health, static_pods
from ..._host.kubeadm import ca, claims, config_maps, kubeadm
from ..._host.lifecycle import expiry
from ..._host.system import commands, files
from ..._model.base import addresses, values
from ..._model.base.errors import PortsideError, about
from ..._model.base.values import Json, dig
from ..._model.control_plane.components import APISERVER
from ..._model.kubeadm import intent
from .. import transaction
from ..plan import Plan
from ..transaction import State, Subject

RELOAD_SECONDS = 90
_PATH = ("apiServer", "certSANs")


def _await_served(wanted: State, trusted: bool) -> None:
    pem = next(file["text"] for path, file in wanted["files"].items() if path.endswith(".crt"))
    server = {"server": pod_health.server_url(static_pods.read(APISERVER)[1])}

    def obstacle() -> str | None:
        try:
            served = expiry.served(server)
        except OSError as error:
            return str(error)
        return None if "".join(served.split()) in "".join(pem.split()) else "it has another"

    commands.wait_or_fail(obstacle, RELOAD_SECONDS, "the server does not present it")


SUBJECT = Subject(claims.CERTIFICATE_PART, "API server's certificate", _await_served)


def converge(result: Plan, configuration: Json, asked: intent.BySource) -> None:
    """Issue the certificate again if its names differ, and store them in kubeadm's ConfigMap."""
    record = claims.load(SUBJECT.name)
    dropped, owned = intent.update_claims(record.get("names", {}), asked)
    wanted = list(intent.wanted(asked))
    if not wanted and not dropped:
        return
    folder = Path(configuration["certificatesDir"])
    current = names(folder / "apiserver.crt")
    needed = {_canonical(name) for name in wanted} | (current - set(map(_canonical, dropped)))
    listed = list(
        dict.fromkeys([*(name for name in dig(configuration, *_PATH, default=[]) if name not in dropped), *wanted])
    )
    if needed != current:
        before, after = ("".join(f"{name}\n" for name in sorted(each)) for each in (current, needed))
        result.change("issue the API server's certificate again", None, before, after)
    stored = values.patched(configuration, [(_PATH, listed or None)])
    undo, do = transaction.stored(result, config_maps.CLUSTER, configuration, stored)
    new: State = {**do, "claims": {"names": owned}}
    if needed == current:
        transaction.plan_commit(result, SUBJECT, new)
        return
    issued = _issue(configuration, folder, sorted(needed))
    old: State = {**undo, "claims": record, "files": transaction.on_disk(issued)}
    transaction.plan(result, SUBJECT, old, {**new, "files": issued})


def names(certificate: Path) -> set[str]:
    """The names and addresses that a certificate is for."""
    return set(map(_canonical, ca.names(certificate)))


def _canonical(name: str) -> str:
    return str(addresses.as_address(name) or name.lower())


def _issue(configuration: Json, folder: Path, wanted: list[str]) -> dict[str, files.File]:
    """The new certificate and its key, by their paths."""
    if not files.exists(folder / "ca.key"):
        raise PortsideError(f"cert_sans cannot change without {folder}/ca.key. Have your CA issue the certificate.")
    tree = kubeadm.local_tree(values.patched(configuration, [(_PATH, wanted)]))
    with about("cert_sans"):
        made = ca.issue_for_apiserver(tree, *(files.read(folder / name) or "" for name in ("ca.crt", "ca.key")))
    return {str(folder / name): file for name, file in made.items()}
