"""A node's proxy: stored, written for each reader, and present in the running services."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial

from ..._host.kubeadm import kubeadm
from ..._host.node import kubelet
from ..._host.proxy.probe import Prober
from ..._host.system import commands, files, network, state, systemd
from ..._model.base import addresses, values
from ..._model.base.errors import PortsideError
from ..._model.proxy import mirrors, no_proxy, proxy, proxy_files
from ..._model.proxy.needs import SITE, Need
from ..._model.proxy.proxy import Proxy, ProxySettings
from ..._model.releases import versions
from ..node import registry_mirrors
from ..plan import Options, Plan
from . import package_proxy, trust

DEFAULT_SERVICES = ["containerd.service", "kubelet.service"]


def plan(options: Options) -> Plan:
    result = Plan()
    given_urls = values.option(options, "check_urls", _urls) or []
    if options["state"] == "absent":
        _check_cas(result, ProxySettings(), options, given_urls)
        remove(result)
        return result
    settings = stored().updated(options)
    if options["cluster_no_proxy"] is None:
        settings = with_cluster(settings, own_cluster_entries(settings))
    check_urls = list(map(settings.mirrored, given_urls))
    converge(result, settings, values.option(options, "services", _units), check_urls)
    _check_cas(result, settings, options, check_urls)
    return result


def stored() -> ProxySettings:
    return ProxySettings(**(state.load(state.PROXY) or {}).get("settings", {}))


def stored_services() -> list[str]:
    return list((state.load(state.PROXY) or {}).get("services", DEFAULT_SERVICES))


def for_one_call(options: Options) -> ProxySettings:
    """The stored settings with the options laid over them. A user who may not read the store has none."""
    try:
        return stored().updated(options)
    except PermissionError:
        return ProxySettings().updated(options)


def with_cluster(settings: ProxySettings, entries: Iterable[str]) -> ProxySettings:
    """The settings, with these entries added to the cluster's part of no_proxy."""
    return replace(settings, cluster_no_proxy=no_proxy.combine(settings.cluster_no_proxy, entries))


def cluster_entries(
    settings: ProxySettings,
    name: str,
    interface: network.Interface,
    endpoint: str | None,
    cidrs: Iterable[str | None] = (),
    domain: str | None = None,
) -> list[str]:
    """What this node must reach directly. Stored networks that hold the node stand for its own subnet."""
    known = [entry for entry in settings.cluster_no_proxy if no_proxy.kind(entry) == "network"]
    subnets = [each.network for each in interface.per_family if not addresses.within(each.address, known)]
    hosts = [name, *(each.address for each in interface.per_family)]
    if endpoint and (host := addresses.split_host_port(endpoint)[0]) not in settings.cluster_no_proxy:
        hosts += [host, *network.resolve(host, list(addresses.by_family(interface.node_ip)))]
    return no_proxy.for_cluster(domain=domain, networks=[*cidrs, *subnets], hosts=hosts)


def own_cluster_entries(settings: ProxySettings) -> list[str]:
    """The entries for the cluster that this node is in, whoever built it, read from kubeadm's files."""
    if not kubeadm.is_member():
        return list(no_proxy.LOOPBACK)
    cidrs = [
        kubeadm.manifest_value("kube-controller-manager", rf"--{flag}=(\S+)")
        for flag in ("cluster-cidr", "service-cluster-ip-range")
    ]
    domain = re.search(r"(?m)^clusterDomain: (\S+)", files.read(kubelet.CONFIGURATION) or "")
    name = kubeadm.node_name()
    interface = network.node_interface(kubeadm.kubelet_flag("node-ip"))
    return cluster_entries(settings, name, interface, kubeadm.endpoint(), cidrs, domain[1] if domain else None)


def changed_names(settings: ProxySettings) -> list[str]:
    """The options in which these settings differ from the stored ones."""
    old = stored()
    return [name for name in proxy.OPTION_NAMES if getattr(old, name) != getattr(settings, name)]


def ca_readers(services: Iterable[str]) -> list[str]:
    """The services that must trust our CAs: these, and containerd.

    It needs a mirror's CA, also where it gets no proxy.
    """
    return list(dict.fromkeys([DEFAULT_SERVICES[0], *services]))


def registry_urls(image_repository: str | None) -> list[str]:
    """Where containerd will ask for kubeadm's images. Empty where mirrors decide that."""
    registry = (image_repository or versions.DEFAULT_IMAGE_REPOSITORY).partition("/")[0]
    return [] if registry_mirrors.is_configured(registry) else [f"{mirrors.api_roots(registry, {})[0]}/"]


def try_proxies(settings: ProxySettings, check_urls: Iterable[str]) -> list[str]:
    """One request for each distinct proxy, before a wrong password reaches a service that would repeat it.

    Fails if a proxy is down or rejects the credentials. Returns what else stands in the way of those URLs.
    """
    first_urls: dict[Proxy, str] = {}
    for url in check_urls:
        if chosen := settings.route(url).proxy:
            first_urls.setdefault(chosen, url)
    prober, obstacles = Prober(settings), []
    for url in first_urls.values():
        if obstacle := prober.ask(Need("", (url,), SITE), patient=True)[0].obstacle:
            if obstacle.of_proxy:
                raise obstacle
            obstacles.append(str(obstacle))
    return obstacles


def converge_for_kubeadm(
    result: Plan, options: Options, entries: Callable[[ProxySettings], list[str]], check_urls: Sequence[str]
) -> ProxySettings:
    """Store the options with the cluster's entries. A node that has and is given no proxy is left alone."""
    settings = stored().updated(options)
    if settings.active or proxy.are_given(options):
        settings = with_cluster(settings, entries(settings))
        converge(result, settings, None, check_urls)
        _check_cas(result, settings, options, check_urls)
    return settings


def converge(result: Plan, settings: ProxySettings, services: list[str] | None, check_urls: Iterable[str]) -> None:
    """Store the settings, write them for each reader, and restart the services that run with others."""
    services = stored_services() if services is None else services
    limits = package_proxy.limits(settings)
    if changed := changed_names(settings):
        result.warnings += try_proxies(settings, check_urls)
    if {"no_proxy", "http_proxy", "https_proxy"} & set(changed):
        result.warnings += [f"no_proxy: {limit}" for limit in limits]
    if state.load(state.PROXY) is None or (settings, services) != (stored(), stored_services()):
        record = {"settings": asdict(settings), "services": services}
        result.change("store the proxy settings", partial(state.save, state.PROXY, record))
    _write(result, settings, services)
    shown = settings.environment(credentials=False)
    result.returns.update(
        http_proxy=shown.get("http_proxy", ""),
        https_proxy=shown.get("https_proxy", ""),
        no_proxy=settings.effective_no_proxy,
        no_proxy_limits=limits,
    )


def remove(result: Plan) -> None:
    for path in files.matching(systemd.UNITS, f"*.d/{proxy_files.LAST_DROP_IN}"):
        result.remove(path)
    _write(result, ProxySettings(), [])
    if state.load(state.PROXY):
        result.change("forget the proxy settings", lambda: state.forget(state.PROXY))
    result.returns.update(http_proxy="", https_proxy="", no_proxy=[], no_proxy_limits=[])


def _check_cas(result: Plan, settings: ProxySettings, options: Options, check_urls: Iterable[str]) -> None:
    """Refuse a new CA that is out of date, and the loss of one that is needed."""
    trust.check_dates(result, options.get("ca_certificates"))
    needs = [Need("", (url,), SITE) for url in check_urls]
    trust.check_dropped(result, settings, needs, bool(options.get("allow_irreversible")))


@dataclass(frozen=True)
class _Service:
    """What a unit's process must have. With no settings, any proxy but ours is its own affair."""

    unit: str
    settings: ProxySettings | None
    pems: list[str]

    def departures(self) -> str:
        environment = systemd.environment(self.unit)
        if environment is None:
            return ""
        return "; ".join(proxy_files.process_differences(environment, self.settings, self.pems))


def _write(result: Plan, settings: ProxySettings, services: list[str]) -> None:
    trust.converge(result, settings.ca_certificates)
    if settings.active:
        result.file(proxy_files.ENVIRONMENT_FILE, proxy_files.environment_file(settings.environment()), 0o600)
        result.file(proxy_files.PLUGIN_FILE, proxy_files.PLUGIN, 0o755)
    package_proxy.converge(result, settings)

    names = (proxy_files.DROP_IN, proxy_files.TRUST_DROP_IN)
    with_drop_in = [path.parent.stem for name in names for path in files.matching(systemd.UNITS, f"*.d/{name}")]
    everyone = [
        _Service(
            unit,
            settings if settings.active and unit in services else None,
            settings.ca_certificates if unit in ca_readers(services) else [],
        )
        for unit in ca_readers([*services, *stored_services(), *with_drop_in])
    ]
    edited = [service.unit for service in everyone if _plan_drop_ins(result, service)]
    if any(systemd.show(unit, "LoadState") != "not-found" for unit in edited):
        result.then(systemd.reload)
    if not settings.active:  # only now: a unit whose EnvironmentFile is missing does not start
        result.remove(proxy_files.ENVIRONMENT_FILE)
        result.remove(proxy_files.PLUGIN_FILE)

    # Ask the process, not our files, so that a run which was killed before its restart is finished.
    stale = [service for service in everyone if service.departures()]
    for service in stale:
        result.change(f"restart {service.unit}", partial(_restart, service))
    result.returns["restarted"] = [service.unit.removesuffix(".service") for service in stale]


def _plan_drop_ins(result: Plan, service: _Service) -> bool:
    folder, changed = systemd.UNITS / f"{service.unit}.d", False
    for name, text in (
        (proxy_files.DROP_IN, proxy_files.drop_in(service.settings) if service.settings else None),
        (proxy_files.TRUST_DROP_IN, proxy_files.trust_drop_in(service.pems) if service.pems else None),
    ):
        changed |= result.file(folder / name, text) if text else result.remove(folder / name)
    result.then(partial(files.prune, folder))
    return changed


def _restart(service: _Service) -> None:
    systemd.restart(service.unit)
    if departures := commands.wait(service.departures, timeout=5, interval=0.1):
        raise PortsideError(
            f"{service.unit} still has other proxy variables after a restart: {departures}. "
            f"Remove the EnvironmentFile that overrides ours; `systemctl cat {service.unit}` lists them."
        )


def _urls(value: object) -> list[str]:
    return list(map(values.text, value if isinstance(value, list) else values.text(value).split(",")))


def _units(value: object) -> list[str]:
    names = [name.removesuffix(".service") for name in values.words(value)]
    for name in names:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9:_.-]*(@[A-Za-z0-9:_.-]+)?", name):
            raise PortsideError(f'"{name}" is not the name of a systemd service.')
    return list(dict.fromkeys(f"{name}.service" for name in names))
