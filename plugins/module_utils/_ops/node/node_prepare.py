"""Turn a bare host into one that kubeadm can use. Needs only the standard library."""

from __future__ import annotations

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from ..._host.kubeadm import kubeadm
from ..._host.node import kubelet, kubelet_unit, this_node
from ..._host.proxy import packages
from ..._host.releases import programs, staging
from ..._host.system import commands, files, machine, state
from ..._model.base import addresses, units, values
from ..._model.base.errors import UPGRADE, PortsideError, about, refuse
from ..._model.base.values import option
from ..._model.health.facts import Machine
from ..._model.node import containerd_config, host_rules, kernel_settings, node_fields
from ..._model.ports import ports
from ..._model.proxy import mirrors
from ..._model.releases import choices, images, versions
from ..._model.releases.versions import Download
from .. import firewall
from ..hardening import file_modes
from ..plan import Options, Plan
from ..ports import source_ports
from ..proxy import node_proxy
from . import (
    containerd,
    debugging,
    existing_containerd,
    hosts_entry,
    image_import,
    kernel,
    node_kubelet,
    node_name,
    packet_rules,
    registry_mirrors,
    selinux,
    swap,
)
from .program_source import ProgramSource

BASE_PACKAGES = ("ca-certificates", "iptables", "kmod", "libseccomp2", "openssl", "python3-yaml")
PACKAGED = ("containerd", "runc")


def plan(options: Options) -> Plan:
    version = values.required(options, "kubernetes_version", versions.kubernetes)
    chosen = option(options, "versions", choices.component_versions) or choices.DEFAULT_VERSIONS
    pinned = option(options, "checksums", choices.checksums) or {}
    extra = option(options, "containerd_config", values.mapping) or {}
    upstream = options["containerd"] == "upstream"
    with about("pause_image"):
        pause_image = images.chosen(options["pause_image"], versions.pause_image(version, options["image_repository"]))
    registries = option(options, "registry_mirrors", mirrors.for_registries)
    if registries:
        containerd_config.check_hosts_folder(extra)
    name, interface = this_node.identity(
        option(options, "node_name", addresses.node_name), option(options, "node_address", addresses.node_address)
    )
    extra_packages = values.required(options, "extra_packages", kernel_settings.packages)
    sysctls = option(options, "sysctls", kernel_settings.sysctls) or {}
    modules = option(options, "kernel_modules", kernel_settings.modules) or []
    fields = option(options, "kubelet_config", node_fields.parse)
    node_ports = option(options, "node_port_range", ports.node_ports)
    behind_firewall = firewall.node_of(options["firewall_for"], node_ports) if options["firewall"] == "open" else None
    host = machine.facts()
    _check_host(host, version, options["containerd"], extra_packages)

    result = Plan(warnings=[*host_rules.cgroup_version(host, version)], checkpoint=options["checkpoint"])
    for component in PACKAGED:
        if not upstream and (component in pinned or chosen[component] != choices.DEFAULT_VERSIONS[component]):
            origin = "the host" if options["containerd"] == "existing" else "the distribution"
            result.warnings.append(f"{component} comes from {origin}, so versions and checksums do not apply to it.")
    needs_package = not upstream and containerd.origin() is None
    missing = packages.missing([*BASE_PACKAGES, *selinux.packages(), *extra_packages])
    missing += filter(None, [machine.missing_modules_package([*kernel_settings.MODULES, *modules])])
    missing += ["containerd"] if needs_package and options["containerd"] == "package" else []
    needed = downloads_for(version, chosen, options["containerd"])
    downloads = [each for each in needed if not programs.is_current(each, pinned)]
    hosts_entry.converge(result, name, interface.address)  # first, as package scripts look the host's name up too
    source = ProgramSource.of(options, pinned)
    _plan_installs(result, missing, downloads, source)
    selinux.converge(result, bool(missing or downloads))
    if behind_firewall:
        firewall.converge(result, behind_firewall)
    kernel.converge(
        result, [each.name for each in interface.per_family if addresses.family(each.address) == 6], sysctls, modules
    )
    if node_ports:
        source_ports.converge(result, node_ports)
    swap.converge(result, options["swap"])
    if registries is not None:
        registry_mirrors.converge(result, registries)

    def configure_packaged(inner: Plan) -> None:
        if options["containerd"] == "existing":
            existing_containerd.converge(inner, pause_image, bool(options["pause_image"]), extra, bool(registries))
        else:
            containerd.converge(inner, containerd.installed_version(), pause_image, extra)

    if upstream:
        result.unit(containerd.UNIT, units.CONTAINERD)
        reinstalled = any(download.component == "containerd" for download in downloads)
        containerd.converge(result, chosen["containerd"], pause_image, extra, reinstalled)
    elif needs_package:
        result.later("configure containerd", "its version is not known before it is installed", configure_packaged)
    else:
        configure_packaged(result)
    if source.bundle and not kubeadm.is_member():  # the members get theirs all at once, in a step of its own
        image_import.converge(result, source.bundle)
    node_name.converge(result)
    fields = kubelet.own_fields() if fields is None else fields
    node_kubelet.converge(
        result, node_kubelet.with_resolver(result, fields, interface.address) if options["pod_resolver"] else fields
    )
    file_modes.converge(result, options["hardening"], options["etcd_folder"])
    packet_rules.converge(result, options["cni"])
    if options["crictl"]:
        download = versions.crictl(version, chosen, machine.architecture())
        crictl = partial(debugging.converge_crictl, download=download, source=source)
        if "ca-certificates" in missing and not source.bundle:  # no site can be asked before they are there
            result.replan(crictl)
        else:
            crictl(result)
    if options["control_plane"]:
        debugging.converge_for_control_plane(result)
    return result


def downloads_for(
    version: str, chosen: Mapping[str, str], containerd_origin: str, replaces_theirs: bool = False
) -> list[Download]:
    """What this host needs from upstream.

    A member that somebody else has set up keeps its Kubernetes programs, until an upgrade or a restore
    `replaces_theirs`. It keeps its CNI plugins for good, as does a host that has them with its kubelet's package.
    """
    kept = set() if containerd_origin == "upstream" else set(PACKAGED)
    if kubeadm.is_member() or (machine.has_packaged_kubelet() and files.is_file(f"{units.CNI_BIN}/loopback")):
        kept |= {"cni_plugins"} - set(programs.installed())
    if kubelet_unit.is_theirs() and not replaces_theirs:
        kept |= {"kubelet", *filter(commands.find, versions.KUBERNETES_PROGRAMS)}
    everything = versions.downloads(version, chosen, machine.architecture(), machine.glibc())
    return [each for each in everything if each.component not in kept]


def name_replaced_programs(result: Plan, downloads: list[Download]) -> None:
    """Name somebody else's programs that the downloads replace. Installing them makes the backups."""
    for path in (path for download in downloads for path in programs.foreign_files(download)):
        result.change(f"back up {path} to {state.backup_of(path)}")
        result.warn_of_replacement(path)


def _check_host(host: Machine, version: str, containerd_origin: str, extra_packages: list[str]) -> None:
    with about("this host"):
        refuse(host_rules.system(host, keeps_programs=containerd_origin == "existing" or kubeadm.is_member()))
    if problem := containerd_config.conflict(containerd.origin(), containerd_origin, extra_packages):
        raise PortsideError(problem)
    if kubeadm.is_member() and commands.find("kubelet"):
        running = programs.kubelet_version()
        # Plain kubeadm gives the control plane the minor's latest patch, whichever the packages have.
        is_near = kubelet_unit.is_theirs() and versions.minor(running) == versions.minor(version)
        if running != f"v{version}" and not is_near:
            raise PortsideError(
                f"kubernetes_version cannot change from {running} to v{version} in a running cluster. "
                f"Run {UPGRADE}, or set it back."
            )


def _plan_installs(result: Plan, missing: list[str], downloads: list[Download], source: ProgramSource) -> None:
    if missing:
        result.change(f"install the packages {', '.join(missing)}")
    name_replaced_programs(result, downloads)
    source.expect(result, downloads)
    for download in downloads:
        result.change(f"install {source.title(download)}")
    if downloads and not source.bundle:
        result.not_checked.append("whether the downloads exist and match their checksums")
    if missing or downloads:
        result.then(partial(_install, missing, downloads, source))


def _install(missing: list[str], downloads: list[Download], source: ProgramSource) -> None:
    settings = source.settings
    # Before requests run side by side, so that a wrong password is tried once.
    indexes = packages.index_urls() if missing and settings.active else []
    node_proxy.try_proxies(settings, [*source.first_urls(downloads), *indexes])
    if "ca-certificates" in missing:  # no download works without them
        packages.install(missing, settings)
        missing = []
    # Before anything is installed, so that a wrong version costs nothing.
    digests = dict(zip(downloads, commands.in_parallel(source.digest, downloads, 6)))

    with ThreadPoolExecutor(max_workers=1) as pool:
        installing = pool.submit(packages.install, missing, settings) if missing else None
        # No program is put in place until all downloads have passed their checksums.
        commands.in_parallel(lambda each: source.stage(each, digests[each]), downloads, 4)
        programs.install(downloads, source.pinned)
        staging.clear()
        if installing:
            installing.result()
    for download in (each for each in downloads if each.component in PACKAGED):
        commands.run(download.component, "--version")  # one that cannot run would otherwise show as a time-out
