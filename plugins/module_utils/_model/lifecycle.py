"""What each minor of Kubernetes no longer has, or does not have yet. A number like 35 stands for 1.35.

A false refusal is worse than a miss, so a name that is not listed passes.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from . import components, values
from .components import Component
from .errors import PortsideError, refuse, suggestion
from .flags import Flags
from .values import Json, dig

API, MANAGER, SCHEDULER = (each.program for each in components.PROXIED)
KUBELET = "kubelet"
# Besides a program's flags, a fact can be about these, or about the fields of a kind of document.
PLUGINS, GATES, KUBEADM_GATES = "admission plugins", "feature gates", "kubeadm's feature gates"
_CLUSTER, _KUBELET, _PROXY = "ClusterConfiguration", "KubeletConfiguration", "KubeProxyConfiguration"
_ALL = (API, MANAGER, SCHEDULER, KUBELET)


@dataclass(frozen=True)
class Gone:
    scopes: tuple[str, ...]
    minor: int
    names: str
    fix: str = "Remove it"
    # False where it may have gone before that minor.
    is_exact: bool = True


@dataclass(frozen=True)
class Added:
    scopes: tuple[str, ...]
    minor: int
    names: str


_GONE_GATES = {
    22: """AttachVolumeLimit BlockVolume CSIBlockVolume CSIDriverRegistry CSIMigrationAWSComplete
        CSIMigrationAzureDiskComplete CSIMigrationAzureFileComplete CSIMigrationGCEComplete
        CSIMigrationOpenStackComplete EvenPodsSpread RotateKubeletClientCertificate TokenRequest TokenRequestProjection
        VolumePVCDataSource""",
    23: """BalanceAttachedNodeVolumes CRIContainerLogRotation CSIMigrationvSphereComplete CSINodeInfo
        ExternalPolicyForExternalIP LegacyNodeRoleBehavior NodeDisruptionExclusion RootCAConfigMap RunAsGroup
        SCTPSupport ServiceAppProtocol ServiceNodeExclusion ServiceTopology Sysctls VolumeSnapshotDataSource""",
    24: """BoundServiceAccountTokenVolume CronJobControllerV2 EnableEquivalenceClassCache NamespaceDefaultLabelName
        NodeLease ServiceAccountIssuerDiscovery StartupProbe SupportNodePidsLimit SupportPodPidsLimit""",
    25: """CSIServiceAccountToken EndpointSlice EndpointSliceNodeName EndpointSliceProxying GenericEphemeralVolume
        HugePageStorageMediumSize IPv6DualStack ImmutableEphemeralVolumes IngressClassNamespacedParams RuntimeClass
        SetHostnameAsFQDN StorageObjectInUseProtection StreamingProxyRedirects TTLAfterFinished ValidateProxyRedirects
        VolumeSubpath VolumeSubpathEnvExpansion WarningHeaders WindowsEndpointSliceProxying""",
    26: """AllowInsecureBackendProxy CSIMigrationOpenStack CSIVolumeFSGroupPolicy CSRDuration ConfigurableFSGroupPolicy
        DefaultPodTopologySpread DynamicKubeletConfig IndexedJob NonPreemptingPriority PodAffinityNamespaceSelector
        PodDisruptionBudget PodOverhead PreferNominatedNode SelectorIndex ServiceLBNodePortControl
        ServiceLoadBalancerClass SuspendJob""",
    27: """CSIInlineVolume CSIMigration CSIMigrationAWS CSIMigrationAzureDisk ControllerManagerLeaderMigration
        DaemonSetUpdateSurge EphemeralContainers ExpandCSIVolumes ExpandInUsePersistentVolumes ExpandPersistentVolumes
        IdentifyPodOS LocalStorageCapacityIsolation NetworkPolicyEndPort StatefulSetMinReadySeconds""",
    28: """AdvancedAuditing CSIMigrationGCE CSIStorageCapacity DelegateFSGroupToCSIDriver DevicePlugins
        DisableAcceleratorUsageMetrics DryRun EndpointSliceTerminatingCondition MixedProtocolLBService
        NetworkPolicyStatus PodHasNetworkCondition PodSecurity ServiceIPStaticSubrange ServiceInternalTrafficPolicy
        UserNamespacesStatelessPodsSupport WindowsHostProcessContainers""",
    29: """CSIMigrationvSphere CronJobTimeZone DownwardAPIHugePages GRPCContainerProbe
        JobMutableNodeSchedulingDirectives JobTrackingWithFinalizers KubeletCredentialProviders
        LegacyServiceAccountTokenNoAutoGeneration MultiCIDRRangeAllocator OpenAPIV3 ProbeTerminationGracePeriod
        RetroactiveDefaultStorageClass SeccompDefault TopologyManager""",
    30: """APISelfSubjectReview CSIMigrationAzureFile ExpandedDNSConfig ExperimentalHostUserNamespaceDefaulting
        IPTablesOwnershipCleanup KubeletPodResources KubeletPodResourcesGetAllocatable LegacyServiceAccountTokenTracking
        MinimizeIPTablesRestore ProxyTerminatingEndpoints RemoveSelfLink SecurityContextDeny""",
    31: """APIPriorityAndFairness CSIMigrationRBD CSINodeExpandSecret ConsistentHTTPGetHandlers
        CustomResourceValidationExpressions DefaultHostNetworkHostPortsInPodTemplates InTreePluginAWSUnregister
        InTreePluginAzureDiskUnregister InTreePluginAzureFileUnregister InTreePluginGCEUnregister
        InTreePluginOpenStackUnregister InTreePluginRBDUnregister InTreePluginvSphereUnregister JobReadyPods
        ReadWriteOncePod ServiceNodePortStaticSubrange SkipReadOnlyValidationGCE""",
    32: """CloudDualStackNodeIPs DRAControlPlaneController HPAContainerMetrics KMSv2 KMSv2KDF
        LegacyServiceAccountTokenCleanUp MinDomainsInPodTopologySpread NewVolumeManagerReconstruction
        NodeOutOfServiceVolumeDetach PodHostIPs ServerSideApply ServerSideFieldValidation StableLoadBalancerNodeSet
        ValidatingAdmissionPolicy ZeroLimitedNominalConcurrencyShares""",
    33: """APIListChunking AdmissionWebhookMatchConditions AggregatedDiscoveryEndpoint AppArmor AppArmorFields
        CPUManager DisableCloudProviders DisableKubeletCloudCredentialProviders EfficientWatchResumption
        JobPodFailurePolicy KubeProxyDrainingTerminatingNodes PDBUnhealthyPodEvictionPolicy
        PersistentVolumeLastPhaseTransitionTime RemainingItemCount VolumeCapacityPriority WatchBookmark""",
    34: """DevicePluginCDIDevices ElasticIndexedJob LegacySidecarContainers PodDisruptionConditions
        StatefulSetStartOrdinal""",
    35: """AllowServiceLBStatusOnNonLB CronJobsScheduledAnnotation LoadBalancerIPMode PodIndexLabel
        ProbeHostPodSecurityStandards SizeMemoryBackedVolumes StatefulSetAutoDeletePVC StrictCostEnforcementForVAP
        StrictCostEnforcementForWebhooks UserNamespacesPodSecurityStandards""",
    36: """CSIMigrationPortworx HonorPVReclaimPolicy InPlacePodVerticalScalingAllocatedStatus
        InTreePluginPortworxUnregister MemoryManager ServiceTrafficDistribution StructuredAuthorizationConfiguration
        TopologyAwareHints WatchFromStorageWithoutResourceVersion""",
    37: """APIServerTracing AnyVolumeDataSource BtreeWatchCache ConsistentListFromCache GangScheduling
        OrderedNamespaceDeletion PreventStaticPodAPIReferences RelaxedDNSSearchValidation
        ResilientWatchCacheInitialization RetryGenerateName SidecarContainers StreamingCollectionEncodingToJSON
        StreamingCollectionEncodingToProtobuf WorkloadAwarePreemption""",
}
# Locked from that minor on, or from earlier in the case of the first, and to true unless it says otherwise.
_LOCKED_GATES = {
    32: """APIListChunking AdmissionWebhookMatchConditions AggregatedDiscoveryEndpoint AllowServiceLBStatusOnNonLB=false
        AppArmor AppArmorFields CPUManager ComponentSLIs CronJobsScheduledAnnotation CustomResourceFieldSelectors
        DevicePluginCDIDevices DisableCloudProviders DisableKubeletCloudCredentialProviders EfficientWatchResumption
        ElasticIndexedJob JobPodFailurePolicy KubeProxyDrainingTerminatingNodes LoadBalancerIPMode LogarithmicScaleDown
        MemoryManager PDBUnhealthyPodEvictionPolicy PersistentVolumeLastPhaseTransitionTime PodDisruptionConditions
        PodIndexLabel PodSchedulingReadiness RemainingItemCount RetryGenerateName ServiceAccountTokenJTI
        ServiceAccountTokenNodeBindingValidation ServiceAccountTokenPodNodeInfo SizeMemoryBackedVolumes
        StatefulSetAutoDeletePVC StatefulSetStartOrdinal StrictCostEnforcementForVAP StrictCostEnforcementForWebhooks
        StructuredAuthorizationConfiguration WatchBookmark""",
    33: """AnyVolumeDataSource BtreeWatchCache CPUManagerPolicyOptions CRDValidationRatcheting CSIMigrationPortworx
        HonorPVReclaimPolicy JobBackoffLimitPerIndex JobSuccessPolicy MatchLabelKeysInPodAffinity NFTablesProxyMode
        NodeInclusionPolicyInPodTopologySpread RecursiveReadOnlyMounts ServiceAccountTokenNodeBinding
        ServiceTrafficDistribution SidecarContainers TopologyAwareHints WatchFromStorageWithoutResourceVersion=false""",
    34: """APIServerTracing AnonymousAuthConfigurableEndpoints AuthorizeNodeWithSelectors AuthorizeWithSelectors
        ConsistentListFromCache JobPodReplacementPolicy KubeletCgroupDriverFromCRI KubeletTracing
        MultiCIDRServiceAllocator NodeSwap OrderedNamespaceDeletion PodLifecycleSleepAction
        PodLifecycleSleepActionAllowZero ProbeHostPodSecurityStandards RecoverVolumeExpansionFailure
        RelaxedDNSSearchValidation RelaxedEnvironmentVariableValidation ResilientWatchCacheInitialization
        SchedulerQueueingHints SeparateTaintEvictionController StreamingCollectionEncodingToJSON
        StreamingCollectionEncodingToProtobuf StructuredAuthenticationConfiguration WinDSR WinOverlay""",
    35: """AggregatedDiscoveryRemoveBetaType AllowOverwriteTerminationGracePeriodSeconds=false DisableAllocatorDualWrite
        DynamicResourceAllocation ExecProbeTimeout ImageMaximumGCAge InPlacePodVerticalScaling JobManagedBy
        PodObservedGenerationTracking PreferSameTrafficDistribution SupplementalGroupsPolicy SystemdWatchdog""",
    36: """CSIServiceAccountTokenSecrets DRAAdminAccess DeclarativeValidation DisableNodeKubeProxyVersion
        ExternalServiceAccountTokenSigner GitRepoVolumeDriver=false ImageVolume KubeletFineGrainedAuthz KubeletPSI
        KubeletPodResourcesDynamicResources KubeletPodResourcesGet MutableCSINodeAllocatableCount NodeLogQuery
        ProcMountType SELinuxChangePolicy SELinuxMountReadWriteOncePod SeparateCacheWatchRPC=false
        TopologyManagerPolicyOptions UserNamespacesSupport VolumeAttributesClass""",
    37: "DRAPrioritizedList DeclarativeValidationTakeover=false HostnameOverride",
}
_NO_HTTP = "Remove it: there is no plain HTTP port any more"
_CLOUD = "Remove it, and run your cloud's own controller manager"
_SCHEDULER_FILE = "Give a KubeSchedulerConfiguration with the flag config"
_POD_SECURITY = "Remove it, and use Pod Security admission, which is on by default"
_KLOG = """add-dir-header alsologtostderr log-backtrace-at log-dir log-file log-file-max-size logtostderr one-output
    skip-headers skip-log-headers stderrthreshold"""
_DOCKERSHIM = """cni-bin-dir cni-cache-dir cni-conf-dir docker-endpoint image-pull-progress-deadline network-plugin
    network-plugin-mtu non-masquerade-cidr"""
_CADVISOR = """application-metrics-count-limit boot-id-file container-hints containerd containerd-namespace
    enable-load-reader event-storage-age-limit event-storage-event-limit global-housekeeping-interval log-cadvisor-usage
    machine-id-file storage-driver-buffer-duration storage-driver-db storage-driver-host storage-driver-password
    storage-driver-secure storage-driver-table storage-driver-user"""

FACTS: tuple[Gone | Added, ...] = (
    Gone(_ALL, 24, "experimental-logging-sanitization"),
    Gone(_ALL, 26, _KLOG, "Remove it: the log always goes to standard error"),
    Gone((API, MANAGER, SCHEDULER), 24, "address port", f"{_NO_HTTP}, and bind-address is for HTTPS"),
    Gone((API,), 18, "etcd-quorum-read insecure-allow-any-token repair-malformed-updates", is_exact=False),
    Gone((API,), 20, "basic-auth-file", "Use client certificates or OIDC", is_exact=False),
    Gone((API,), 20, "audit-dynamic-configuration", "Use audit-webhook-config-file", is_exact=False),
    Gone((API,), 22, "kubelet-https", "Remove it: kubelets are always reached over HTTPS"),
    Gone((API,), 22, "ssh-keyfile ssh-user"),
    Gone((API,), 24, "insecure-bind-address insecure-port", _NO_HTTP),
    Gone((API,), 24, "enable-swagger-ui target-ram-mb"),
    Gone((API,), 24, "experimental-encryption-provider-config", "Use encryption-provider-config"),
    Gone((API,), 25, "service-account-api-audiences", "Use api-audiences"),
    Gone((API, KUBELET), 29, "master-service-namespace", is_exact=False),
    Gone((API, MANAGER), 31, "cloud-provider-gce-lb-src-cidrs", _CLOUD),
    Gone((API,), 33, "cloud-config cloud-provider", _CLOUD),
    Added((API,), 33, "emulation-forward-compatible runtime-config-emulation-forward-compatible"),
    Added((API,), 34, "coordinated-leadership-lease-duration coordinated-leadership-renew-deadline"),
    Added((API,), 34, "coordinated-leadership-retry-period"),
    Added((API, MANAGER, SCHEDULER), 35, "min-compatibility-version"),
    Gone((MANAGER,), 22, "horizontal-pod-autoscaler-use-rest-clients"),
    Gone((MANAGER,), 24, "deployment-controller-sync-period"),
    Gone((MANAGER,), 25, "deleting-pods-burst deleting-pods-qps register-retry-count"),
    Gone((MANAGER,), 25, "experimental-cluster-signing-duration", "Use cluster-signing-duration"),
    Gone((MANAGER,), 27, "enable-taint-manager"),
    Gone(
        (MANAGER,),
        27,
        "pod-eviction-timeout",
        "Give the API server default-not-ready-toleration-seconds and default-unreachable-toleration-seconds",
    ),
    Gone((MANAGER,), 31, "horizontal-pod-autoscaler-upscale-delay", "Set behavior.scaleUp in each autoscaler"),
    Gone(
        (MANAGER,),
        31,
        "horizontal-pod-autoscaler-downscale-delay",
        "Use horizontal-pod-autoscaler-downscale-stabilization",
    ),
    Gone((MANAGER,), 31, "volume-host-allow-local-loopback volume-host-cidr-denylist"),
    Gone((MANAGER,), 37, "concurrent-service-syncs"),
    Gone((SCHEDULER,), 22, "algorithm-provider hard-pod-affinity-symmetric-weight scheduler-name", _SCHEDULER_FILE),
    Gone((SCHEDULER,), 23, "policy-config-file policy-configmap use-legacy-policy-config", _SCHEDULER_FILE),
    Gone((SCHEDULER,), 29, "lock-object-name", "Use leader-elect-resource-name", is_exact=False),
    Gone((SCHEDULER,), 29, "lock-object-namespace", "Use leader-elect-resource-namespace", is_exact=False),
    Gone((KUBELET,), 18, "allow-privileged cadvisor-port", is_exact=False),
    Gone((KUBELET,), 18, "experimental-allowed-unsafe-sysctls", f"Set {_KUBELET}.allowedUnsafeSysctls", is_exact=False),
    Gone((KUBELET,), 21, "enable-cadvisor-json-endpoints"),
    Gone((KUBELET,), 22, "redirect-container-streaming"),
    Gone((KUBELET,), 23, "experimental-bootstrap-kubeconfig seccomp-profile-root"),
    Gone((KUBELET,), 24, _DOCKERSHIM, "Remove it: containerd pulls the images and calls the network plugin"),
    Gone((KUBELET,), 24, "dynamic-config-dir experimental-check-node-capabilities-before-mount"),
    Gone((KUBELET,), 25, "experimental-kernel-memcg-notification", f"Set {_KUBELET}.kernelMemcgNotification"),
    Gone((KUBELET,), 27, "container-runtime", "Remove it: nodeRegistration.criSocket names the runtime"),
    Gone((KUBELET,), 30, "azure-container-registry-config", "Use image-credential-provider-config"),
    Gone((KUBELET,), 31, "iptables-drop-bit iptables-masquerade-bit keep-terminated-pod-volumes"),
    Gone((KUBELET,), 34, "cloud-config", _CLOUD),
    Gone((KUBELET,), 34, "register-schedulable", "Set nodeRegistration.taints"),
    Gone((KUBELET,), 35, "pod-infra-container-image", "Remove it: containerd's configuration names the pause image"),
    Gone((KUBELET,), 37, _CADVISOR),
    Gone((PLUGINS,), 20, "PodPreset", is_exact=False),
    Gone((PLUGINS,), 21, "DenyEscalatingExec DenyExecOnPrivileged", "Remove it, and limit pods/exec with RBAC"),
    Gone((PLUGINS,), 25, "PodSecurityPolicy", _POD_SECURITY),
    Gone((PLUGINS,), 30, "SecurityContextDeny", _POD_SECURITY),
    Gone((PLUGINS,), 31, "PersistentVolumeLabel"),
    Added((PLUGINS,), 33, "PodTopologyLabels"),
    Added((PLUGINS,), 35, "NodeDeclaredFeatureValidator"),
    *(Gone((GATES,), minor, names) for minor, names in _GONE_GATES.items()),
    Gone((KUBEADM_GATES,), 24, "IPv6DualStack", "Remove it: ranges of both families are enough"),
    Gone((KUBEADM_GATES,), 26, "UnversionedKubeletConfigMap"),
    Gone((KUBEADM_GATES,), 31, "UpgradeAddonsBeforeControlPlane"),
    Gone((KUBEADM_GATES,), 33, "EtcdLearnerMode"),
    Gone((KUBEADM_GATES,), 35, "WaitForAllControlPlaneComponents"),
    Gone((KUBEADM_GATES,), 36, "ControlPlaneKubeletLocalMode"),
    Gone((KUBEADM_GATES,), 37, "PublicKeysECDSA", f"Set {_CLUSTER}.encryptionAlgorithm, like ECDSA-P256"),
    Added((_CLUSTER,), 35, "etcd.external.httpEndpoints"),
    Added((_KUBELET,), 33, "imagePullCredentialsVerificationPolicy preloadedImagesVerificationAllowlist"),
    Added((_KUBELET,), 33, "mergeDefaultEvictionSettings userNamespaces"),
    Added((_KUBELET,), 36, "memoryReservationPolicy tlsCurvePreferences"),
    Added((_KUBELET,), 37, "defaultPodSysctls"),
    Gone((_PROXY,), 26, "udpIdleTimeout"),
)
BY_NAME = {(scope, name): fact for fact in FACTS for scope in fact.scopes for name in fact.names.split()}
LOCKED = {
    word.partition("=")[0]: (minor, "=" not in word) for minor, words in _LOCKED_GATES.items() for word in words.split()
}
_MODES = ("iptables", "nftables", "ipvs")


def check(version: str, listed: Mapping[Component, Flags], tree: Json) -> None:
    minor = _minor(version)
    problems = list(_problems(minor, listed, tree))
    if re.search("-(alpha|beta)", version):  # it may predate any change of its own minor
        earlier = set(_problems(minor - 1, listed, tree))
        problems = [problem for problem in problems if problem in earlier]
    refuse(problems)


def warnings(version: str, listed: Mapping[Component, Flags], tree: Json) -> list[str]:
    if _minor(version) >= 35 and _mode(tree) == "ipvs":
        return [f'{_PROXY}.mode: "ipvs" is deprecated since Kubernetes 1.35. Move to nftables, or to iptables.']
    return []


def needs_cgroup_v2(version: str) -> bool:
    """By default, that is: KubeletConfiguration.failCgroupV1 can still turn the kubelet's refusal off."""
    return _minor(version) >= 35


def containerd_warning(kubernetes_version: str, containerd_version: str) -> str | None:
    if _minor(kubernetes_version) < 35 or not re.match(r"v?1\.", containerd_version):
        return None
    return (
        f"containerd {containerd_version} cannot tell the kubelet its cgroup driver. kubeadm warns of that from "
        "Kubernetes 1.35, and 1.38 is due to refuse it. Choose containerd 2."
    )


def _minor(version: str) -> int:
    if not (match := re.match(r"[vV]?1\.([0-9]{1,9})(\.|$)", version)):
        raise PortsideError(f'"{version}" is not a version of Kubernetes. Write it like 1.36.1.')
    return int(match[1])


def _problems(minor: int, listed: Mapping[Component, Flags], tree: Json) -> Iterator[str]:
    for subject, program, given in _flag_sets(listed, tree):
        yield from _flag_problems(minor, subject, program, given)
    for (kind, path), fact in BY_NAME.items():
        if kind in (_CLUSTER, _KUBELET, _PROXY) and dig(tree, kind, *path.split(".")) is not None:
            yield from _judged(minor, fact, f"{kind}.{path}: this field")
    for name in _mapping(dig(tree, _CLUSTER, "featureGates")):
        yield from _judged(minor, BY_NAME.get((KUBEADM_GATES, name)), f"{_CLUSTER}.featureGates: {name}")
    for kind in (_KUBELET, _PROXY):
        yield from _gate_problems(minor, f"{kind}.featureGates", _mapping(dig(tree, kind, "featureGates")))
    mode, choose = _mode(tree), f"Choose one of {', '.join(_MODES)}."
    if mode == "userspace":
        yield f'{_PROXY}.mode: "userspace" was removed in Kubernetes 1.26. {choose}'
    elif mode not in ("", *_MODES):
        yield f'{_PROXY}.mode: "{mode}" is not a mode of kube-proxy on Linux. {choose}{suggestion(mode, _MODES)}'


def _flag_sets(listed: Mapping[Component, Flags], tree: Json) -> Iterator[tuple[str, str, Flags]]:
    """Each place that holds flags: its name, its program and the flags."""
    for component in components.PROXIED:
        given, path = listed.get(component, {}), (_CLUSTER, *component.section, "extraArgs")
        yield component.args_option, component.program, given
        rest = {name: written for name, written in _extra_args(dig(tree, *path)).items() if name not in given}
        yield ".".join(path), component.program, rest
    for kind in ("InitConfiguration", "JoinConfiguration"):
        path = (kind, "nodeRegistration", "kubeletExtraArgs")
        yield ".".join(path), KUBELET, _extra_args(dig(tree, *path))


def _flag_problems(minor: int, subject: str, program: str, given: Flags) -> Iterator[str]:
    for name, written in given.items():
        shown = f'{name} ("{written[-1]}")' if written and "password" not in name else name
        yield from _judged(minor, BY_NAME.get((program, name)), f"{subject}: {shown}")
        items = [item.strip() for value in written for item in value.split(",")]
        if program == API and name in ("enable-admission-plugins", "disable-admission-plugins", "admission-control"):
            for item in items:
                yield from _judged(minor, BY_NAME.get((PLUGINS, item)), f"{subject}: {name}: {item}")
        if name == "feature-gates":
            pairs = (item.removeprefix("kube:").partition("=") for item in items)
            # A component that emulates an earlier minor has that minor's locks, which may be none.
            gates = {gate.strip(): None if "emulated-version" in given else value for gate, _, value in pairs}
            yield from _gate_problems(minor, f"{subject}: {name}", gates)


def _gate_problems(minor: int, subject: str, gates: Json) -> Iterator[str]:
    for name, value in gates.items():
        gone = list(_judged(minor, BY_NAME.get((GATES, name)), f"{subject}: {name}"))
        yield from gone
        since, locked = LOCKED.get(name, (minor + 1, None))
        if not gone and minor >= since and _switch(value) is (not locked):
            earlier = " or earlier" if since == min(_LOCKED_GATES) else ""
            yield (
                f"{subject}: {name} cannot be {str(not locked).lower()}: it was locked to {str(locked).lower()} in "
                f"Kubernetes 1.{since}{earlier}. Remove it."
            )


def _judged(minor: int, fact: Gone | Added | None, subject: str) -> Iterator[str]:
    if isinstance(fact, Gone) and minor >= fact.minor:
        yield f"{subject} was removed in Kubernetes 1.{fact.minor}{'' if fact.is_exact else ' or earlier'}. {fact.fix}."
    if isinstance(fact, Added) and minor < fact.minor:
        yield f"{subject} came with Kubernetes 1.{fact.minor}. Remove it, or choose that version or a later one."


def _mode(tree: Json) -> str:
    mode = dig(tree, _PROXY, "mode")
    return mode.strip() if isinstance(mode, str) and not _switch(dig(tree, _CLUSTER, "proxy", "disabled")) else ""


def _extra_args(entries: Any) -> Flags:
    """What has the wrong shape is skipped: other checks report it."""
    found: Flags = {}
    for entry in entries if isinstance(entries, list) else []:
        if isinstance(name := dig(entry, "name"), str):
            written = found.setdefault(name.replace("_", "-"), [])
            if isinstance(entry.get("value"), str):
                written.append(entry["value"])
    return found


def _mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def _switch(value: object) -> bool | None:
    with suppress(PortsideError):
        return values.boolean(value) if isinstance(value, (bool, str)) else None
    return None
