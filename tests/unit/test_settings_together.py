"""Settings that are valid alone, and that cannot work beside another, a file, a manifest or several hosts."""

import re

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._addons.traefik.pod_limits import LIMITS
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.control_plane.file_contents import KINDS
from ansible_collections.portside.k8s.plugins.module_utils._model.node.containerd_config import REFUSED
from tests.support.inventories import MACHINE, effective_settings, plan, read, said

THREE = {"hosts": {"cp2": {}, "cp3": {}}, "control_plane_vip": "192.0.2.100"}
DUAL = {"pod_cidr": "10.244.0.0/16,fd00:1::/56", "service_cidr": "10.96.0.0/16,fd00:2::/112"}
PROXY = dict.fromkeys(("http_proxy", "https_proxy"), "proxy.example.com:3128")
OIDC = {"oidc-issuer-url": "https://id.example.org/realm", "oidc-client-id": "k8s"}
AUDIT = {"audit-policy-file": "/etc/kubernetes/audit.yaml", "audit-log-path": "-"}
POLICY = {"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [{"level": "Metadata"}]}
COREFILE = """.:53 {
    health { # the kubelet's probes
        lameduck 5s
    }
    ready
    kubernetes cluster.local in-addr.arpa {
        pods insecure
    }
    forward . {$UPSTREAM} /etc/resolv.conf
}
"""


def images(**keys):
    return {"plugins": {"io.containerd.cri.v1.images": keys}}


def audit(dest="/etc/kubernetes/audit.yaml", **policy):
    return {"apiserver_args": AUDIT, "control_plane_files": [{"dest": dest, "content": {**POLICY, **policy}}]}


def with_file(flag, content, **flags):
    return {
        "apiserver_args": {flag: "/etc/a", **flags},
        "control_plane_files": [{"dest": "/etc/a", "content": content}],
    }


def admission(plugin):
    content = {
        "apiVersion": "apiserver.config.k8s.io/v1",
        "kind": "AdmissionConfiguration",
        "plugins": [{"name": plugin}],
    }
    return with_file(
        "admission-control-config-file", content, **{"enable-admission-plugins": "NodeRestriction,EventRateLimit"}
    )


def encryption(secret):
    """Under the old names, which the server still takes."""
    resources = [{"resources": ["secrets"], "providers": [{"aescbc": {"keys": [{"name": "one", "secret": secret}]}}]}]
    return with_file(
        "encryption-provider-config", {"apiVersion": "v1", "kind": "EncryptionConfig", "resources": resources}
    )


def reserved_memory(amount):
    reserved = [{"numaNode": 0, "limits": {"memory": amount}}]
    return {
        "kubelet_config": {
            "memoryManagerPolicy": "Static",
            "kubeReserved": {"memory": "2Gi"},
            "reservedMemory": reserved,
        }
    }


def limits(hard, soft):
    fields = {"evictionHard": hard, "evictionSoft": soft, "evictionSoftGracePeriod": "1m"}
    return {
        "kubelet_config": {
            "mergeDefaultEvictionSettings": True,
            **{name: {"nodefs.available": value} for name, value in fields.items()},
        }
    }


def item(kind, version="v1", name="web", namespace="shop", **body):
    return {"apiVersion": version, "kind": kind, **body, "metadata": {"name": name, "namespace": namespace}}


def service(port, name="web"):
    return item("Service", name=name, spec={"type": "NodePort", "ports": [{"port": 80, "nodePort": port}]})


def workload(**container):
    return item("Deployment", "apps/v1", spec={"template": {"spec": {"containers": [container]}}})


def ingress(annotations=None, **spec):
    found = item("Ingress", "networking.k8s.io/v1", spec=spec)
    return {**found, "metadata": {"name": "web", "annotations": annotations or {}}}


BINDING = item("ClusterRoleBinding", subjects=[{"name": "traefik", "namespace": "portside-ingress"}])
# Each has settings, words of the refusal, and the settings that mend it.
REFUSALS = {
    "another folder for certificates": (
        {"cluster_config": {"certificatesDir": "/etc/kubernetes/ssl"}},
        "portside_cluster_config.certificatesDir cannot be changed",
        {"cluster_config": {"certificatesDir": "/etc/kubernetes/pki"}},
    ),
    "another runtime": (
        {"kubelet_config": {"containerRuntimeEndpoint": "unix:///run/crio/crio.sock"}},
        "containerRuntimeEndpoint cannot be changed",
        {"kubelet_config": {"containerRuntimeEndpoint": "unix:///run/containerd/containerd.sock"}},
    ),
    "flannel without kube-proxy": (
        {"cluster_config": {"proxy": {"disabled": True}}},
        "with portside_cni flannel no Service works without kube-proxy",
        {"cni": "none"},
    ),
    "one member's address to listen on": (
        {**THREE, "etcd_args": {"listen-metrics-urls": "http://127.0.0.1:2381,http://192.0.2.11:2381"}},
        "listen-metrics-urls has 192.0.2.11, and only one of 3 control planes can have that",
        {"etcd_args": {"listen-metrics-urls": "http://0.0.0.0:2381"}},
    ),
    "one member's address for all": (
        {**THREE, "etcd_args": {"advertise-client-urls": "https://192.0.2.11:2379"}},
        "on all 3 members, and each needs its own",
        {"hosts": {}},
    ),
    "one node's address in a field": (
        {"kube_proxy_config": {"metricsBindAddress": "[2001:db8::1]:10249"}},
        'only one of 2 nodes can have that. Remove it, or write "::"',
        {"kube_proxy_config": {"metricsBindAddress": "[::]:10249"}},
    ),
    "an address for a network": (
        {"kube_proxy_config": {"nodePortAddresses": ["192.0.2.7"]}},
        "Write 192.0.2.7/32.",
        {"kube_proxy_config": {"nodePortAddresses": ["192.0.2.7/32"]}},
    ),
    "flannel without subnets": (
        {"controller_manager_args": {"allocate-node-cidrs": False}},
        "no node gets the subnet that portside_cni flannel",
        {"cni": "calico"},
    ),
    "no leader among three": ({**THREE, "scheduler_args": {"leader-elect": False}}, "act at once", {"hosts": {}}),
    "one mask size in dual stack": (
        {**DUAL, "controller_manager_args": {"node-cidr-mask-size": 25}},
        "Write node-cidr-mask-size-ipv4 or node-cidr-mask-size-ipv6",
        {"controller_manager_args": {"node-cidr-mask-size-ipv4": 25}},
    ),
    "a mask size of the other family": (
        {"controller_manager_args": {"node-cidr-mask-size-ipv6": 64}},
        "refuses node-cidr-mask-size-ipv6 beside portside_pod_cidr 10.244.0.0/16",
        DUAL,
    ),
    "an old audit policy": (audit(apiVersion="audit.k8s.io/v1beta1"), "Write audit.k8s.io/v1.", audit()),
    "a misspelt level": (audit(rules=[{"level": "Metdata"}]), 'rule 1: the level "Metdata"', audit()),
    "a misspelt stage": (audit(omitStages=["RequestRecieved"]), "Did you mean RequestReceived?", audit()),
    "a policy without rules": (audit(rules=[]), "it has no list of rules", audit()),
    "a policy behind a volume": (
        {
            **audit("/srv/audit.yaml", kind="AuditPolicy"),
            "apiserver_volumes": [{"name": "a", "hostPath": "/srv", "mountPath": "/etc/kubernetes"}],
        },
        "Write Policy.",
        audit("/srv/audit.yaml"),
    ),
    "a runtime that is not declared": (
        {"containerd_config": {"plugins": {"x": {"default_runtime_name": "nvidia"}}}},
        "there is no such runtime",
        {"containerd": "existing"},
    ),
    "a further entry point": (
        {"ingress_extra_args": {"entryPoints.Postgres.address": ":5432"}},
        "entryPoints.Postgres: no port of a node leads to a further entry point",
        {"manifests": [item("Service", namespace="portside-ingress", spec={"ports": [{"port": 5432}]})]},
    ),
    "an entry point that nothing uses": (
        {"ingress_extra_args": {"entrypoints.metrics.address": ":9100"}},
        "further entry point",
        {"ingress_extra_args": "--entrypoints.metrics.address=:9100 --metrics.prometheus.entrypoint=metrics"},
    ),
    "a misspelt entry point": (
        {"ingress_extra_args": {"entrypoints.https.http2.maxconcurrentstreams": 9}},
        "there is no such entry point",
        {"ingress_extra_args": {"entrypoints.websecure.http2.maxconcurrentstreams": 9}},
    ),
    "a provider that is off": (
        {"ingress_extra_args": {"entrypoints.web.http.middlewares": "default-auth@kubernetescrd"}},
        "it needs providers.kubernetescrd",
        {"ingress_extra_args": {}},
    ),
    "a plugin without its entry": (
        admission("PodSecurity"),
        "does not start without an entry for EventRateLimit",
        admission("EventRateLimit"),
    ),
    "a short key": (encryption("c2hvcnQ="), "the key one does not have 32 bytes", encryption(f"{'A' * 43}=")),
    "resources without a group": (audit(rules=[{"level": "None", "resources": ["secrets"]}]), "groups", audit()),
    "reserved memory that does not add up": (
        reserved_memory("1Gi"),
        "Write 2148Mi in all",
        reserved_memory("2148Mi"),
    ),
    "a variable that is no text": (
        {"cluster_config": {"apiServer": {"extraEnvs": [{"name": "A", "value": True}]}}},
        "A: its value is not text",
        {"cluster_config": {"apiServer": {"extraEnvs": [{"name": "A", "value": "on"}]}}},
    ),
    "a Corefile on another port": (
        {"corefile": COREFILE.replace(":53", ":5353")},
        "Write .:53",
        {"corefile": COREFILE},
    ),
    "a plugin that is gone": (
        {"corefile": COREFILE.replace("forward", "proxy")},
        "Write forward",
        {"corefile": COREFILE},
    ),
    "the ingress's port on the host's network": (
        {"manifests": [item("Pod", spec={"hostNetwork": True, "containers": [{"ports": [{"containerPort": 80}]}]})]},
        "wants the host port 80",
        {"ingress": "none"},
    ),
    "ACME": (
        {"ingress_extra_args": {"certificatesresolvers": {"le": {"acme": {"storage": "/data/acme.json"}}}}},
        "no disk for ACME's storage",
        {"ingress_extra_args": {}},
    ),
    "Traefik's own objects": (
        {"ingress_extra_args": {"providers.kubernetescrd": True}},
        "bind a role for them to the ServiceAccount portside-ingress/traefik",
        {"manifests": [BINDING]},
    ),
    "a Corefile for another domain": (
        {"corefile": COREFILE, "cluster_domain": "k8s.example.com"},
        "serves cluster.local, and portside_cluster_domain is k8s.example.com",
        {"corefile": COREFILE.replace("cluster.local", "k8s.example.com.")},
    ),
    "a Corefile that is not closed": ({"corefile": COREFILE[:-2]}, "closing ones", {"corefile": COREFILE}),
    "a Corefile that asks itself": (
        {"corefile": COREFILE.replace("/etc/resolv.conf", "127.0.0.53")},
        "forwards to 127.0.0.53",
        {"corefile": COREFILE},
    ),
    "a Corefile twice": (
        {"corefile": COREFILE, "manifests": [item("ConfigMap", name="coredns", namespace="kube-system")]},
        "is what portside_corefile writes",
        {"corefile": None},
    ),
    "a node port outside the range": (
        {"manifests": [service(8443)]},
        "Service shop/web wants the node port 8443, outside portside_node_port_range 30000-32767",
        {"node_port_range": "8000-32767"},
    ),
    "the ingress's port": (
        {"manifests": [service(80)], "node_port_range": "80-32767"},
        "which is the ingress's",
        {"ingress": "none"},
    ),
    "a reserved port": (
        {"manifests": [service(30000)], "node_port_reserved": 30000},
        "which is reserved",
        {"node_port_reserved": 30001},
    ),
    "one node port twice": (
        {"manifests": [service(30000), service(30000, "db")]},
        "Service shop/db wants the node port 30000, which Service shop/web has too",
        {"manifests": [service(30000), service(30001, "db")]},
    ),
    "the ingress's host port": (
        {"manifests": [workload(ports=[{"hostPort": 443}])]},
        "wants the host port 443",
        {"ingress_https_port": 8443},
    ),
    "a cluster IP of another network": (
        {"manifests": [item("Service", spec={"clusterIP": "10.233.0.9"})]},
        "outside portside_service_cidr",
        {"service_cidr": "10.233.0.0/18"},
    ),
    "a version that is gone": (
        {"manifests": [item("CronJob", "batch/v1beta1")]},
        "Convert it to batch/v1.",
        {"manifests": [item("CronJob", "batch/v1")]},
    ),
}
WARNINGS = {
    "one eviction limit": (
        {"kubelet_config": {"evictionHard": {"memory.available": "500Mi"}}},
        "no pod is evicted for nodefs.available. Set mergeDefaultEvictionSettings: true",
        {"kubelet_config": {"evictionHard": {"memory.available": "500Mi"}, "mergeDefaultEvictionSettings": True}},
    ),
    "one eviction limit before 1.33": (
        {"kubernetes_version": "1.32.3", "kubelet_config": {"evictionHard": {"memory.available": "1Gi"}}},
        "comes with Kubernetes 1.33. Choose that, or add nodefs.available: 10%",
        {"kubelet_config": {"evictionHard": {"memory.available": "1Gi", "nodefs.available": "10%"}}},
    ),
    "a dest one letter off": (audit("/etc/kubernetes/audit.yml"), "has /etc/kubernetes/audit.yml, which no", audit()),
    "an issuer beyond the proxy": (
        {**PROXY, "apiserver_args": OIDC},
        "oidc-issuer-url leads to id.example.org, and the API server has no proxy",
        {"proxy_components": "apiserver"},
    ),
    "a webhook beyond the proxy": (
        {
            **PROXY,
            "apiserver_args": {"authentication-token-webhook-config-file": "/etc/hook"},
            "control_plane_files": [{"dest": "/etc/hook", "content": "server: https://auth.example.org/x"}],
        },
        "leads to auth.example.org",
        {"no_proxy": ".example.org"},
    ),
    "a password in the clear": (
        {"download_mirrors": {"dl.k8s.io": "http://puller:hush@m.example.com"}},
        "portside_download_mirrors: http://m.example.com gets its password in the clear",
        {"download_mirrors": {"dl.k8s.io": "https://puller:hush@m.example.com"}},
    ),
    "a project of Harbor's": (
        {"registry_mirrors": {"docker.io": "https://harbor.example.com/hubcache"}},
        "write https://harbor.example.com/v2/hubcache.",
        {"registry_mirrors": {"docker.io": "https://harbor.example.com/v2/hubcache"}},
    ),
    "a list with the ingress's ports": (
        {"node_port_range": "80,443,30000-32767"},
        "lists 80,443, which the ingress holds",
        {"ingress_mode": "node_port"},
    ),
    "a selector without a node": (
        {"ingress_node_selector": {"edge": "yes"}},
        "Give a host edge=yes",
        {"hosts": {"w1": {"node_labels": "edge=yes"}}},
    ),
    "credentials for no pod": (
        {"proxy_expose_credentials": True},
        "not used without a static pod in portside_proxy_components",
        {**PROXY, "proxy_components": "apiserver"},
    ),
    "a boolean for swap": ({"swap": False}, "the opposite of kubespray's kubelet_fail_swap_on", {"swap": "allow"}),
    **{
        f"a Corefile without {word}": (
            {"corefile": re.sub(rf"(?m)^ +{word}\b", "    other", COREFILE)},
            f"without the line `{word}",
            {"corefile": COREFILE},
        )
        for word in ("health", "ready", "kubernetes")
    },
    "a share that is used": (limits("90%", "95%"), "evicts pods early. Write 10%.", limits("10%", "15%")),
    "a soft limit behind the hard one": (limits("2Gi", "1Gi"), "hard limit 2Gi comes first", limits("2Gi", "15%")),
    "a number in a ConfigMap": (
        {"manifests": [item("ConfigMap", data={"pin": 42798})]},
        "pin is read as a number or a boolean",
        {"manifests": [item("ConfigMap", data={"pin": "0123456"})]},
    ),
    "a second pod network": (
        {"manifests": [item("DaemonSet", "apps/v1", "kube-flannel-ds")]},
        "is a pod network",
        {"cni": "none"},
    ),
    "one object twice": (
        {"manifests": [item("ConfigMap", data={"a": "1"}), item("ConfigMap")]},
        "ConfigMap shop/web is given twice",
        {"manifests": [item("ConfigMap"), item("ConfigMap")]},
    ),
    "thousandths of a byte in a pod": (
        {"manifests": [workload(resources={"limits": {"memory": "512m"}})]},
        'limits.memory: "512m" counts thousandths of a byte. Write 512Mi.',
        {"manifests": [workload(resources={"limits": {"memory": "512Mi"}})]},
    ),
    "another class": (
        {"manifests": [ingress(ingressClassName="nginx")]},
        "is for the class nginx",
        {"manifests": [ingress(ingressClassName="nginx"), "https://example.com/ingress-nginx.yaml"]},
    ),
    "another controller's annotation": (
        {"manifests": [ingress({"nginx.ingress.kubernetes.io/rewrite-target": "/"})]},
        "rewrite-target, which Traefik ignores",
        {"manifests": [ingress()]},
    ),
    "a route without Gateway API": (
        {"manifests": [item("HTTPRoute", "gateway.networking.k8s.io/v1")]},
        "Set portside_ingress_gateway_api: true",
        {"ingress_gateway_api": True},
    ),
}


@pytest.mark.parametrize(("given", "words", "fix"), REFUSALS.values(), ids=REFUSALS)
def test_what_cannot_work_is_refused_until_it_is_mended(given, words, fix):
    [problem] = read(**given).problems.lines()
    assert words in problem
    assert said(read(**{**given, **fix})) == ("", "")


@pytest.mark.parametrize(("given", "words", "fix"), WARNINGS.values(), ids=WARNINGS)
def test_what_may_not_work_is_named_until_it_is_mended(given, words, fix):
    problems, warnings = said(read(**given))
    assert (problems, words in warnings, "hush" in warnings) == ("", True, False), warnings
    assert said(read(**{**given, **fix})) == ("", "")


TRAEFIK_FLAGS = [
    "--log.level=WARNING",
    "--accesslog.format=JSON",
    "--accessLog.filePath=/var/log/access.log",
    "--experimental.plugins.geo.version=v1",
    "--providers.knative=true",
    "--providers.kubernetesgateway.experimentalchannel=true",
    "--entrypoints.websecure.http3=true",
    "--providers.kubernetesingress=false",
    "--providers.docker=true",
    "--providers.file.directory=/config",
    "--serverstransport.rootcas=/certs/ca.pem",
]
CONTAINERD_KEYS = [
    images(registry={"mirrors": {"docker.io": {"endpoint": ["https://m.example.com"]}}}),
    images(registry={"configs": {"r.example.com": {"tls": {"insecure_skip_verify": True}}}}),
    {"disabled_plugins": ["io.containerd.grpc.v1.cri"]},
    {"plugins": {"io.containerd.grpc.v1.cri": {"systemd_cgroup": True}}},
    {"grpc": {"address": "/run/other.sock"}},
]


@pytest.mark.parametrize(("limit", "flag"), list(zip(LIMITS, TRAEFIK_FLAGS, strict=True)), ids=TRAEFIK_FLAGS)
def test_a_flag_that_traefiks_pod_cannot_follow_is_named(limit, flag):
    name = flag.strip("-").partition("=")[0]
    sentence = f"portside_ingress_extra_args: {name}: {limit.reason}."
    assert said(read(ingress_extra_args=[flag])) == ((sentence, "") if limit.is_refused else ("", sentence))


def test_a_misspelt_flag_of_traefiks_is_named():
    assert "starts with acesslog. Did you mean accesslog?" in said(read(ingress_extra_args=["--acessLog"]))[1]


def test_traefik_may_log_to_its_output_and_turn_a_provider_off():
    assert said(read(ingress_extra_args=["--log.filepath=/dev/stdout", "--providers.kubernetescrd=false"])) == ("", "")


@pytest.mark.parametrize(("rule", "keys"), list(zip(REFUSED, CONTAINERD_KEYS, strict=True)))
def test_a_key_that_would_stop_containerds_cri_is_refused(rule, keys):
    assert rule[2].format("portside_registry_mirrors") in said(read(containerd_config=keys))[0]


def test_mirrors_in_the_old_form_work_without_our_folder():
    keys = images(registry={"config_path": "", "mirrors": {"docker.io": {"endpoint": ["https://m.example.com"]}}})
    assert said(read(containerd_config=keys)) == ("", "")


@pytest.mark.parametrize("flag", KINDS)
def test_a_file_of_another_kind_than_its_flag_takes_is_refused(flag):
    setting = "scheduler_args" if flag == "config" else "apiserver_args"
    files = [{"dest": "/etc/a.yaml", "content": "apiVersion: v1\nkind: Config\n"}]
    problems, _ = said(read(control_plane_files=files, **{setting: {flag: "/etc/a.yaml"}}))
    assert f'/etc/a.yaml: its kind is "Config", which {flag} does not take.' in problems


@pytest.mark.parametrize(
    ("fields", "name", "value"),
    [
        ({"networking": {"podSubnet": "10.32.0.0/16"}}, "pod_cidr", "10.32.0.0/16"),
        ({"networking": {"serviceSubnet": "10.33.0.0/16"}}, "service_cidr", "10.33.0.0/16"),
        ({"networking": {"dnsDomain": "k8s.example.com"}}, "cluster_domain", "k8s.example.com"),
        ({"clusterName": "shop"}, "cluster_name", "shop"),
        ({"controlPlaneEndpoint": "api.example.com"}, "control_plane_endpoint", "api.example.com:6443"),
    ],
)
def test_a_field_of_kubeadms_alone_acts_as_its_setting(fields, name, value):
    assert effective_settings(cluster_config=fields)[name] == value
    assert plan(cluster_config=fields)["cluster"][name] == value


def test_a_field_and_its_setting_must_agree():
    given = {"cluster_config": {"networking": {"podSubnet": "10.32.0.0/16"}}, "pod_cidr": "10.244.0.0/16"}
    assert "differ (10.244.0.0/16 and 10.32.0.0/16)" in said(read(**given))[0]


@pytest.mark.parametrize("running", ["flannel", "calico", "manifests"])
def test_no_cni_leaves_the_network_of_the_users_own_task_alone(running):
    assert plan({"cp1": {"cluster_cni": running}}, cni="none")["cluster"]["cni"] == "none"


def test_only_a_limit_for_the_disk_lifts_the_check_of_its_share():
    disks = {folder: {"free": 2**33, "total": 2**37} for folder in MACHINE["disks"]}
    facts = {"w1": {"machine": {"disks": disks}}}
    with pytest.raises(PortsideError, match="has 6% free"):
        plan(facts, kubelet_config={"evictionHard": {"memory.available": "500Mi"}})
    assert plan(facts, kubelet_config={"evictionHard": {"nodefs.available": "1Gi"}})["new_hosts"] == ["cp1", "w1"]
