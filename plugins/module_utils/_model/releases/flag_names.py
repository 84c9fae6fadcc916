"""The flags that the control plane's programs list from 1.32 to 1.35, so that a slip is found without a host."""

from __future__ import annotations

import difflib
import re

# After a name, "?" marks a switch, "#" a whole number and "~" a duration.
_SHARED = """allow-metric-labels allow-metric-labels-manifest authentication-token-webhook-cache-ttl~
    authorization-webhook-cache-authorized-ttl~ authorization-webhook-cache-unauthorized-ttl~ bind-address cert-dir
    client-ca-file contention-profiling? disable-http2-serving? disabled-metrics emulated-version feature-gates help?
    http2-max-streams-per-connection# log-flush-frequency~ log-json-info-buffer-size log-json-split-stream?
    log-text-info-buffer-size log-text-split-stream? logging-format min-compatibility-version permit-address-sharing?
    permit-port-sharing? profiling? requestheader-allowed-names requestheader-client-ca-file
    requestheader-extra-headers-prefix requestheader-group-headers requestheader-uid-headers
    requestheader-username-headers secure-port# show-hidden-metrics-for-version tls-cert-file tls-cipher-suites
    tls-min-version tls-private-key-file tls-sni-cert-key v version vmodule"""
_OWN = {
    "kube-apiserver": """admission-control admission-control-config-file advertise-address
        aggregator-reject-forwarding-redirect? allow-privileged? anonymous-auth? api-audiences
        audit-log-batch-buffer-size# audit-log-batch-max-size# audit-log-batch-max-wait~
        audit-log-batch-throttle-burst# audit-log-batch-throttle-enable? audit-log-batch-throttle-qps
        audit-log-compress? audit-log-format audit-log-maxage# audit-log-maxbackup# audit-log-maxsize# audit-log-mode
        audit-log-path audit-log-truncate-enabled? audit-log-truncate-max-batch-size#
        audit-log-truncate-max-event-size# audit-log-version audit-policy-file audit-webhook-batch-buffer-size#
        audit-webhook-batch-max-size# audit-webhook-batch-max-wait~ audit-webhook-batch-throttle-burst#
        audit-webhook-batch-throttle-enable? audit-webhook-batch-throttle-qps audit-webhook-config-file
        audit-webhook-initial-backoff~ audit-webhook-mode audit-webhook-truncate-enabled?
        audit-webhook-truncate-max-batch-size# audit-webhook-truncate-max-event-size# audit-webhook-version
        authentication-config authentication-token-webhook-config-file authentication-token-webhook-version
        authorization-config authorization-mode authorization-policy-file authorization-webhook-config-file
        authorization-webhook-version coordinated-leadership-lease-duration~ coordinated-leadership-renew-deadline~
        coordinated-leadership-retry-period~ cors-allowed-origins debug-socket-path
        default-not-ready-toleration-seconds# default-unreachable-toleration-seconds# delete-collection-workers#
        disable-admission-plugins egress-selector-config-file emulation-forward-compatible? enable-admission-plugins
        enable-aggregator-routing? enable-bootstrap-token-auth? enable-garbage-collector? enable-logs-handler?
        enable-priority-and-fairness? encryption-provider-config encryption-provider-config-automatic-reload?
        endpoint-reconciler-type etcd-cafile etcd-certfile etcd-compaction-interval~ etcd-count-metric-poll-period~
        etcd-db-metric-poll-interval~ etcd-healthcheck-timeout~ etcd-keyfile etcd-prefix etcd-readycheck-timeout~
        etcd-servers etcd-servers-overrides event-ttl~ external-hostname goaway-chance kubelet-certificate-authority
        kubelet-client-certificate kubelet-client-key kubelet-preferred-address-types kubelet-timeout~
        kubernetes-service-node-port# lease-reuse-duration-seconds# livez-grace-period~ max-connection-bytes-per-sec#
        max-mutating-requests-inflight# max-requests-inflight# min-request-timeout# oidc-ca-file oidc-client-id
        oidc-groups-claim oidc-groups-prefix oidc-issuer-url oidc-required-claim oidc-signing-algs oidc-username-claim
        oidc-username-prefix peer-advertise-ip peer-advertise-port peer-ca-file proxy-client-cert-file
        proxy-client-key-file request-timeout~ runtime-config runtime-config-emulation-forward-compatible?
        service-account-extend-token-expiration? service-account-issuer service-account-jwks-uri
        service-account-key-file service-account-lookup? service-account-max-token-expiration~
        service-account-signing-endpoint service-account-signing-key-file service-cluster-ip-range
        service-node-port-range shutdown-delay-duration~ shutdown-send-retry-after?
        shutdown-watch-termination-grace-period~ storage-backend storage-initialization-timeout~ storage-media-type
        strict-transport-security-directives token-auth-file tracing-config-file watch-cache? watch-cache-sizes""",
    "kube-controller-manager": """allocate-node-cidrs? attach-detach-reconcile-sync-period~ authentication-kubeconfig
        authentication-skip-lookup? authentication-tolerate-lookup-failure? authorization-always-allow-paths
        authorization-kubeconfig cidr-allocator-type cloud-config cloud-provider cluster-cidr cluster-name
        cluster-signing-cert-file cluster-signing-duration~ cluster-signing-key-file
        cluster-signing-kube-apiserver-client-cert-file cluster-signing-kube-apiserver-client-key-file
        cluster-signing-kubelet-client-cert-file cluster-signing-kubelet-client-key-file
        cluster-signing-kubelet-serving-cert-file cluster-signing-kubelet-serving-key-file
        cluster-signing-legacy-unknown-cert-file cluster-signing-legacy-unknown-key-file concurrent-cron-job-syncs#
        concurrent-daemonset-syncs# concurrent-deployment-syncs# concurrent-device-taint-eviction-syncs
        concurrent-endpoint-syncs# concurrent-ephemeralvolume-syncs# concurrent-gc-syncs#
        concurrent-horizontal-pod-autoscaler-syncs# concurrent-job-syncs# concurrent-namespace-syncs#
        concurrent-rc-syncs# concurrent-replicaset-syncs# concurrent-resource-quota-syncs#
        concurrent-service-endpoint-syncs# concurrent-service-syncs# concurrent-serviceaccount-token-syncs#
        concurrent-statefulset-syncs# concurrent-ttl-after-finished-syncs#
        concurrent-validating-admission-policy-status-syncs# configure-cloud-routes? controller-shutdown-timeout
        controller-start-interval~ controllers disable-attach-detach-reconcile-sync? disable-force-detach-on-timeout?
        enable-dynamic-provisioning? enable-garbage-collector? enable-hostpath-provisioner? enable-leader-migration?
        endpoint-updates-batch-period~ endpointslice-updates-batch-period~ external-cloud-volume-plugin
        flex-volume-plugin-dir horizontal-pod-autoscaler-cpu-initialization-period~
        horizontal-pod-autoscaler-downscale-stabilization~ horizontal-pod-autoscaler-initial-readiness-delay~
        horizontal-pod-autoscaler-sync-period~ horizontal-pod-autoscaler-tolerance kube-api-burst#
        kube-api-content-type kube-api-qps kubeconfig large-cluster-size-threshold# leader-elect?
        leader-elect-lease-duration~ leader-elect-renew-deadline~ leader-elect-resource-lock leader-elect-resource-name
        leader-elect-resource-namespace leader-elect-retry-period~ leader-migration-config
        legacy-service-account-token-clean-up-period~ master max-endpoints-per-slice# min-resync-period~
        mirroring-concurrent-service-endpoint-syncs# mirroring-endpointslice-updates-batch-period~
        mirroring-max-endpoints-per-subset# namespace-sync-period~ node-cidr-mask-size# node-cidr-mask-size-ipv4#
        node-cidr-mask-size-ipv6# node-eviction-rate node-monitor-grace-period~ node-monitor-period~
        node-startup-grace-period~ pv-recycler-increment-timeout-nfs# pv-recycler-minimum-timeout-hostpath#
        pv-recycler-minimum-timeout-nfs# pv-recycler-pod-template-filepath-hostpath
        pv-recycler-pod-template-filepath-nfs pv-recycler-timeout-increment-hostpath# pvclaimbinder-sync-period~
        resource-quota-sync-period~ root-ca-file route-reconciliation-period~ secondary-node-eviction-rate
        service-account-private-key-file service-cluster-ip-range terminated-pod-gc-threshold# unhealthy-zone-threshold
        use-service-account-credentials?""",
    "kube-scheduler": """authentication-kubeconfig authentication-skip-lookup? authentication-tolerate-lookup-failure?
        authorization-always-allow-paths authorization-kubeconfig config kube-api-burst# kube-api-content-type
        kube-api-qps kubeconfig leader-elect? leader-elect-lease-duration~ leader-elect-renew-deadline~
        leader-elect-resource-lock leader-elect-resource-name leader-elect-resource-namespace
        leader-elect-retry-period~ master pod-max-in-unschedulable-pods-duration~ write-config-to""",
}
KNOWN: dict[str, dict[str, str]] = {
    program: dict(re.findall(r"([a-z0-9-]+)(\S?)", f"{_SHARED} {names}")) for program, names in _OWN.items()
}
# As Go reads them.
_FORMS = {
    "?": (r"[01tTfF]|[Tt]rue|TRUE|[Ff]alse|FALSE", "is neither true nor false. Write one of those"),
    "#": (r"[-+]?([0-9][0-9_]*|0[xXoObB][0-9a-fA-F_]+)", "is not a whole number. Write only digits, with no unit"),
    "~": (
        r"[-+]?(0|([0-9.]+(ns|[u\u00b5\u03bcm]?s|m|h))+)",
        "is not a duration, or has a missing unit. Write it like 90s, 15m or 48h; there are no days",
    ),
}


def meant(program: str, name: str) -> str | None:
    """The flag that this is one slip away from. Any other is left to the binary, as a later version may have it."""
    known = KNOWN.get(program, {})
    for close in () if name in known else difflib.get_close_matches(name[:200], known, n=1, cutoff=0.85):
        shared = sum(block.size for block in difflib.SequenceMatcher(None, name, close).get_matching_blocks())
        if max(len(name), len(close)) - shared <= 1:
            return close
    return None


def misfits(program: str, name: str, given: list[str]) -> list[str]:
    """Why the program would refuse each of these values."""
    form, cause = _FORMS.get(KNOWN.get(program, {}).get(name, ""), ("(?s).*", ""))
    return [f'"{value}" {cause}.' for value in given if not re.fullmatch(form, value)]
