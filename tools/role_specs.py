"""Write each role's meta/argument_specs.yml from the settings and the steps. `make specs` runs it."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import yaml

from ansible_collections.portside.k8s.plugins.module_utils._addons.registry import ADD_ONS
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PREFIX
from ansible_collections.portside.k8s.plugins.plugin_utils.inventory.settings import SETTINGS
from ansible_collections.portside.k8s.plugins.plugin_utils.steps.site import BY_MODULE, STEPS

ROLES = Path(__file__).resolve().parents[1] / "roles"
HEADER = "---\n# Written by `make specs`, from the settings, the steps and tools/role_specs.py.\n"

_ONLY_CHECKED = "{type: raw, description: Only checked.}"
_PURPOSE = "      _k8s_purpose: {type: str, description: Internal. Each role that depends on this one sets it.}\n"
_NODE = "node_name node_address"
_INGRESS_PORTS = "ingress ingress_http_port ingress_https_port"
_PUBLISHED = f"{_INGRESS_PORTS} ingress_vip ingress_tcp_services ingress_udp_services"
_DOCUMENTS = "cluster_config kubelet_config kube_proxy_config"
_FIREWALL = f"node_cidrs pod_cidr cni control_plane_vip node_port_reserved {_PUBLISHED} {_DOCUMENTS}"
_PREPARATION = " ".join([_FIREWALL, *(each.partition(".")[0] for each in BY_MODULE["node_prepare"].settings.values())])
_ROLES_THAT_FETCH = ("cni", "ingress", "manifests", "node", "proxy", "restore", "upgrade")
# The settings that shape what each role does, beside those that all need and those that its steps pass on.
_EVERYWHERE = ("kubernetes_version", "timeout_scale")
USES = {
    "backup": "snapshot backup_recipients backup_keep artifacts_dir",
    "certificates": "cni artifacts_dir kubeconfig_proxy_url kubeconfig_context cluster_ca",
    "cni": "node_taints",
    "control_plane": f"""
        schedule_on_control_planes serial drain_timeout
        images node_taints {_DOCUMENTS} corefile encrypt_secrets hardening node_port_reserved
        artifacts_dir kubeconfig_proxy_url kubeconfig_context
    """,
    "ingress": "node_taints proxy_components",
    "key_rotation": "cni",
    "manifests": "manifests cni_manifests",
    "node": f"{_FIREWALL} packages flannel_backend serial drain_timeout",
    # No secret belongs here. Ansible quotes the line of a value that it cannot template, and this role, which
    # refuses such a value without showing it, runs after its own validation but before that of every other role.
    "plan": f"{_NODE} node_cidrs service_cidr control_plane_endpoint control_plane_vip",
    "proxy": f"""
        {_NODE} registry_mirrors node_cidrs pod_cidr service_cidr cluster_domain
        control_plane_endpoint control_plane_vip
    """,
    "reboot": f"serial drain_timeout cni {_INGRESS_PORTS}",
    "removal": "remove_nodes confirm drain_timeout cni pod_cidr artifacts_dir",
    "restore": f"snapshot backup_recipients backup_identity confirm artifacts_dir {_PREPARATION}",
    "upgrade": f"serial drain_timeout on_override snapshot backup_recipients backup_keep artifacts_dir {_PREPARATION}",
    "verify": f"{_INGRESS_PORTS} cni kubelet_config artifacts_dir",
    "workers": "node_labels kubelet_config serial",
}
# The declaration words these for a table, where they lean on the row above or on the name beside them.
_ALONE = {
    "proxy_username": "The user name for the proxies, not encoded",
    "proxy_password": "The password for the proxies, not encoded",
    "proxy_expose_credentials": "Let the static pods in `portside_proxy_components` have the proxy's password",
    "service_cidr": "The Services' networks, of the same families as the pods'. The first is the primary one",
    "controller_manager_args": "The controller manager's flags: name to value, or to a list for a repeated flag",
    "scheduler_args": "The scheduler's flags: name to value, or to a list for a repeated flag",
    "etcd_args": "etcd's flags: name to value, or to a list for a repeated flag",
    "schedule_on_control_planes": "Whether workloads run on the control planes; by default only without workers",
    "firewall": "`open` opens our ports in ufw or firewalld, and `ignore` leaves them alone",
    "node_taints": "Each `key=value:Effect` or `key:Effect`. We remove only those that we set",
    "ingress_udp_services": "Further public UDP ports, as `5353: dns/resolver:53`",
    "ingress_labels": "Further labels for the ingress's pods and objects",
    "ingress_node_selector": "Labels of the nodes that the ingress runs on; by default all",
}


def option(name: str) -> dict[str, Any]:
    """Raw and without choices, as Ansible would refuse forms that we take: `Calico`, `false` for `none`, `a=b`.

    Without no_log, under which it would refuse the password 2024-01-01. It prints no value that passes.
    """
    setting = SETTINGS[name]
    text = re.sub("^Or ", f"`{setting.default}`, or ", _ALONE.get(name, setting.description))
    scope = "It may differ between hosts." if setting.per_host else "It must be the same for all hosts."
    found: dict[str, Any] = {"description": [re.sub("`(.+?)`", r"C(\1)", text) + ".", scope], "type": "raw"}
    if setting.default not in (None, "", [], {}):
        found["default"] = setting.default
    return found


def text_of(role: str) -> str:
    summary = yaml.safe_load((ROLES / role / "meta/main.yml").read_text())["galaxy_info"]["description"]
    of_steps = [
        source.partition(".")[0] for step in STEPS if step.role == role != "plan" for source in step.settings.values()
    ]
    of_add_ons = [each.setting for each in ADD_ONS.values() if each.role == role]
    offline = ["offline_bundle", "offline_images"] if role in _ROLES_THAT_FETCH else []
    names = sorted({*_EVERYWHERE, *USES[role].split(), *of_steps, *of_add_ons, *offline}, key=list(SETTINGS).index)
    entry = {
        "short_description": summary.removesuffix("."),
        "description": [
            summary,
            "All settings are checked before a host changes. C(docs/settings.md) describes their forms.",
        ],
        "author": "Portside maintainers",
        "options": {PREFIX + name: option(name) for name in names},
    }
    text = yaml.dump({"argument_specs": {"main": entry}}, Dumper=Indenting, sort_keys=False, width=110)
    # Ansible refuses a role parameter that is not listed, and each role hands all settings to the plan.
    others = [name for name in SETTINGS if name not in names and not (role == "plan" and SETTINGS[name].mask)]
    return (
        HEADER
        + text
        + "".join(f"      {PREFIX}{name}: {_ONLY_CHECKED}\n" for name in others)
        + (_PURPOSE if role == "plan" else "")
    )


class Indenting(yaml.SafeDumper):
    """ansible-lint wants a list indented below its key."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)


if __name__ == "__main__":
    for role in USES:
        (ROLES / role / "meta/argument_specs.yml").write_text(text_of(role))
