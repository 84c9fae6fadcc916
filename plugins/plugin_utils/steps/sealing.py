"""Keep secrets out of -vvv and the node's journal.

Ansible masks each no_log value wherever it occurs in a result, so the password "admin" would corrupt
/etc/kubernetes/admin.conf. All options that can hold a secret therefore travel as one JSON text in
one no_log option, which occurs nowhere else.
"""

from __future__ import annotations

import json

from ...module_utils._model.base.values import Json

SENSITIVE = (
    *("http_proxy", "https_proxy", "proxy_username", "proxy_password", "ca_certificates", "token"),
    *("download_mirrors", "registry_mirrors", "check_urls", "wanted", "certificate_key", "handover", "key_file"),
    *("config", "containerd_config", "control_plane_files", "definition", "src", "sources", "default_certificate"),
    *("args", "apiserver_args", "controller_manager_args", "scheduler_args", "etcd_args", "extra_args", "corefile"),
    *("init", "manifest_urls", "kubelet_config", "cluster_ca", "offline_bundle"),
    *("manifest", "kustomization", "chart", "repo", "username", "password", "values", "files"),
)
PLACEHOLDER = "(sealed)"


def sealed(arguments: Json) -> Json:
    """A module's arguments, with those that can hold a secret moved into the option `sealed`."""
    secrets = {name: arguments[name] for name in SENSITIVE if arguments.get(name) is not None}
    if not secrets:
        return arguments
    return {**arguments, **dict.fromkeys(secrets, PLACEHOLDER), "sealed": json.dumps(secrets, default=str)}
