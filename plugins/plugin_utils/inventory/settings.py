"""Every inventory variable, declared once. docs/settings.md is tested against this table."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from ...module_utils._addons.description import CNI, INGRESS, AddOn
from ...module_utils._addons.flannel import manifest as flannel
from ...module_utils._addons.registry import ADD_ONS
from ...module_utils._addons.traefik import arguments as ingress_args
from ...module_utils._addons.traefik import options as ingress_options
from ...module_utils._addons.traefik import services as ingress_services
from ...module_utils._host.kube import key_pair
from ...module_utils._model.base import addresses, masking, scalars, urls, values
from ...module_utils._model.base.errors import PREFIX, PortsideError, suggestion
from ...module_utils._model.base.masking import MASK
from ...module_utils._model.base.values import Json, one_of
from ...module_utils._model.control_plane import components, flags, pod_files
from ...module_utils._model.kubeadm import kubeadm_config, overrides
from ...module_utils._model.node import kernel_settings, labels_and_taints, node_fields
from ...module_utils._model.ports import ports
from ...module_utils._model.proxy import certificates, mirrors, no_proxy, proxy
from ...module_utils._model.releases import choices, images, upgrades, versions
from ..backup import parsing as backups
from . import manifests


@dataclass(frozen=True)
class Setting:
    parse: Callable[[Any], Any]
    default: Any
    description: str
    per_host: bool = False
    # How a value that can hold a secret is printed.
    mask: Callable[[Any], Any] | None = None
    # What a value without quotes means in it.
    reading: scalars.Reading = scalars.as_typed
    # Any text may be meant, "none" too.
    is_literal: bool = False
    # An empty entry or file is a mistake, and does not stand for the default.
    refuses_empty: bool = False
    # The word "none" is one of its values, and does not stand for the default.
    has_none: bool = False

    def is_unset(self, raw: object) -> bool:
        """Whether the value stands for the default. INI and -e have no null, so people write "", ~ or none."""
        if not isinstance(raw, str):
            return raw in (None, [], {}, [None]) or (raw == [""] and not self.refuses_empty)
        nothing = ("",) if self.is_literal else ("", "''", '""', "~", "null", "[]", "{}")
        is_a_choice = self.is_literal or self.has_none
        return raw.strip().lower() in (nothing if is_a_choice else (*nothing, "none"))

    def value(self, raw: object) -> Any:
        """The parsed value, or the default."""
        parsed = "" if self.is_unset(raw) else self.parse(raw)
        return self.default if isinstance(parsed, str) and self.is_unset(parsed) else parsed

    def shown(self, value: Any) -> Any:
        """The value with its secrets masked."""
        return self.mask(value) if self.mask and value else value


def _document(kind: str, description: str) -> Setting:
    return Setting(
        lambda value: kubeadm_config.document(kind, values.mapping(value)), {}, description, mask=masking.tree
    )


def _flags(description: str) -> Setting:
    return Setting(flags.normalise, {}, description, mask=masking.tree)


def _labels(description: str, per_host: bool = False) -> Setting:
    return Setting(labels_and_taints.labels, {}, description, per_host, reading=scalars.as_label)


def _manifests(description: str) -> Setting:
    return Setting(manifests.entries, [], description, mask=manifests.labels, reading=scalars.as_kubectl)


def _is_wanted(value: object) -> bool:
    """Parse whether to install a program. As for the add-ons, "none" means no."""
    return str(value).strip().lower() != "none" and values.boolean(value)


def _add_on(role: str, default: str, on: str = "") -> Setting:
    """A setting that chooses one of a role's add-ons, or none."""
    names = [*(name for name, each in ADD_ONS.items() if each.setting == role), "none"]
    others = ", ".join(f"`{name}`" for name in names if name != default)
    return Setting(one_of(*names, off="none", on=on), default, f"Or {others}", has_none=True)


def _switch(add_on: AddOn) -> Setting:
    if add_on.when_unset:
        return Setting(values.boolean, None, f"Install {add_on.title}; by default {add_on.when_unset}")
    return Setting(values.boolean, False, f"Install {add_on.title}")


_CLUSTER = kubeadm_config.DEFAULTS

SETTINGS = {
    "http_proxy": Setting(proxy.url_or_empty, "", "The proxy for `http://` URLs", True, urls.public),
    "https_proxy": Setting(proxy.url_or_empty, "", "The proxy for `https://` URLs and image pulls", True, urls.public),
    "proxy_username": Setting(proxy.username, "", "Raw, not encoded", True, is_literal=True),
    "proxy_password": Setting(values.password, "", "Raw, not encoded", True, lambda _: MASK, is_literal=True),
    "no_proxy": Setting(no_proxy.normalise, [], "Reached directly, beside what the cluster needs", True),
    "node_cidrs": Setting(
        addresses.networks, [], "Networks that hold nodes now or later; by default the nodes' own subnets"
    ),
    "ca_certificates": Setting(
        certificates.for_nodes, [], "PEM texts to trust: a proxy's CA, a mirror's", True, refuses_empty=True
    ),
    "proxy_components": Setting(
        components.names, [], "Pods that get the proxy: `apiserver`, `controller_manager`, `scheduler`, `traefik`"
    ),
    "proxy_expose_credentials": Setting(
        values.boolean, False, "Let the static pods among them have the proxy's password"
    ),
    "proxy_namespaces": Setting(
        addresses.namespaces, [], "Each gets the Secret `portside-proxy` and the ConfigMap `portside-ca`"
    ),
    "kubeconfig_proxy_url": Setting(
        proxy.kubeconfig_url, None, "`proxy-url` for the kubeconfig on the controller", mask=urls.public
    ),
    "kubeconfig_context": Setting(
        values.line, None, "The name of the context, the cluster and the user in the kubeconfig on the controller"
    ),
    "download_mirrors": Setting(mirrors.for_downloads, {}, "URL prefix to its replacement", True, mirrors.shown),
    "registry_mirrors": Setting(mirrors.for_registries, {}, "Registry to its mirrors", True, mirrors.shown),
    "images": Setting(choices.image_references, {}, "Component to image reference"),
    "offline_bundle": Setting(
        values.local_path, None, "The file that `portside.k8s.offline_bundle` writes. If set, the nodes install from it"
    ),
    "architectures": Setting(
        versions.architectures, versions.DEFAULT_ARCHITECTURES, "Those that the offline bundle is for; also `arm64`"
    ),
    "offline_images": Setting(
        images.stored_names, [], "Further images for the offline bundle, which no manifest names"
    ),
    "kubernetes_version": Setting(versions.kubernetes, None, "Required. The full version, with or without `v`"),
    "versions": Setting(choices.component_versions, choices.DEFAULT_VERSIONS, "Other versions, by component"),
    "checksums": Setting(choices.checksums, {}, "SHA-256 digests that you pin, by component", True),
    "containerd": Setting(
        one_of("upstream", "package", "existing"),
        "upstream",
        "Or `package`, the distribution's, or `existing`, the host's own",
        True,
    ),
    "containerd_config": Setting(
        partial(values.mapping, reading=scalars.with_numbers),
        {},
        "Merged into containerd's configuration",
        True,
        masking.tree,
        scalars.with_numbers,
    ),
    "swap": Setting(
        one_of("disable", "allow", "fail", off="disable", on="allow"),
        "disable",
        "Or `allow`, or `fail` on a host that swaps",
    ),
    "firewall": Setting(
        one_of("open", "ignore", off="ignore", on="open"), "open", "Open our ports in ufw or firewalld, or `ignore`"
    ),
    "node_name": Setting(addresses.node_name, None, "By default the host name", True),
    "node_address": Setting(
        addresses.node_address, None, "An address or a CIDR, for each family; by default the default route's", True
    ),
    "node_labels": _labels("Label to value. We remove only those that we set", per_host=True),
    "node_taints": Setting(
        labels_and_taints.taints,
        [],
        "Each `key=value:Effect` or `key:Effect`. Removed like labels",
        True,
        reading=scalars.as_label,
    ),
    "node_kubelet_config": Setting(node_fields.parse, {}, "Laid over `portside_kubelet_config`", True, masking.tree),
    "sysctls": Setting(kernel_settings.sysctls, {}, "Sysctl to value", True),
    "kernel_modules": Setting(kernel_settings.modules, [], "Modules to load, also at each boot", True),
    "packages": Setting(kernel_settings.packages, [], "Further packages, by the distribution's names", True),
    "crictl": Setting(_is_wanted, True, "Install crictl", True, has_none=True),
    "schedule_on_control_planes": Setting(
        values.boolean, None, "Whether workloads run there; by default only without workers"
    ),
    "pod_cidr": Setting(
        addresses.cluster_cidr,
        _CLUSTER["pod_cidr"],
        "One network, or an IPv4 and an IPv6 one. Each node gets a /24 or a /64",
    ),
    "service_cidr": Setting(
        addresses.cluster_cidr, _CLUSTER["service_cidr"], "The same families. The first is the primary one"
    ),
    "cluster_name": Setting(values.line, _CLUSTER["cluster_name"], "The name in the kubeconfig", is_literal=True),
    "cluster_domain": Setting(addresses.cluster_domain, _CLUSTER["cluster_domain"], "The DNS domain of Services"),
    "cluster_ca": Setting(
        key_pair.checked_ca,
        None,
        "`{cert, key}` as PEM, for the first build; by default kubeadm makes one",
        mask=lambda pair: {**pair, "key": MASK},
    ),
    "cert_sans": Setting(addresses.certificate_names, [], "Further names for the API server's certificate"),
    "control_plane_endpoint": Setting(
        addresses.endpoint, None, "`HOST[:PORT]`; by default the floating address, or the one control plane's"
    ),
    "control_plane_vip": Setting(
        addresses.floating_address, None, "A free address for several control planes to share"
    ),
    "cni": _add_on(CNI, "flannel"),
    "cni_manifests": _manifests("The pod network for `manifests`"),
    "cni_mtu": Setting(addresses.mtu, None, "The pods' MTU; by default the nodes', less the tunnel's share"),
    "flannel_backend": Setting(one_of(*flannel.BACKENDS), flannel.USUAL_BACKEND, "Or `host-gw`, or `wireguard`"),
    "apiserver_args": _flags("Flag name to value, or to a list for a repeated flag"),
    "apiserver_args_exclusive": Setting(values.boolean, False, "Also remove flags that somebody added by hand"),
    "controller_manager_args": _flags("The same for the controller manager"),
    "scheduler_args": _flags("The same for the scheduler"),
    "etcd_args": _flags("The same for etcd"),
    "control_plane_files": Setting(
        pod_files.supplied,
        [],
        "Files for flags to name: `dest`, `src` or `content`, `mode`",
        mask=masking.tree,
        reading=scalars.with_numbers,
    ),
    "apiserver_volumes": Setting(
        pod_files.volumes, [], "Further mounts: `name`, `hostPath`, `mountPath`, `readOnly`, `pathType`"
    ),
    "cluster_config": _document(kubeadm_config.CLUSTER, "Merged into kubeadm's ClusterConfiguration"),
    "kubelet_config": _document(kubeadm_config.KUBELET, "Merged into the KubeletConfiguration"),
    "kube_proxy_config": _document(kubeadm_config.KUBE_PROXY, "Merged into the KubeProxyConfiguration"),
    "corefile": Setting(
        kubeadm_config.corefile, None, "CoreDNS's configuration; by default kubeadm's", mask=masking.tree
    ),
    "encrypt_secrets": Setting(values.boolean, False, "Encrypt Secrets in etcd. Hardening turns it on"),
    "hardening": Setting(one_of("none", "cis", off="none", on="cis"), "none", "Or `cis`", has_none=True),
    "on_override": Setting(overrides.on_override, "error", "Or `warn`, for a value that would not take effect"),
    "allow_irreversible": Setting(values.boolean, False, "Allow a change that can lose data, such as dropping a key"),
    "node_port_range": Setting(
        ports.node_ports, ports.DEFAULT_RANGE, "A range, or a list such as `80,443,30000-32767`"
    ),
    "node_port_reserved": Setting(ports.port_list, [], "Ports and ranges that no Service may get"),
    "ingress": _add_on(INGRESS, "traefik", on="traefik"),
    "ingress_mode": Setting(one_of("host_port", "node_port"), "host_port", "Or `node_port`"),
    "ingress_http_port": Setting(ports.public_port, 80, "The public HTTP port"),
    "ingress_https_port": Setting(ports.public_port, 443, "The public HTTPS port"),
    "ingress_vip": Setting(
        ingress_options.floating_address, None, "A free address that floats between the ingress's nodes"
    ),
    "ingress_tcp_services": Setting(ingress_services.parse, {}, "Further public ports, as `5432: shop/postgres:5432`"),
    "ingress_udp_services": Setting(partial(ingress_services.parse, protocol="udp"), {}, "The same for UDP"),
    "ingress_redirect_https": Setting(values.boolean, False, "Redirect HTTP to HTTPS"),
    "ingress_extra_args": Setting(ingress_args.normalise, {}, "Traefik's flag to its value", mask=masking.tree),
    "ingress_labels": _labels("Further labels for its pods and objects"),
    "ingress_node_selector": _labels("Labels of the nodes that it runs on; by default all"),
    "ingress_default_certificate": Setting(
        key_pair.checked, None, "`{cert, key}` as PEM, or `namespace/secret`", mask=masking.tree
    ),
    **{each.switch: _switch(each) for each in ADD_ONS.values() if each.switch},
    "manifests": _manifests("URLs, files, folders, inline objects or charts to apply"),
    "prune": Setting(values.boolean, False, "Delete what has left `portside_manifests`; otherwise it is listed"),
    "artifacts_dir": Setting(
        values.local_path, ".portside", "Receives the kubeconfig; relative to the inventory's folder"
    ),
    "confirm": Setting(
        values.boolean, False, "Needed by `portside.k8s.reset`, `portside.k8s.restore` and `portside.k8s.remove_node`"
    ),
    "also_reset": Setting(
        values.words, [], "Hosts that `portside.k8s.reset` clears although they belong to another cluster"
    ),
    "remove_nodes": Setting(
        lambda value: values.words(value) or None,
        None,
        "The nodes for `portside.k8s.remove_node`, by host or node name",
    ),
    "snapshot": Setting(
        values.local_path, None, "The archive that `portside.k8s.backup` writes and `portside.k8s.restore` reads"
    ),
    # The masks hide nothing of a valid value. They keep a refused one, which may be a private key, out of the message.
    "backup_recipients": Setting(
        backups.recipients, [], "age's public keys, to which every backup is encrypted", mask=list, refuses_empty=True
    ),
    "backup_identity": Setting(
        backups.identity, None, "The file with the private key, to restore an encrypted backup", mask=str
    ),
    "backup_keep": Setting(backups.keep, "all", "How many of the cluster's archives stay after a backup"),
    "adopt_output": Setting(values.local_path, "adopted.yml", "The variables file that `portside.k8s.adopt` writes"),
    "take_over": Setting(values.boolean, False, "Have `portside.k8s.adopt` go on to make the cluster ours"),
    "serial": Setting(
        upgrades.serial, "20%", "Workers that change or upgrade at once: a number or a share. If set, also for reboots"
    ),
    "drain_timeout": Setting(upgrades.seconds, 300, "Seconds for a node's pods to leave it"),
    "timeout_scale": Setting(upgrades.scale, 1, "Multiplies every wait, kubeadm's too"),
    "support_bundle": Setting(
        values.local_path, None, "Where `portside.k8s.diagnose` writes its archive; by default in the artifacts"
    ),
    "validate_output": Setting(values.local_path, None, "A file for the effective settings, as JSON"),
}


def known(variable: str) -> str:
    """The setting's name for a variable. Raises if there is no such setting."""
    name = variable.removeprefix(PREFIX)
    if name not in SETTINGS:
        longer = [each for each in SETTINGS if each.endswith(f"_{name}")]
        hint = suggestion(longer[0] if len(longer) == 1 else name, SETTINGS, lambda meant: PREFIX + meant)
        raise PortsideError(f"this release has no such setting.{hint or ' Remove it, or give it another prefix.'}")
    return name


def shown(given: Json) -> Json:
    """The settings with their secrets masked."""
    return {name: SETTINGS[name].shown(value) for name, value in given.items()}
