"""CA certificates in the system's store."""

from __future__ import annotations

from .._host import apt, state, trust
from .._model import certificates
from .._model.errors import PortsideError
from .plan import Plan


def converge(result: Plan, pems: list[str]) -> None:
    store = trust.store()
    if pems and not store.is_installed and not apt.is_present():
        raise PortsideError(
            f"ca_certificates: this host has no {store.update[0]}. Install its ca-certificates package."
        )
    wanted = {store.path(pem): pem for pem in pems}
    changed = [result.file(path, pem) for path, pem in wanted.items()]
    changed += [result.remove(path) for path in store.ours() if path not in wanted]
    record = {"revision": certificates.revision(pems)} if pems else None

    def rebuild() -> None:
        if store.is_installed:  # otherwise the package finds our files when node_prepare installs it
            store.rebuild(pems)
        state.put(state.TRUST, record)

    # The record follows the rebuild, so a run that died in between is finished.
    if any(changed) or state.load(state.TRUST) != record or (store.is_installed and store.lacks(pems)):
        result.change("rebuild the system's trust store", rebuild)
