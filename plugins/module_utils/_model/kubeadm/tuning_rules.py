"""What Kubernetes and etcd demand of flags and fields that are each valid alone. tuning.py applies these rules.

A rule names a flag or a field as `PROGRAM NAME`, and holds for each program in a list such as `manager,scheduler`.
NAME may have a *. As a condition it means "is set, and not false or empty", and NAME=ITEM "has that value, or
that item in its list". `A | B` is either. A flag is of the rule's first program unless another is named.
"""

from __future__ import annotations

from typing import NamedTuple, Union

FAILS = "{program} does not start"
UNUSED = "it has no effect"


class Needs(NamedTuple):
    name: str
    needed: str
    effect: str = FAILS
    is_refused: bool = True


class Excludes(NamedTuple):
    name: str
    other: str
    fix: str = "Keep one"
    is_refused: bool = True


class Harmful(NamedTuple):
    name: str
    effect: str
    fix: str = "Remove it"
    is_refused: bool = True


class Below(NamedTuple):
    """One value, times a factor, stays below another. Each has the program's default after a colon."""

    name: str
    other: str
    factor: str = "1"
    may_equal: bool = False
    is_refused: bool = True


class Within(NamedTuple):
    """The least and the most, which may be "". Bounds with a unit are durations."""

    name: str
    least: str
    most: str = ""
    is_refused: bool = True


class OneOf(NamedTuple):
    name: str
    choices: str
    is_refused: bool = True


Rule = Union[Needs, Excludes, Harmful, Below, Within, OneOf]
_FOR_HTTP2 = " | ".join(f"tls-cipher-suites=TLS_ECDHE_{key}_WITH_AES_128_GCM_SHA256" for key in ("RSA", "ECDSA"))
_INTO_FILE = "Move that into the file"
_NO_LOGS = "`kubectl logs` fails"
_GOS_CIPHERS = "That is OpenSSL's name. Write it like TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"
_OF_THE_NODE = " | ".join(f"allowedUnsafeSysctls={name}*" for name in ("vm.", "fs.[!m]", "kernel.[!sm]"))


def _doubtful(name: str, needed: str, effect: str = UNUSED) -> Needs:
    return Needs(name, needed, effect, is_refused=False)


_API_SERVER = (
    # The apiserver_args module may have added the other half of these. The node asks the server itself.
    _doubtful("apiserver oidc-issuer-url", "oidc-client-id", FAILS),
    _doubtful("apiserver oidc-*", "oidc-issuer-url", FAILS),
    _doubtful("apiserver authorization-mode=Webhook", "authorization-webhook-config-file", FAILS),
    _doubtful("apiserver authorization-mode=ABAC", "authorization-policy-file", FAILS),
    _doubtful("apiserver authorization-webhook-config-file", "authorization-mode=Webhook", FAILS),
    _doubtful("apiserver authorization-policy-file", "authorization-mode=ABAC", FAILS),
    Needs("apiserver enable-admission-plugins=EventRateLimit", "admission-control-config-file"),
    Needs("apiserver enable-admission-plugins=ImagePolicyWebhook", "admission-control-config-file"),
    Needs("apiserver encryption-provider-config-automatic-reload", "encryption-provider-config"),
    Needs("apiserver,manager,scheduler tls-cipher-suites", f"{_FOR_HTTP2} | tls-min-version=VersionTLS13"),
    _doubtful("apiserver audit-log-path", "audit-policy-file", "nothing is logged"),
    _doubtful("apiserver audit-webhook-config-file", "audit-policy-file", "nothing is logged"),
    _doubtful("apiserver audit-policy-file", "audit-log-path | audit-webhook-config-file", "nothing is logged"),
    _doubtful("apiserver kubelet-certificate-authority", "kubelet serverTLSBootstrap | kubelet tlsCertFile", _NO_LOGS),
    Excludes("apiserver authentication-config", "oidc-*", _INTO_FILE),
    Excludes("apiserver authorization-config", "authorization-mode | authorization-webhook-*", _INTO_FILE),
    Excludes(
        "apiserver,manager,scheduler tls-cipher-suites",
        "tls-min-version=VersionTLS13",
        "TLS 1.3 has ciphers of its own, so remove the list",
        is_refused=False,
    ),
    Harmful("apiserver oidc-issuer-url=http://*", "the API server does not start", "Use https://"),
    Harmful(
        "apiserver oidc-signing-algs=HS*", "the API server does not start", "Choose one with a key pair, like RS256"
    ),
    Harmful("apiserver,manager,scheduler tls-cipher-suites=*-*", "it does not start", _GOS_CIPHERS),
    Harmful("apiserver runtime-config=api/all=false", "only the APIs that it lists are served", is_refused=False),
    Within("apiserver goaway-chance", "0", "0.02"),
    Within("apiserver max-*requests-inflight", "0"),
    Within("apiserver service-account-max-token-expiration", "1h"),
    OneOf("apiserver audit-log-format", "json legacy"),
    OneOf("apiserver audit-*-mode", "batch blocking blocking-strict"),
    OneOf("apiserver audit-*-version", "audit.k8s.io/v1"),
    Harmful("apiserver,manager,scheduler tls-min-version=[!V]*", "it does not start", "Write it like VersionTLS12"),
    OneOf("apiserver,manager,scheduler logging-format", "text json"),
)
_CONTROLLERS = (
    Below("manager,scheduler leader-elect-renew-deadline:10s", "leader-elect-lease-duration:15s"),
    Below("manager,scheduler leader-elect-retry-period:2s", "leader-elect-renew-deadline:10s", "1.2"),
    OneOf("manager,scheduler leader-elect-resource-lock", "leases"),
    # Nodes would flap: a kubelet renews its lease after a quarter of its duration.
    Below("kubelet nodeLeaseDurationSeconds:40", "manager node-monitor-grace-period:50s", "0.25", is_refused=False),
    Below("manager node-monitor-period:5s", "node-monitor-grace-period:50s", is_refused=False),
    _doubtful("manager controllers", "controllers=[*]", "only the listed controllers run"),
    Excludes("manager node-cidr-mask-size", "node-cidr-mask-size-ipv*"),
    Within("manager max-endpoints-per-slice", "1", "1000"),
    Within("manager concurrent-service-endpoint-syncs", "1", "50"),
    OneOf("manager cloud-provider", "external"),
)
_ETCD = (
    Below("etcd heartbeat-interval:100", "election-timeout:1000", "5", may_equal=True),
    Within("etcd heartbeat-interval", "1"),
    Within("etcd election-timeout", "1", "50000"),
    Within("etcd snapshot-count", "0"),
    Within("etcd max-request-bytes", "0"),
    Within("etcd quota-backend-bytes", ""),
    _doubtful("etcd auto-compaction-mode", "auto-compaction-retention"),
    Harmful("etcd listen-metrics-urls=[0-9[]*", "etcd does not start", "Put http:// in front"),
    Harmful("etcd auto-compaction-retention=*d", "etcd does not start", "Write it in hours, like 24h"),
    Harmful("etcd cipher-suites=*-*", "etcd does not start", _GOS_CIPHERS),
    Excludes(
        "etcd auto-compaction-mode=revision",
        "auto-compaction-retention=*[hms]",
        "It would count nanoseconds as revisions, so choose periodic",
        is_refused=False,
    ),
    Excludes("etcd cipher-suites", "tls-min-version=TLS1.3"),
    OneOf("etcd auto-compaction-mode", "periodic revision"),
    OneOf("etcd tls-min-version", "TLS1.2 TLS1.3"),
)
_KUBELET = (
    Needs("kubelet enforceNodeAllocatable=system-reserved*", "systemReservedCgroup"),
    Needs("kubelet enforceNodeAllocatable=kube-reserved*", "kubeReservedCgroup"),
    Needs("kubelet systemCgroups", "cgroupRoot"),
    Needs("kubelet cpuManagerPolicy=static", "kubeReserved.cpu | systemReserved.cpu | reservedSystemCPUs"),
    Needs("kubelet cpuManagerPolicyOptions", "cpuManagerPolicy=static"),
    Needs("kubelet memoryManagerPolicy=Static", "reservedMemory"),
    Needs("kubelet tlsCertFile", "tlsPrivateKeyFile"),
    Needs("kubelet tlsPrivateKeyFile", "tlsCertFile"),
    _doubtful("kubelet evictionSoftGracePeriod", "evictionSoft"),
    _doubtful("kubelet reservedMemory", "memoryManagerPolicy=Static"),
    _doubtful("kubelet memorySwap.swapBehavior=LimitedSwap", "failSwapOn=false"),
    Excludes("kubelet reservedSystemCPUs", "systemReservedCgroup | kubeReservedCgroup"),
    Excludes("kubelet enforceNodeAllocatable=none", "enforceNodeAllocatable=pods | enforceNodeAllocatable=*-reserved*"),
    Excludes("kubelet shutdownGracePeriodByPodPriority", "shutdownGracePeriod | shutdownGracePeriodCriticalPods"),
    Excludes("kubelet serverTLSBootstrap", "featureGates.RotateKubeletServerCertificate=false"),
    Excludes(
        "kubelet reservedSystemCPUs",
        "systemReserved.cpu | kubeReserved.cpu",
        "The kubelet ignores that amount, so remove it",
        is_refused=False,
    ),
    Harmful(f"kubelet {_OF_THE_NODE}", "the kubelet does not start", "A pod cannot set it, so set it on the node"),
    Harmful("kubelet tlsCipherSuites=*-*", "the kubelet does not start", _GOS_CIPHERS),
    Harmful("kubelet enableServer=false", _NO_LOGS),
    Harmful("kubelet enableDebuggingHandlers=false", _NO_LOGS, is_refused=False),
    Harmful("kubelet address=127.* | address=::1", f"the API server cannot reach the kubelet, and {_NO_LOGS}"),
    Below("kubelet imageGCLowThresholdPercent:80", "imageGCHighThresholdPercent:85"),
    Below("kubelet imageMinimumGCAge:2m", "imageMaximumGCAge:"),
    Below("kubelet shutdownGracePeriodCriticalPods:0s", "shutdownGracePeriod:0s", may_equal=True),
    Within("kubelet imageGC*ThresholdPercent", "0", "100"),
    Within("kubelet containerLogMaxFiles", "2"),
    Within("kubelet containerLogMonitorInterval", "3s"),
    Within("kubelet maxParallelImagePulls", "1"),
    Within("kubelet maxPods", "0"),
    Within("kubelet oomScoreAdj", "-1000", "1000"),
    Within("kubelet memoryThrottlingFactor", "0", "1"),
    Within("kubelet crashLoopBackOff.maxContainerRestartPeriod", "1s", "5m"),
    OneOf("kubelet cpuManagerPolicy", "none static"),
    OneOf("kubelet memoryManagerPolicy", "None Static"),
    OneOf("kubelet topologyManagerPolicy", "none best-effort restricted single-numa-node"),
    OneOf("kubelet topologyManagerScope", "container pod"),
    OneOf("kubelet memorySwap.swapBehavior", "NoSwap LimitedSwap"),
    OneOf("kubelet hairpinMode", "promiscuous-bridge hairpin-veth none"),
    OneOf("kubelet cgroupDriver", "systemd cgroupfs"),
    OneOf("kubelet tlsMinVersion", "VersionTLS10 VersionTLS11 VersionTLS12 VersionTLS13"),
    OneOf(
        "kubelet enforceNodeAllocatable",
        "pods system-reserved kube-reserved system-reserved-compressible kube-reserved-compressible none",
    ),
)
_KUBE_PROXY = (
    _doubtful("proxy ipvs.strictARP", "mode=ipvs"),
    _doubtful("proxy ipvs.scheduler", "mode=ipvs"),
    OneOf("proxy ipvs.scheduler", "rr wrr lc wlc lblc lblcr sh dh sed nq mh fo ovf twos"),
    Below("proxy iptables.minSyncPeriod:1s", "iptables.syncPeriod:30s", may_equal=True),
)
RULES: tuple[Rule, ...] = (*_API_SERVER, *_CONTROLLERS, *_ETCD, *_KUBELET, *_KUBE_PROXY)
