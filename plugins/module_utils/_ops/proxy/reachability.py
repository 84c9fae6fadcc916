"""Whether this node can fetch what it needs: a row for each URL, or the quick check before an install."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

from ..._host.helm import chart_sources
from ..._host.kubeadm import kubeadm
from ..._host.node import image_store
from ..._host.proxy import packages
from ..._host.proxy.probe import Finding, Prober
from ..._host.proxy.trust import dropped
from ..._host.releases import programs
from ..._host.system import commands, machine
from ..._model.base import outcomes, urls
from ..._model.base.errors import PortsideError, command
from ..._model.base.values import Json
from ..._model.helm import charts
from ..._model.helm.charts import Chart
from ..._model.proxy import mirrors, needs
from ..._model.proxy.needs import SITE, Need
from ..._model.proxy.proxy import ProxySettings
from ..._model.releases import images, versions
from ..node import existing_containerd, node_prepare, registry_mirrors
from ..plan import Plan
from . import node_proxy, trust


def needs_of(wanted: Json, settings: ProxySettings, quick: bool) -> list[Need]:
    """What this node must be able to fetch.

    `wanted` has its normalised settings, with the images and the manifest URLs that they imply.
    """
    if wanted.get("offline_bundle"):
        # Where there is no way out, new settings cannot be tried on what this run does not fetch.
        return [need for need in _packages(settings, quick) if need.pending or not quick]
    new_node = not kubeadm.is_member()
    manifests = [Need("manifest", (settings.mirrored(url),), pending=new_node) for url in wanted["urls"]]
    others = [*manifests, *_charts(wanted, settings, quick)]
    return [*_downloads(wanted, settings, quick), *_packages(settings, quick), *_images(wanted, new_node), *others]


def report(found: list[Need], settings: ProxySettings) -> Json:
    """Ask for every URL. Returns a row for each, and the hosts that the proxy must allow."""
    rows, proxied = {}, set()
    for need, findings in zip(found, Prober(settings).ask_all(found)):
        for finding in findings:
            rows[finding.url] = _row(need, finding, settings)
            proxied |= {urls.parse(hop).host for hop in finding.hops if settings.route(hop).proxy}
    return {"requests": list(rows.values()), "hosts_to_allow": needs.with_further_hosts(proxied)}


def require(
    result: Plan,
    found: list[Need],
    settings: ProxySettings,
    registries: Mapping[str, list[str]],
    allow_irreversible: bool = False,
) -> None:
    """Fail on what this run must fetch and cannot. Where settings change, also try them on all the rest.

    A run that fetches and changes nothing sends no request, and so works while the proxy is down.
    """
    new_mirrors = Plan()
    registry_mirrors.converge(new_mirrors, registries)
    changing = new_mirrors.changes or node_proxy.changed_names(settings)
    asked = _one_for_each_origin([need for need in found if need.pending or changing])
    errors: list[str] = []
    is_dropping = bool(dropped(settings.ca_certificates))
    untrusted: list[str] = []
    for need, findings in zip(asked, Prober(settings).ask_all(asked, patient=True)):
        obstacles = [finding.obstacle for finding in findings if finding.obstacle]
        stopping = need.pending and len(obstacles) == len(findings)
        for obstacle in obstacles:
            is_untrusted = obstacle.outcome == outcomes.UNKNOWN_CA and findings[-1].obstacle
            if stopping or obstacle.of_proxy or (is_untrusted and not is_dropping):
                errors.append(str(obstacle))
            else:
                (untrusted if is_untrusted and not allow_irreversible else result.warnings).append(str(obstacle))
    if not errors:  # only now, so that a rejected password is not sent again
        trust.check_dropped(result, settings, _one_for_each_origin(found), allow_irreversible)
    if errors or untrusted:
        advice = f"Nothing was changed. {command('diagnose')} shows every URL, and the hosts to allow."
        raise PortsideError("\n".join([*dict.fromkeys(errors + untrusted), advice]))


def _downloads(wanted: Json, settings: ProxySettings, quick: bool) -> list[Need]:
    """The programs' URLs.

    The quick check asks for the checksum file: a scanning proxy holds a large file back until it has read it.
    """
    found = []
    pinned = wanted["checksums"]
    version, origin = wanted["kubernetes_version"], wanted["containerd"]
    replaces_theirs = not quick or bool(wanted.get("is_to_be_cleared"))
    for download in node_prepare.downloads_for(version, wanted["versions"], origin, replaces_theirs):
        listed = [download.url] if download.component in pinned else [download.url, download.checksum_url]
        pending = not programs.is_current(download, pinned)
        for url in listed[-1:] if quick else listed:
            found.append(Need(download.component, (settings.mirrored(url),), pending=pending))
    return found


def _charts(wanted: Json, settings: ProxySettings, quick: bool) -> list[Need]:
    """The sites of helm and of the charts. Only a new cluster is sure to fetch them."""
    found, is_new = [], not kubeadm.is_member()
    if wanted.get("charts") and not (quick and commands.find("helm")):
        download = versions.helm(wanted["versions"].get("helm"), machine.architecture())
        url = download.url if "helm" in wanted["checksums"] else download.checksum_url
        found.append(Need("helm", (settings.mirrored(url),), pending=is_new))
    for chart in (Chart(**each) for each in wanted.get("charts", []) if not charts.is_local(each)):
        if chart.chart.startswith(charts.OCI):
            registry = mirrors.registry_name(chart.chart.split("/")[2])
            roots = mirrors.api_roots(registry, wanted["registry_mirrors"])
            found.append(Need("chart", tuple(f"{root}/" for root in roots), SITE, is_new))
        else:
            url = chart_sources.with_login(f"{chart.repo}/index.yaml" if chart.repo else chart.chart, chart, settings)
            found.append(Need("chart", (settings.mirrored(url),), pending=is_new))
    return found


def _packages(settings: ProxySettings, quick: bool) -> list[Need]:
    """apt's sources. One dead repository need not stop apt. Where we set no proxy, it may have one of its own."""
    sources = packages.index_urls() if settings.active or not quick else []
    if quick and sources:
        return [Need("apt", tuple(sources), SITE, pending=bool(packages.missing(node_prepare.BASE_PACKAGES)))]
    return [Need("apt", (url,), SITE) for url in sources]


def _images(wanted: Json, new_node: bool) -> list[Need]:
    registries = wanted["registry_mirrors"]
    present = image_store.names() if new_node else set()
    configured = wanted["has_registry_config"] or (
        wanted["containerd"] == "existing" and existing_containerd.has_own_mirrors()
    )
    found = []
    for reference in wanted["images"]:
        registry = images.parse(reference).registry
        elsewhere = configured or (registry not in registries and registry_mirrors.is_foreign(registry))
        found.append(needs.for_image(reference, registries, new_node and reference not in present and not elsewhere))
    used = {images.parse(reference).registry for reference in wanted["images"]}
    for registry in sorted(set(registries) - used):
        for root in mirrors.api_roots(registry, registries)[:-1]:
            found.append(Need(f"mirror of {registry}", (f"{root}/",), SITE))
    return found


def _one_for_each_origin(found: Iterable[Need]) -> list[Need]:
    """One need for each combination of origins and credentials. It is pending if any of them is."""
    chosen: dict[object, Need] = {}
    for need in found:
        way = tuple((parts.origin, parts.username, parts.password) for parts in map(urls.parse, need.urls))
        first = chosen.setdefault(way, need)
        chosen[way] = replace(first, pending=first.pending or need.pending)
    return list(chosen.values())


def _row(need: Need, finding: Finding, settings: ProxySettings) -> Json:
    route, failure = settings.route(finding.url), finding.failure
    redirected = len(finding.hops) > 1 or (failure and failure.outcome == outcomes.NOT_ASKED)
    return {
        "for": need.purpose,
        "url": urls.public(finding.url),
        "proxy": route.proxy.public_url if route.proxy else None,
        "rule": route.rule,
        "outcome": failure.outcome if failure else outcomes.OK,
        "detail": "" if failure is None else str(failure) if redirected else failure.cause,
    }
