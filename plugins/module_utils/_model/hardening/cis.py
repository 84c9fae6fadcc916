"""The profile `cis`, as data. The numbers are those of the CIS Kubernetes Benchmark 1.12.

docs/hardening.md is tested against these tables.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..._addons import registry

AUDIT_POLICY, ADMISSION = "/etc/kubernetes/hardening/audit-policy.yaml", "/etc/kubernetes/hardening/admission.yaml"
ADMISSION_FLAG = "admission-control-config-file"
LEVEL = "baseline"
# Also those of the add-ons that are not chosen, so that choosing one restarts no API server.
EXEMPT_NAMESPACES = sorted({"kube-system", *(each.partition("_")[0] for each in registry.of_all("pod_prefixes"))})
ETCD_USER = "etcd"


class Sets(NamedTuple):
    """A flag or a field that the profile adds to a setting. Without a `name`, it is the setting itself."""

    control: str
    setting: str
    name: str
    value: Any
    # The user's flags and fields beside which it cannot work, each as "SETTING NAME" with a pattern for its value.
    unless: Mapping[str, str] = {}


class Expects(NamedTuple):
    """A flag or a field that meets its control unless the user gives it a value that matches `failing`."""

    control: str
    setting: str
    name: str
    failing: str


_API, _MANAGER, _SCHEDULER, _ETCD = "apiserver_args", "controller_manager_args", "scheduler_args", "etcd_args"
_KUBELET, _KUBE_PROXY = "kubelet_config", "kube_proxy_config"
_ANY, _OFF, _ON, _NOT_LOOPBACK = ".*", "false|f|0", "true|t|1", r"(?!127\.0\.0\.1(:|$)).+"
_CIPHERS = [
    f"TLS_ECDHE_{key}_WITH_{cipher}"
    for cipher in ("AES_128_GCM_SHA256", "AES_256_GCM_SHA384", "CHACHA20_POLY1305")
    for key in ("ECDSA", "RSA")
]
# The cluster's CA then signs no kubelet's certificate, and an API server that demanded one would break `kubectl logs`.
_UNSIGNED_KUBELETS = {
    f"{_KUBELET} serverTLSBootstrap": _OFF,
    f"{_KUBELET} tlsCertFile": ".+",
    f"{_KUBELET} featureGates.RotateKubeletServerCertificate": _OFF,
}

SETS = (
    Sets("1.2.5", _API, "kubelet-certificate-authority", "/etc/kubernetes/pki/ca.crt", _UNSIGNED_KUBELETS),
    Sets("1.2.15", _API, "profiling", "false"),
    Sets("1.2.16", _API, "audit-log-path", "/var/log/kubernetes/audit.log"),
    Sets("1.2.17", _API, "audit-log-maxage", "30"),
    Sets("1.2.18", _API, "audit-log-maxbackup", "10"),
    Sets("1.2.19", _API, "audit-log-maxsize", "100"),
    Sets("1.2.27", "encrypt_secrets", "", True, {f"{_API} encryption-provider-config": _ANY}),
    Sets("1.2.29", _API, "tls-cipher-suites", ",".join(_CIPHERS), {f"{_API} tls-min-version": "VersionTLS13"}),
    Sets("1.2.30", _API, "service-account-extend-token-expiration", "false"),
    Sets("1.3.2", _MANAGER, "profiling", "false"),
    Sets("1.4.1", _SCHEDULER, "profiling", "false"),
    Sets("3.2.1", _API, "audit-policy-file", AUDIT_POLICY),
    Sets("4.2.11", _KUBELET, "serverTLSBootstrap", True, _UNSIGNED_KUBELETS),
    Sets("4.2.12", _KUBELET, "tlsCipherSuites", _CIPHERS, {f"{_KUBELET} tlsMinVersion": "VersionTLS13"}),
    Sets("5.2.1", _API, ADMISSION_FLAG, ADMISSION),
)

EXPECTS = (
    Expects("1.2.2", _API, "token-auth-file", _ANY),
    Expects("1.2.6", _API, "authorization-mode", ".*AlwaysAllow.*"),
    Expects("1.2.7", _API, "authorization-config", _ANY),
    Expects("1.2.10", _API, "enable-admission-plugins", ".*AlwaysAdmit.*"),
    Expects("1.2.13", _API, "disable-admission-plugins", ".*NamespaceLifecycle.*"),
    Expects("1.2.14", _API, "enable-admission-plugins", "(?!.*NodeRestriction).*"),
    Expects("1.2.21", _API, "service-account-lookup", _OFF),
    Expects("1.3.6", _MANAGER, "feature-gates", ".*RotateKubeletServerCertificate=false.*"),
    Expects("1.3.7", _MANAGER, "bind-address", _NOT_LOOPBACK),
    Expects("1.4.2", _SCHEDULER, "bind-address", _NOT_LOOPBACK),
    Expects("2.2", _ETCD, "client-cert-auth", _OFF),
    Expects("2.3", _ETCD, "auto-tls", _ON),
    Expects("2.5", _ETCD, "peer-client-cert-auth", _OFF),
    Expects("2.6", _ETCD, "peer-auto-tls", _ON),
    Expects("4.2.1", _KUBELET, "authentication.anonymous.enabled", _ON),
    Expects("4.2.2", _KUBELET, "authorization.mode", "AlwaysAllow"),
    Expects("4.2.4", _KUBELET, "readOnlyPort", "[1-9].*"),
    Expects("4.2.5", _KUBELET, "streamingConnectionIdleTimeout", "0[hms]?"),
    Expects("4.2.6", _KUBELET, "makeIPTablesUtilChains", _OFF),
    Expects("4.3.1", _KUBE_PROXY, "metricsBindAddress", _NOT_LOOPBACK),
    Expects("5.2.1", _API, "disable-admission-plugins", ".*PodSecurity.*"),
)

_READS = ["get", "list", "watch"]
_OWN_PARTS = ["system:apiserver", "system:kube-controller-manager", "system:kube-scheduler"]
# What is in each file, by its path. It is written where one of the flags above names it.
FILES = {
    AUDIT_POLICY: {
        "apiVersion": "audit.k8s.io/v1",
        "kind": "Policy",
        "omitStages": ["RequestReceived"],
        "omitManagedFields": True,
        "rules": [
            # Any object may hold a secret, so only those of RBAC are logged with their content.
            {"level": "Metadata", "resources": [{"group": "", "resources": ["secrets", "serviceaccounts/token"]}]},
            {
                "level": "Request",
                "verbs": ["create", "update", "patch", "delete", "deletecollection"],
                "resources": [{"group": "rbac.authorization.k8s.io"}],
            },
            # These come every few seconds, and would push all else out of the log.
            {"level": "None", "nonResourceURLs": ["/healthz*", "/livez*", "/readyz*"]},
            {"level": "None", "verbs": ["get", "update"], "resources": [{"group": "coordination.k8s.io"}]},
            {"level": "None", "verbs": _READS, "users": _OWN_PARTS},
            {"level": "None", "verbs": _READS, "userGroups": ["system:nodes"]},
            {"level": "Metadata"},
        ],
    },
    ADMISSION: {
        "apiVersion": "apiserver.config.k8s.io/v1",
        "kind": "AdmissionConfiguration",
        "plugins": [
            {
                "name": "PodSecurity",
                "configuration": {
                    "apiVersion": "pod-security.admission.config.k8s.io/v1",
                    "kind": "PodSecurityConfiguration",
                    "defaults": dict.fromkeys(("enforce", "audit", "warn"), LEVEL),
                    "exemptions": {"namespaces": EXEMPT_NAMESPACES},
                },
            }
        ],
    },
}

# The files that belong to root, as patterns, each with the widest mode that it may have.
ROOTS_FILES = {
    "etc/kubernetes/manifests/kube-*.yaml": 0o600,
    "etc/kubernetes/manifests/etcd.yaml": 0o600,
    **{f"etc/kubernetes/{name}.conf": 0o600 for name in ("*admin", "controller-manager", "scheduler", "kubelet")},
    "etc/kubernetes/pki/**": 0o755,
    "etc/kubernetes/pki/**/*": 0o755,
    "etc/kubernetes/pki/**/*.crt": 0o644,
    "etc/kubernetes/pki/**/*.key": 0o600,
    "var/lib/kubelet/config.yaml": 0o600,
    **{
        f"{folder}/systemd/system/kubelet.service{drop_in}": 0o600
        for folder in ("etc", "lib")
        for drop_in in ("", ".d/*kubeadm.conf")
    },
}
