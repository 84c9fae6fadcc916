"""A node's proxy: stored, written for each reader, and present in the running services."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from .._host import apt, commands, files, kubeadm, network, state, systemd, web
from .._model import addresses, no_proxy, proxy_files, values
from .._model.errors import PortsideError
from .._model.proxy import ProxySettings
from .plan import Options, Plan

DEFAULT_SERVICES = ["containerd.service", "kubelet.service"]


def plan(options: Options) -> Plan:
    result = Plan()
    if options["state"] == "absent":
        remove(result)
        return result
    settings = stored().updated(options)
    if options["cluster_no_proxy"] is None:
        settings = with_cluster(settings, own_cluster_entries(settings))
    converge(result, settings, values.option(options, "services", _units), options["check_urls"] or [])
    return result


def stored() -> ProxySettings:
    return ProxySettings(**(state.load(state.PROXY) or {}).get("settings", {}))


def for_one_call(options: Options) -> ProxySettings:
    """The stored settings with the options laid over them. A user who may not read the store has none."""
    try:
        return stored().updated(options)
    except PermissionError:
        return ProxySettings().updated(options)


def with_cluster(settings: ProxySettings, entries: Iterable[str]) -> ProxySettings:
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
    covered = addresses.within(interface.address, no_proxy.networks_in(settings.cluster_no_proxy))
    hosts = [name, interface.address]
    if endpoint and (host := addresses.split_host_port(endpoint)[0]) not in settings.cluster_no_proxy:
        hosts += [host, *network.resolve(host)]
    return no_proxy.for_cluster(domain=domain, networks=[*cidrs, None if covered else interface.network], hosts=hosts)


def own_cluster_entries(settings: ProxySettings) -> list[str]:
    """The entries for the cluster that this node is in, whoever built it, read from kubeadm's files."""
    if not kubeadm.is_member():
        return list(no_proxy.LOOPBACK)
    cidrs = [
        kubeadm.manifest_value("kube-controller-manager", rf"--{flag}=(\S+)")
        for flag in ("cluster-cidr", "service-cluster-ip-range")
    ]
    domain = re.search(r"(?m)^clusterDomain: (\S+)", files.read("/var/lib/kubelet/config.yaml") or "")
    name = kubeadm.kubelet_flag("hostname-override") or network.host_name()
    interface = network.node_interface((kubeadm.kubelet_flag("node-ip") or "").partition(",")[0])
    return cluster_entries(settings, name, interface, kubeadm.endpoint(), cidrs, domain[1] if domain else None)


def converge(
    result: Plan, settings: ProxySettings, services: list[str] | None = None, check_urls: Iterable[str] = ()
) -> None:
    record = state.load(state.PROXY)
    previous: list[str] = record["services"] if record else DEFAULT_SERVICES
    services = previous if services is None else services
    wanted = {"settings": settings.stored_form(), "services": services}
    if wanted != record:
        _try_proxies(settings, check_urls)
        result.change("store the proxy settings", lambda: state.save(state.PROXY, wanted))
    _write(result, settings if settings.active else None, services, previous)
    shown = settings.environment(credentials=False)
    result.result.update(
        http_proxy=shown.get("http_proxy", ""),
        https_proxy=shown.get("https_proxy", ""),
        no_proxy=settings.effective_no_proxy,
    )


def remove(result: Plan) -> None:
    record = state.load(state.PROXY)
    _write(result, None, [], record["services"] if record else DEFAULT_SERVICES)
    if record:
        result.change("forget the proxy settings", lambda: state.forget(state.PROXY))
    result.result.update(http_proxy="", https_proxy="", no_proxy=[])


def _try_proxies(settings: ProxySettings, urls: Iterable[str]) -> None:
    """One request for each distinct proxy, before a wrong password reaches a service that would repeat it."""
    by_proxy = {settings.proxy_for(url): url for url in reversed(list(urls))}
    for proxy, url in reversed(by_proxy.items()):
        if proxy:
            web.try_proxy(url, settings)


def _write(result: Plan, settings: ProxySettings | None, services: list[str], previous: list[str]) -> None:
    if settings:
        result.file(proxy_files.ENVIRONMENT_FILE, proxy_files.environment_file(settings.environment()), 0o600)
        if apt.is_present():
            configuration = apt.proxy_configuration(settings)
            result.file(apt.PROXY_FILE, configuration, 0o600 if "@" in configuration else 0o644)
        else:
            result.warnings.append("The proxy does not reach this host's package manager: only apt is supported.")

    with_drop_in = [path.parent.stem for path in sorted(systemd.UNITS.glob(f"*.d/{proxy_files.DROP_IN}"))]
    units = {unit: settings if unit in services else None for unit in (*services, *previous, *with_drop_in)}
    drop_ins_changed = False
    for unit, wanted in units.items():
        path = systemd.UNITS / f"{unit}.d" / proxy_files.DROP_IN
        drop_ins_changed |= result.file(path, proxy_files.drop_in(wanted)) if wanted else result.remove(path)
        result.then(partial(files.prune, path.parent))
    if drop_ins_changed:
        result.then(systemd.reload)
    if not settings:  # only now: a unit whose EnvironmentFile is missing does not start
        result.remove(proxy_files.ENVIRONMENT_FILE)
        result.remove(apt.PROXY_FILE)

    # Judged by the process, not by our files, so that a run which died before its restart is finished.
    stale = [unit for unit, wanted in units.items() if _is_stale(unit, wanted)]
    for unit in stale:
        result.change(f"restart {unit}", partial(_restart, unit, units[unit]))
    result.result["restarted"] = [unit.removesuffix(".service") for unit in stale]


def _is_stale(unit: str, wanted: ProxySettings | None) -> bool:
    environment = systemd.environment(unit)
    return environment is not None and not proxy_files.is_current(environment, wanted)


def _restart(unit: str, wanted: ProxySettings | None) -> None:
    systemd.restart(unit)
    if commands.wait(lambda: "stale" if _is_stale(unit, wanted) else None, timeout=5, interval=0.1):
        raise PortsideError(
            f"{unit} still has other proxy variables after a restart. "
            f"Remove the EnvironmentFile that overrides ours; `systemctl cat {unit}` lists them."
        )


def _units(value: object) -> list[str]:
    names = [name.removesuffix(".service") for name in values.words(value)]
    for name in names:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9:_.-]*(@[A-Za-z0-9:_.-]+)?", name):
            raise PortsideError(f'"{name}" is not the name of a systemd service.')
    return list(dict.fromkeys(f"{name}.service" for name in names))
