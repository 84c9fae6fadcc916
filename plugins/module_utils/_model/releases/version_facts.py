"""What each minor of Kubernetes no longer has, or does not have yet. A number like 35 stands for 1.35.

A false refusal is worse than a miss, so a name that is not listed passes.
"""

from __future__ import annotations

from dataclasses import dataclass

from ..control_plane import components
from ..kubeadm.kubeadm_config import CLUSTER, KUBE_PROXY
from ..kubeadm.kubeadm_config import KUBELET as KUBELET_CONFIG

API, MANAGER, SCHEDULER = (each.program for each in components.PROXIED)
KUBELET = "kubelet"
# Besides a program's flags, a fact can be about these, or about the fields of a kind of document.
PLUGINS, GATES, KUBEADM_GATES = "admission plugins", "feature gates", "kubeadm's feature gates"
_ALL = (API, MANAGER, SCHEDULER, KUBELET)


@dataclass(frozen=True)
class Gone:
    """Names that were removed in that minor. Spaces separate them."""

    scopes: tuple[str, ...]
    minor: int
    names: str
    fix: str = "Remove it"
    # False where it may have gone before that minor.
    is_exact: bool = True


@dataclass(frozen=True)
class Added:
    """Names that came with that minor. Spaces separate them."""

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
    Gone(
        (KUBELET,),
        18,
        "experimental-allowed-unsafe-sysctls",
        f"Set {KUBELET_CONFIG}.allowedUnsafeSysctls",
        is_exact=False,
    ),
    Gone((KUBELET,), 21, "enable-cadvisor-json-endpoints"),
    Gone((KUBELET,), 22, "redirect-container-streaming"),
    Gone((KUBELET,), 23, "experimental-bootstrap-kubeconfig seccomp-profile-root"),
    Gone((KUBELET,), 24, _DOCKERSHIM, "Remove it: containerd pulls the images and calls the network plugin"),
    Gone((KUBELET,), 24, "dynamic-config-dir experimental-check-node-capabilities-before-mount"),
    Gone((KUBELET,), 25, "experimental-kernel-memcg-notification", f"Set {KUBELET_CONFIG}.kernelMemcgNotification"),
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
    Gone((KUBEADM_GATES,), 37, "NodeLocalCRISocket"),
    Gone((KUBEADM_GATES,), 37, "PublicKeysECDSA", f"Set {CLUSTER}.encryptionAlgorithm, like ECDSA-P256"),
    Added((CLUSTER,), 35, "etcd.external.httpEndpoints"),
    Added((KUBELET_CONFIG,), 33, "imagePullCredentialsVerificationPolicy preloadedImagesVerificationAllowlist"),
    Added((KUBELET_CONFIG,), 33, "mergeDefaultEvictionSettings userNamespaces"),
    Added((KUBELET_CONFIG,), 36, "memoryReservationPolicy tlsCurvePreferences"),
    Added((KUBELET_CONFIG,), 37, "defaultPodSysctls"),
    Gone((KUBE_PROXY,), 26, "udpIdleTimeout"),
)
BY_NAME = {(scope, name): fact for fact in FACTS for scope in fact.scopes for name in fact.names.split()}
LOCKED = {
    word.partition("=")[0]: (minor, "=" not in word) for minor, words in _LOCKED_GATES.items() for word in words.split()
}
