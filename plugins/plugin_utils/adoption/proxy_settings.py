"""The settings that stand for the proxy variables of the hosts and of the static pods."""

from __future__ import annotations

from collections.abc import Mapping

from ...module_utils._model.adoption import proxy_variables
from ...module_utils._model.adoption.proxy_variables import URL_NAMES
from ...module_utils._model.adoption.readings import Variables
from ...module_utils._model.base import addresses, urls, values
from ...module_utils._model.base.errors import PREFIX, PortsideError
from ...module_utils._model.base.values import Json
from ...module_utils._model.control_plane import pod_proxy
from ...module_utils._model.control_plane.components import APISERVER
from ...module_utils._model.proxy import no_proxy, proxy
from ..inventory.problems import Findings
from . import node_settings
from .members import Members
from .references import Secret

Places = Mapping[str, Variables]


def of_hosts(members: Members, cluster: Json, unmanaged: Findings) -> dict[str, Json]:
    """Each host's settings.

    The static pods have the variables of the shell that ran kubeadm. They fill in what a host with a proxy lacks, and
    are every host's where none has one.
    """
    own = {host: _on(host, each["proxies"]) for host, each in members.readings.items()}
    of_pods = {host: _on(host, each["pod_proxies"]) for host, each in members.readings.items()}
    of_any_pods, has_none = next(filter(_has_url, of_pods.values()), {}), not any(map(_has_url, own.values()))

    def places(host: str) -> Places:
        if not (has_none and of_any_pods) and not _has_url({**own[host], **of_pods[host]}):
            return {}
        # apt's alone may be a cache of packages, which is no way out for anything else.
        of_apt = _on(host, {"apt's configuration": members.readings[host]["apt_proxy"]})
        return {**own[host], **of_apt, **(of_pods[host] if _has_url(of_pods[host]) else of_any_pods)}

    # The facts have the network of the default route, which is not that of a node with an address of its own.
    by_default_route = [each for host, each in members.facts.items() if not node_settings.address(members, host)]
    needed = no_proxy.for_cluster(
        domain=cluster["cluster_domain"],
        networks=[
            cluster["pod_cidr"],
            cluster["service_cidr"],
            *(network for each in by_default_route for network in each["networks"]),
        ],
        hosts=[addresses.split_host_port(each)[0] for each in [cluster["control_plane_endpoint"]] if each],
    )
    return {host: _settings(places(host), needed, host, unmanaged) for host in own}


def of_apiserver(members: Members, unmanaged: Findings) -> Json:
    """The settings that leave the API server its proxy, if it calls another server through it."""
    plane, reading = members.control_planes[members.first], members.readings[members.first]
    variables = next((each for place, each in reading["pod_proxies"].items() if APISERVER.program in place), {})
    is_declared = any(map(proxy.is_variable, pod_proxy.declared(members.cluster["configuration"], APISERVER)))
    if "https_proxy" not in variables or is_declared:
        return {}
    given = plane["pods"][APISERVER.name]["flags"]
    called = [*given.get("oidc-issuer-url", []), *members.cluster["webhook_urls"], *plane["called_urls"]]
    direct = [*no_proxy.LOOPBACK, *_entries(variables.get("no_proxy", ""), None, Findings())]
    proxied = sorted(
        {site.host for site in map(urls.parse, called) if not no_proxy.bypasses(direct, site.host, site.port)}
    )
    if not proxied:
        return {}
    has_password = bool(proxy_variables.credentials(variables["https_proxy"])[1])
    unmanaged.add(
        f"The API server calls {', '.join(proxied)} through the proxy, so it keeps that"
        f"{', with the password' if has_password else ''}. If it can go direct, remove {PREFIX}proxy_components."
    )
    return {"proxy_components": [APISERVER.name], "proxy_expose_credentials": has_password}


def _on(host: str, places: Places) -> Places:
    return {f"{place} on {host}": variables for place, variables in places.items()}


def _has_url(places: Places) -> bool:
    return any(name in variables for variables in places.values() for name in URL_NAMES)


def _settings(places: Places, needed: list[str], host: str, unmanaged: Findings) -> Json:
    """Each proxy is that of the first place that has one. no_proxy has the entries of all that we do not add anyway."""
    nothing = dict.fromkeys((*URL_NAMES, "proxy_username", "proxy_password", "no_proxy"))
    found: Json = dict(nothing)
    logins: dict[str, tuple[str, Secret]] = {}
    for name in URL_NAMES:
        for place, url in [(place, each[name]) for place, each in places.items() if name in each][:1]:
            scheme, _, location = urls.split_typed(url)
            try:
                found[name] = proxy.url_or_empty(f"{scheme or 'http'}://{location}")
            except PortsideError as error:
                unmanaged.add(f"Its proxy is left out, and only its services keep it. {name}: {error}", host)
                return nothing
            username, password = proxy_variables.credentials(url)
            logins[name] = username, Secret(password, "proxy_password", f"the password in {place}, not encoded")
    if not logins:
        return found
    first, *others = logins.values()
    if others in ([], [first]):
        found.update(proxy_username=first[0], proxy_password=first[1] if first[0] else None)
    else:  # only a URL can have credentials of its own
        for name, (username, secret) in logins.items():
            whole = urls.with_credentials(found[name], username, secret.value)
            found[name] = Secret(whole, name, f"the whole {name} of {host}") if username else whole
    typed = ",".join(each.get("no_proxy", "") for each in places.values())
    return {**found, "no_proxy": [each for each in _entries(typed, host, unmanaged) if not _is_among(each, needed)]}


def _entries(typed: str, host: str | None, unmanaged: Findings) -> list[str]:
    found = []
    for word in values.words(typed):
        try:
            found += no_proxy.normalise(word)
        except PortsideError as error:
            unmanaged.add(f"An entry of no_proxy is left out: {error}", host)
    return no_proxy.combine(found)


def _is_among(entry: str, needed: list[str]) -> bool:
    is_one_place = no_proxy.kind(entry) in ("address", "domain", "name")
    return entry in needed or (is_one_place and no_proxy.bypasses(needed, entry, 0))
