"""Read how somebody else has set up this node. It changes nothing, and returns its failures as data."""

from __future__ import annotations

from contextlib import suppress

from ..._host.kubeadm import kubeadm
from ..._host.node import cri, kubelet, kubelet_unit
from ..._host.proxy import apt, exposure, packages, trust
from ..._host.system import commands, files, network, systemd
from ..._model.adoption import other_installers, proxy_variables
from ..._model.adoption.readings import Reading
from ..._model.base import toml, units
from ..._model.base.errors import PREFIX, PortsideError, collecting
from ..._model.kubeadm import hand_edits, kubeadm_config
from ..._model.node import containerd_adoption, containerd_config
from ..node import containerd, existing_containerd, kubelet_config, registry_mirrors
from ..plan import Options, Plan
from . import control_plane_reading

_RUNTIME_FLAG = "container-runtime-endpoint"


def plan(options: Options) -> Plan:
    found: Reading = {"refusals": _of_other_installers(), "failures": [], "unmanaged": [], "versions": {}}
    if kubeadm.is_member():
        parts = [_read_programs, _read_identity, _read_proxy, _read_kubelet, _read_containerd]
        if kubeadm.has_apiserver():
            parts += [control_plane_reading.read_cluster, control_plane_reading.read_control_plane]
        for read in parts:  # each goes on after another has failed, so that all reasons are named at once
            with collecting(found["failures"]):
                read(found)
    return Plan(returns={"reading": found})


def _of_other_installers() -> list[str]:
    return [
        other_installers.sentence(installer, str(paths[0]))
        for installer, patterns in other_installers.SIGNS.items()
        if (paths := [path for pattern in patterns for path in files.matching("/", pattern)])
    ]


def _read_programs(found: Reading) -> None:
    for program, arguments in (("kubelet", ["--version"]), ("kubeadm", ["version", "--output=short"])):
        if commands.find(program):
            found["versions"][f"the installed {program}"] = commands.run(program, *arguments).stdout.split()[-1]
    for program in ("kubelet", *(("kubeadm", "kubectl") if kubeadm.has_apiserver() else ())):
        if not commands.find(program):
            found["refusals"].append(f"it has no {program} on root's PATH. Install it, or link it into /usr/bin.")


def _read_identity(found: Reading) -> None:
    found.update(
        {"host_name": network.host_name(), "node_ip": kubeadm.kubelet_flag("node-ip"), "default_address": None}
    )
    with suppress(PortsideError):  # it has no default route
        found["default_address"] = network.node_interface(None).address


def _read_proxy(found: Reading) -> None:
    places = {
        f"the environment of {unit}": proxy_variables.of_environment(systemd.environment(unit) or {})
        for unit in (containerd.UNIT, kubelet.UNIT)
    }
    places["/etc/environment"] = proxy_variables.of_file(files.read("/etc/environment") or "")
    found["proxies"], found["pod_proxies"] = places, {}
    found["apt_proxy"] = proxy_variables.of_environment({"http_proxy": apt.own_http_proxy()})
    with collecting(found["failures"]):
        found["pod_proxies"] = control_plane_reading.pod_proxies()
    spellings = proxy_variables.password_spellings(
        [*places.values(), found["apt_proxy"], *found["pod_proxies"].values()]
    )
    found["files_with_password"] = exposure.files_with(spellings)
    store = trust.store()
    if own := [path.name for path in files.matching(store.anchors, "*") if path not in store.ours()]:
        found["unmanaged"].append(
            f"{store.anchors} has {', '.join(own)}, which new nodes do not get. "
            f"If the proxy or a registry needs such a CA, add it to {PREFIX}ca_certificates."
        )


def _read_kubelet(found: Reading) -> None:
    running = kubelet_unit.running_flags()
    if not running:
        found["refusals"].append(f"its {kubelet.UNIT} does not run. Start it; `journalctl -u kubelet` says why not.")
    elif (path := running.get("config", ["no file"])[-1]) != kubelet.CONFIGURATION:
        found["refusals"].append(f"its kubelet reads {path}, and kubeadm writes {kubelet.CONFIGURATION}. Use that one.")
    found["kubelet"] = kubeadm_config.body(kubelet_config.read_file())
    # The files count too, as the next restart goes by them.
    named = [*running.get(_RUNTIME_FLAG, []), kubeadm.kubelet_flag(_RUNTIME_FLAG)]
    for socket in filter(None, (*named, found["kubelet"].get("containerRuntimeEndpoint"))):
        if not socket.endswith(containerd_config.SOCKET):
            found["refusals"].append(
                f"its container runtime is at {socket}, and we work only with containerd, at "
                f"{containerd_config.SOCKET}. Move the node to containerd first."
            )
    extra, lost = kubelet_unit.extra_flags(), kubelet_unit.flags_lost_with_their_unit()
    found["has_kubelet_folder"] = "config-dir" in extra
    found["unmanaged"] += [hand_edits.of_kubelet_unit(kubeadm.node_name(), name) for name in lost]
    if kept := sorted(set(extra) - set(lost)):
        found["unmanaged"].append(
            f"The kubelet has --{', --'.join(kept)} from KUBELET_EXTRA_ARGS. That stays, also through an upgrade, and "
            f"wins over {PREFIX}kubelet_config. New nodes do not get it."
        )


def _read_containerd(found: Reading) -> None:
    program = commands.find("containerd")
    if not program or (running := cri.configuration()) is None:
        found["refusals"].append(
            f"no containerd answers at {containerd_config.SOCKET}, and we work with no other container runtime. "
            "Start it, or move the node to containerd first."
        )
        return
    if systemd.show(containerd.UNIT, "KillMode") != "process":
        found["refusals"].append(
            f"a restart of {containerd.UNIT} would end every container. "
            "Add KillMode=process to its unit, and run `systemctl daemon-reload`."
        )
    text = files.read(containerd.CONFIGURATION) or ""
    # The program reads a copy in another folder, where a relative import would lead nowhere.
    own = containerd_adoption.with_absolute_imports(existing_containerd.users_configuration())
    dumped = toml.read(containerd.dump(toml.write(own) if own.get("imports") else text, containerd.CONFIGURATION))
    section = containerd_adoption.runtime_section(dumped)
    if containerd_adoption.uses_systemd(section) != containerd_adoption.uses_systemd(running):
        found["refusals"].append(
            f"containerd runs with another SystemdCgroup than {containerd.CONFIGURATION} has, so its next restart "
            "would restart every pod. Undo that edit, or drain the node and restart containerd."
        )
    defaults = toml.read(commands.run("containerd", "config", "default").stdout)
    found["containerd_config"] = containerd_adoption.as_setting(own, containerd.installed_version(), dumped, defaults)
    found["pause_image"] = containerd_adoption.own_pause_image(dumped)
    folder = section.get("cni", {}).get("bin_dir") or units.CNI_BIN
    programs = [program, *([] if folder == units.CNI_BIN else [f"{folder}/loopback"])]
    found["packages"] = list(filter(None, map(packages.owner, programs)))
    mirrored = [path.name for path in files.matching(registry_mirrors.FOLDER, "*")]
    if mirrored := list(filter(registry_mirrors.is_foreign, mirrored)):
        found["unmanaged"].append(
            f"{registry_mirrors.FOLDER} has files for {', '.join(mirrored)}. They stay, and new nodes do not get "
            f"them. {PREFIX}registry_mirrors writes such files on every node."
        )
