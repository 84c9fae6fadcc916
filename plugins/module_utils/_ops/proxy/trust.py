"""CA certificates in the system's store."""

from __future__ import annotations

import time
from collections.abc import Iterable
from dataclasses import replace

from ..._host.proxy import apt, trust
from ..._host.proxy.probe import Prober
from ..._host.system import files, state
from ..._model.base import outcomes, urls
from ..._model.base.errors import PortsideError, about
from ..._model.proxy import certificates
from ..._model.proxy.needs import SITE, Need
from ..._model.proxy.proxy import ProxySettings
from ..plan import Plan


def converge(result: Plan, pems: list[str]) -> None:
    """Make these the CAs that we add to the system's store."""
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


def check_dates(result: Plan, given: object) -> None:
    """Refuse an entry of ca_certificates that is new to this node and has no valid certificate. Warn of the others."""
    store, now = trust.store(), time.time()
    with about("ca_certificates"):
        for pems in certificates.by_entry(given):
            reasons = {pem: reason for pem in pems if (reason := certificates.why_not_valid(pem, now))}
            for pem, reason in reasons.items():
                problem = (
                    f"the CA whose SHA-256 fingerprint starts with {_fingerprint(pem)} {reason}, so nothing that it "
                    "signed is trusted. Replace it with the current one, or remove it."
                )
                if set(reasons) == set(pems) and not files.exists(store.path(pem)):
                    raise PortsideError(problem)
                result.warnings.append(f"ca_certificates: {problem}")


def check_dropped(result: Plan, settings: ProxySettings, needs: Iterable[Need], allow_irreversible: bool) -> None:
    """Refuse to drop a CA without which one of these URLs, or a download mirror, is no longer trusted."""
    if not (dropped := trust.dropped(settings.ca_certificates)):
        return
    # Each URL alone: a mirror counts also where the next one would answer in its place.
    asked = [replace(need, urls=(url,)) for need in needs for url in need.urls]
    asked += [Need("mirror", (url,), SITE) for url in settings.download_mirrors.values()]
    untrusted = _untrusted(settings, list(dict.fromkeys(asked)))
    as_before = replace(settings, ca_certificates=[*settings.ca_certificates, *dropped])
    already = _untrusted(as_before, list(untrusted))
    places = sorted({place for need, place in untrusted.items() if need not in already})
    if not places:
        return
    problem = f"ca_certificates: a CA that it no longer lists is still needed for {', '.join(places)}: unknown CA."
    if not allow_irreversible:
        raise PortsideError(
            f"{problem} Put the CA back until the proxy or the mirror has another. To drop it anyway, as after a leak "
            "of its key, set allow_irreversible: true. Nothing was changed."
        )
    result.warnings.append(f"{problem} This node can no longer pull or download from there.")


def _untrusted(settings: ProxySettings, needs: list[Need]) -> dict[Need, str]:
    """The needs that fail at a certificate, each with the site and the way to it."""
    found = {}
    for need, [finding] in zip(needs, Prober(settings).ask_all(needs)):
        if finding.failure and finding.failure.outcome in (outcomes.UNKNOWN_CA, outcomes.CERTIFICATE):
            found[need] = f"{urls.parse(finding.hops[-1]).site} ({settings.route(finding.hops[-1])})"
    return found


def _fingerprint(pem: str) -> str:
    """The first bytes, as `openssl x509 -fingerprint -sha256` prints them."""
    return bytes.fromhex(certificates.fingerprint(pem))[:4].hex(":").upper()
