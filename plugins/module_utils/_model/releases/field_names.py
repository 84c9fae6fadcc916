"""The field names of kubeadm's documents, because kubeadm calls a field unknown but never gives the right spelling."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator

from ..base.values import Json

KINDS = (
    "InitConfiguration",
    "JoinConfiguration",
    "ClusterConfiguration",
    "KubeletConfiguration",
    "KubeProxyConfiguration",
)
# A key is the end of a parent's path, or several that share a shape. A list has the fields of its entries.
# Free-form maps are not listed. "+" marks a field that came after Kubernetes 1.34.
_SHAPES = {
    "InitConfiguration": """apiVersion kind bootstrapTokens dryRun nodeRegistration localAPIEndpoint certificateKey
        skipPhases patches timeouts""",
    "bootstrapTokens": "token description ttl expires usages groups",
    "nodeRegistration": "name criSocket taints kubeletExtraArgs ignorePreflightErrors imagePullPolicy imagePullSerial",
    "taints registerWithTaints": "key value effect timeAdded",
    "kubeletExtraArgs extraArgs": "name value",
    "localAPIEndpoint": "advertiseAddress bindPort",
    "patches": "directory",
    "timeouts": """controlPlaneComponentHealthCheck kubeletHealthCheck kubernetesAPICall etcdAPICall tlsBootstrap
        discovery upgradeManifests""",
    "JoinConfiguration": """apiVersion kind dryRun nodeRegistration caCertPath discovery controlPlane skipPhases patches
        timeouts""",
    "JoinConfiguration.discovery": "bootstrapToken file tlsBootstrapToken",
    "bootstrapToken": "token apiServerEndpoint caCertHashes unsafeSkipCAVerification",
    "file": "kubeConfigPath",
    "controlPlane": "localAPIEndpoint certificateKey",
    "ClusterConfiguration": """apiVersion kind etcd networking kubernetesVersion controlPlaneEndpoint apiServer
        controllerManager scheduler dns proxy certificatesDir imageRepository featureGates clusterName
        encryptionAlgorithm certificateValidityPeriod caCertificateValidityPeriod""",
    "etcd": "local external",
    "local": "imageRepository imageTag dataDir extraArgs extraEnvs serverCertSANs peerCertSANs",
    "extraEnvs": "name value valueFrom",
    "valueFrom": "fieldRef resourceFieldRef configMapKeyRef secretKeyRef fileKeyRef",
    "fieldRef": "apiVersion fieldPath",
    "resourceFieldRef": "containerName resource divisor",
    "configMapKeyRef secretKeyRef": "name key optional",
    "fileKeyRef": "volumeName path key optional",
    "external": "endpoints caFile certFile keyFile +httpEndpoints",
    "networking": "serviceSubnet podSubnet dnsDomain",
    "apiServer": "extraArgs extraVolumes extraEnvs certSANs",
    "extraVolumes": "name hostPath mountPath readOnly pathType",
    "controllerManager ClusterConfiguration.scheduler": "extraArgs extraVolumes extraEnvs",
    "dns": "imageRepository imageTag disabled",
    "proxy": "disabled",
    "KubeletConfiguration": """apiVersion kind enableServer staticPodPath podLogsDir syncFrequency fileCheckFrequency
        httpCheckFrequency staticPodURL staticPodURLHeader address port readOnlyPort tlsCertFile tlsPrivateKeyFile
        tlsCipherSuites tlsMinVersion rotateCertificates serverTLSBootstrap authentication authorization registryPullQPS
        registryBurst imagePullCredentialsVerificationPolicy preloadedImagesVerificationAllowlist eventRecordQPS
        eventBurst enableDebuggingHandlers enableContentionProfiling healthzPort healthzBindAddress oomScoreAdj
        clusterDomain clusterDNS streamingConnectionIdleTimeout nodeStatusUpdateFrequency nodeStatusReportFrequency
        nodeLeaseDurationSeconds imageMinimumGCAge imageMaximumGCAge imageGCHighThresholdPercent
        imageGCLowThresholdPercent volumeStatsAggPeriod kubeletCgroups systemCgroups cgroupRoot cgroupsPerQOS
        cgroupDriver cpuManagerPolicy singleProcessOOMKill cpuManagerPolicyOptions cpuManagerReconcilePeriod
        memoryManagerPolicy topologyManagerPolicy topologyManagerScope topologyManagerPolicyOptions qosReserved
        runtimeRequestTimeout hairpinMode maxPods podCIDR podPidsLimit resolvConf runOnce cpuCFSQuota cpuCFSQuotaPeriod
        nodeStatusMaxImages maxOpenFiles contentType kubeAPIQPS kubeAPIBurst serializeImagePulls maxParallelImagePulls
        evictionHard evictionSoft evictionSoftGracePeriod evictionPressureTransitionPeriod evictionMaxPodGracePeriod
        evictionMinimumReclaim mergeDefaultEvictionSettings podsPerCore enableControllerAttachDetach
        protectKernelDefaults makeIPTablesUtilChains iptablesMasqueradeBit iptablesDropBit featureGates failSwapOn
        memorySwap containerLogMaxSize containerLogMaxFiles containerLogMaxWorkers containerLogMonitorInterval
        configMapAndSecretChangeDetectionStrategy systemReserved kubeReserved reservedSystemCPUs
        showHiddenMetricsForVersion systemReservedCgroup kubeReservedCgroup enforceNodeAllocatable allowedUnsafeSysctls
        volumePluginDir providerID kernelMemcgNotification logging enableSystemLogHandler enableSystemLogQuery
        shutdownGracePeriod shutdownGracePeriodCriticalPods shutdownGracePeriodByPodPriority crashLoopBackOff
        reservedMemory enableProfilingHandler enableDebugFlagsHandler seccompDefault memoryThrottlingFactor
        registerWithTaints registerNode tracing localStorageCapacityIsolation containerRuntimeEndpoint
        imageServiceEndpoint failCgroupV1 userNamespaces +tlsCurvePreferences +defaultPodSysctls
        +memoryReservationPolicy""",
    "authentication": "x509 webhook anonymous",
    "x509": "clientCAFile",
    "authentication.webhook": "enabled cacheTTL",
    "anonymous": "enabled",
    "authorization": "mode webhook",
    "authorization.webhook": "cacheAuthorizedTTL cacheUnauthorizedTTL",
    "memorySwap": "swapBehavior",
    "logging": "format flushFrequency verbosity vmodule options",
    "vmodule": "filePattern verbosity",
    "options": "text json",
    "text json": "splitStream infoBufferSize",
    "shutdownGracePeriodByPodPriority": "priority shutdownGracePeriodSeconds",
    "crashLoopBackOff": "maxContainerRestartPeriod",
    "reservedMemory": "numaNode limits",
    "tracing": "endpoint samplingRatePerMillion",
    "userNamespaces": "idsPerPod",
    "KubeProxyConfiguration": """apiVersion kind featureGates clientConnection logging hostnameOverride bindAddress
        healthzBindAddress metricsBindAddress bindAddressHardFail enableProfiling showHiddenMetricsForVersion mode
        iptables ipvs nftables winkernel detectLocalMode detectLocal clusterCIDR nodePortAddresses oomScoreAdj conntrack
        configSyncPeriod portRange windowsRunAsService""",
    "clientConnection": "kubeconfig acceptContentTypes contentType qps burst",
    "iptables": "masqueradeBit masqueradeAll localhostNodePorts syncPeriod minSyncPeriod",
    "ipvs": "syncPeriod minSyncPeriod scheduler excludeCIDRs strictARP tcpTimeout tcpFinTimeout udpTimeout",
    "nftables": "masqueradeBit masqueradeAll syncPeriod minSyncPeriod",
    "winkernel": "networkName sourceVip enableDSR rootHnsEndpointName forwardHealthCheckVip",
    "detectLocal": "bridgeInterface interfaceNamePrefix",
    "conntrack": "maxPerCore min tcpEstablishedTimeout tcpCloseWaitTimeout tcpBeLiberal udpTimeout udpStreamTimeout",
}


def _places(path: str) -> Iterator[tuple[str, list[str]]]:
    for ends, names in _SHAPES.items():
        if any(f".{path}".endswith(f".{end}") for end in ends.split()):
            yield path, names.replace("+", "").split()
            for name in names.replace("+", "").split():
                yield from _places(f"{path}.{name}")


FIELDS = {path: names for kind in KINDS for path, names in _places(kind)}
LATER = {name[1:] for names in _SHAPES.values() for name in names.split() if name.startswith("+")}
COMPLETE_UP_TO = 34
_SURE, _LIKELY = 0.9, 0.7


def misspelt(kind: str, body: Json) -> list[str]:
    """One sentence for each sure mistake. Other unknown keys are left to kubeadm, as a later version may have them."""
    found = _mistakes(body, kind, "", "")
    return [f'{kind}: unknown field "{written}". Did you mean {meant}?' for written, meant in found]


def unknown(place: str, value: object, written: str = "") -> Iterator[tuple[str, str]]:
    """The path of each key that is not listed, and what to do about it."""
    for index, entry in enumerate(value) if isinstance(value, list) else ():
        yield from unknown(place, entry, f"{written}[{index}]")
    for key, inner in value.items() if isinstance(value, dict) and place in FIELDS else ():
        path = f"{written}.{key}".removeprefix(".")
        if key in FIELDS[place]:
            yield from unknown(f"{place}.{key}", inner, path)
        elif "." in str(key):
            yield path, "Write each part of a path as a mapping of its own."
        else:
            guess = _guess(place.partition(".")[0], path)
            yield path, f"Did you mean {guess}?" if guess else "Remove it."


def with_suggestions(message: str) -> str:
    """kubeadm reports a document's kind and all its unknown fields on one line."""

    def extend(line: re.Match[str]) -> str:
        guesses = [_guess(line[1], path) for path in re.findall(r'unknown field "([^"]*)"', line[0])]
        hints = "".join(f" Did you mean {guess}?" for guess in guesses if guess)
        return f"{line[0]}.{hints}" if hints else line[0]

    return re.sub(r'Kind:"(\w+)".*', extend, message)


def _mistakes(value: object, place: str, written: str, meant: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, list):
        for index, entry in enumerate(value):
            yield from _mistakes(entry, place, f"{written}[{index}]", f"{meant}[{index}]")
    elif isinstance(value, dict) and place in FIELDS:
        dot = "." if written else ""
        for key, inner in value.items():
            name = key if key in FIELDS[place] else _nearest(str(key), place, _SURE)
            if name:
                paths = f"{written}{dot}{key}", f"{meant}{dot}{name}"
                if name != key:
                    yield paths
                yield from _mistakes(inner, f"{place}.{name}", *paths)


def _guess(kind: str, path: str) -> str | None:
    parent, dot, key = path.rpartition(".")
    place = kind + dot + re.sub(r"\[[0-9]+\]", "", parent)
    if place not in FIELDS or key in FIELDS[place]:
        return None
    # A real name in the wrong place explains more than a loose likeness does.
    elsewhere = None if _nearest(key, place, _SURE) else _elsewhere(kind, key)
    name = _nearest(key, place, _LIKELY)
    return elsewhere or (name and f"{parent}{dot}{name}")


def _elsewhere(kind: str, key: str) -> str | None:
    paths = [f"{place}.{name}" for place, names in FIELDS.items() for name in names if _plain(name) == _plain(key)]
    paths = [path for path in paths if ".valueFrom." not in path]  # its words are too common to point there
    own = [path.removeprefix(f"{kind}.") for path in paths if path.startswith(f"{kind}.")]
    found = own or ["{1} in {0}".format(*path.split(".", 1)) for path in paths]
    return " or ".join(found) if 0 < len(found) <= 4 else None


def _nearest(key: str, place: str, cutoff: float) -> str | None:
    known = {_plain(name): name for name in FIELDS[place]}
    close = difflib.get_close_matches(_plain(key), list(known), n=1, cutoff=cutoff)
    return known[close[0]] if close else None


def _plain(name: str) -> str:
    return re.sub("[_-]", "", name).lower()
