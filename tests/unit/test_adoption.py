"""What was read of a cluster, turned into settings and read back as site.yml reads them."""

import pytest
from ansible.parsing.dataloader import DataLoader
from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.portside.k8s.plugins.module_utils._model.adoption import proxy_variables
from ansible_collections.portside.k8s.plugins.module_utils._model.base import values
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.plugin_utils.adoption import description, members, output_files
from tests.support import inventories

PROXY = "http://proxy.example.com:3128"
TAINT = {"key": "node-role.kubernetes.io/control-plane", "effect": "NoSchedule"}
CONFIGURATION = {
    "kubernetesVersion": "v1.33.4",
    "clusterName": "kubernetes",
    "certificatesDir": "/etc/kubernetes/pki",
    "imageRepository": "registry.k8s.io",
    "networking": {"dnsDomain": "cluster.local", "serviceSubnet": "10.96.0.0/12", "podSubnet": "10.244.0.0/16"},
}
KUBELET = {"cgroupDriver": "systemd", "syncFrequency": "0s"}
AWKWARD = ["0", "1.10", "1e3", "y", "no", "~", "{{", "}}", "{%", "\r\n", *"#:'\"\\ü-\n\t "]
LEAST = {"kubernetes_version": "1.33.4", "containerd": "existing", "cni": "none", "ingress": "none"}


def cluster_of(hosts=("cp1", "w1"), cluster=None, **differing):
    """The members of a stock cluster. `differing` has what differs in a host's reading."""
    addresses = {host: f"192.0.2.{place}" for place, host in enumerate(hosts, start=1)}
    planes = [host for host in hosts if host.startswith("cp")]
    nodes = {
        host: {
            "version": "v1.33.4",
            "runtime": "containerd://1.7.24",
            "socket": "unix:///var/run/containerd/containerd.sock",
            "labels": {"kubernetes.io/hostname": host, **({TAINT["key"]: ""} if host in planes else {})},
            "taints": [TAINT] if host in planes else [],
            "addresses": [address],
        }
        for host, address in addresses.items()
    }
    whole = {"configuration": CONFIGURATION, "nodes": nodes, "webhook_urls": [], "objects_with_password": []}
    facts, readings = {}, {}
    for host, address in addresses.items():
        own = {"role": "control_plane" if host in planes else "worker", "endpoint": "192.0.2.1:6443"}
        facts[host] = inventories.host_facts(host, address, {**own, "machine": {"firewalls": []}})
        reading = {name: [] for name in ("refusals", "failures", "unmanaged", "files_with_password")}
        reading |= {name: {} for name in ("versions", "proxies", "pod_proxies", "apt_proxy", "containerd_config")}
        reading |= {"host_name": host, "node_ip": None, "default_address": address, "pause_image": None}
        reading |= {"kubelet": KUBELET, "has_kubelet_folder": False, "packages": ["containerd"]}
        if host in planes:
            names = ("etcd", "apiserver", "controller_manager", "scheduler")
            reading["cluster"] = values.merged(whole, cluster or {})
            reading["control_plane"] = {
                "address": address,
                "pods": {name: {"flags": {}, "volumes": [], "envs": []} for name in names},
                "files": [],
                "called_urls": [],
                "corefile": None,
                "certificate_names": [host, address, "10.96.0.1", "kubernetes", "kubernetes.default.svc.cluster.local"],
                "stored": {"KubeletConfiguration": KUBELET},
                "defaults": {"KubeletConfiguration": KUBELET, "ClusterConfiguration": CONFIGURATION},
            }
        readings[host] = values.merged(reading, differing.get(host, {}))
    return members.checked(facts, readings, planes)


def read_back(folder, found):
    """The description, and the inventory that its file and its vault make."""
    described = description.of(found)
    (path := folder / "adopted.yml").write_text(described.variables)
    variables = {**DataLoader().load_from_file(str(path), trusted_as_template=True)}
    variables |= {name: secret.value for name, secret in described.secrets.items()}
    inventory = inventories.with_variables({host: {**variables, "inventory_hostname": host} for host in found.facts})
    inventory.problems.raise_any()
    return described, inventory


def with_flags(component="apiserver", **flags):
    named = {name.replace("_", "-"): [value] for name, value in flags.items()}
    return {"control_plane": {"pods": {component: {"flags": named}}}}


def with_proxy(place="proxies", **variables):
    return {place: {"/etc/kubernetes/manifests/kube-apiserver.yaml" if place == "pod_proxies" else "there": variables}}


def test_a_stock_cluster_needs_five_settings(tmp_path):
    _, inventory = read_back(tmp_path, cluster_of())
    assert inventory.given == {*LEAST, "packages"}
    assert {name: {**inventory.cluster, **inventory.hosts["w1"]}[name] for name in LEAST} == LEAST


@pytest.mark.parametrize(
    ("url", "login"),
    [
        ("http://svc:p%40ss%25w0rd@proxy.example.com:3128/", ("svc", "p@ss%w0rd")),
        ("http://svc:p@ssw0rd!@proxy.example.com:3128", ("svc", "p@ssw0rd!")),
        ("CORP%5Csvc:{{0123}}@PROXY.example.com:3128", ("CORP\\svc", "{{0123}}")),
    ],
)
def test_a_proxys_password_becomes_a_reference(tmp_path, url, login):
    own = with_proxy(http_proxy=url, https_proxy=url)
    described, inventory = read_back(tmp_path, cluster_of(cp1=own, w1=own))
    found = inventory.hosts["w1"]
    assert (found["https_proxy"], found["proxy_username"], found["proxy_password"]) == (PROXY, *login)
    assert 'portside_proxy_password: "{{ vault_proxy_password }}"' in described.variables
    assert login[1] not in described.variables + "".join(described.unmanaged)


def test_each_host_keeps_its_own_proxy_and_a_new_one_gets_the_usual_one(tmp_path):
    usual, other = (with_proxy(https_proxy=f"http://svc:{each}@proxy.example.com:3128") for each in ("one", "two"))
    described, inventory = read_back(tmp_path, cluster_of(("cp1", "w1", "w2", "w3"), cp1=usual, w1=other, w2=usual))
    assert [own["proxy_password"] for own in inventory.hosts.values()] == ["one", "two", "one", ""]
    assert list(described.secrets) == ["vault_proxy_password", "vault_proxy_password_2"]
    assert 'adopted_proxy_password:\n  all: "{{ vault_proxy_password }}"' in described.variables


def test_a_proxy_that_only_the_pods_have_goes_to_every_host_without_the_clusters_own_entries(tmp_path):
    typed = "localhost, 192.0.2.1,10.96.0.0/12,.svc.cluster.local,*.example.com,10.*,db"
    described, inventory = read_back(
        tmp_path, cluster_of(cp1=with_proxy("pod_proxies", https_proxy=PROXY, no_proxy=typed))
    )
    assert (inventory.hosts["w1"]["https_proxy"], inventory.hosts["w1"]["no_proxy"]) == (PROXY, [".example.com", "db"])
    assert '"10.*" matches nothing' in "".join(described.unmanaged)
    assert inventory.cluster["proxy_components"] == []


def test_a_missing_http_proxy_is_that_of_apt_or_else_of_the_pods_but_apts_alone_is_no_proxy(tmp_path):
    own, cache = with_proxy(https_proxy=PROXY), {"apt_proxy": {"http_proxy": "http://cache.example.com:3142"}}
    first = {**own, **with_proxy("pod_proxies", http_proxy=PROXY)}
    inventory = read_back(tmp_path, cluster_of(("cp1", "w1", "w2", "w3"), cp1=first, w1=own, w2=own | cache, w3=cache))[
        1
    ]
    assert [own["http_proxy"] for own in inventory.hosts.values()] == [
        PROXY,
        PROXY,
        "http://cache.example.com:3142",
        "",
    ]


def test_a_proxy_that_we_cannot_use_is_left_to_the_hosts_services(tmp_path):
    own = with_proxy(http_proxy=PROXY, https_proxy="socks5://svc:hunter2@proxy.example.com:1080")
    described, inventory = read_back(tmp_path, cluster_of(cp1=own, w1=own))
    assert (inventory.hosts["w1"]["http_proxy"], inventory.hosts["w1"]["https_proxy"]) == ("", "")
    assert "SOCKS" in "".join(described.unmanaged) and "hunter2" not in "".join(described.unmanaged)


@pytest.mark.parametrize(("no_proxy", "kept"), [("", ["apiserver"]), (".example.com", [])])
def test_the_api_server_keeps_the_proxy_only_if_it_reaches_its_issuer_through_it(tmp_path, no_proxy, kept):
    own = with_flags(oidc_issuer_url="https://login.example.com", oidc_client_id="k8s")
    own |= with_proxy("pod_proxies", https_proxy="http://svc:hunter2@proxy.example.com:3128", no_proxy=no_proxy)
    assert read_back(tmp_path, cluster_of(cp1=own))[1].cluster["proxy_components"] == kept


def test_secrets_in_variables_and_in_containerds_file_become_references(tmp_path):
    envs = [{"name": "VAULT_TOKEN", "value": "s.hunter2"}, {"name": "GOGC", "value": "50"}]
    login = {"configs": {"registry.example.com": {"auth": {"username": "u", "password": "hunter3"}}}}
    of_containerd = {"containerd_config": {"plugins": {"io.containerd.grpc.v1.cri": {"registry": login}}}}
    own = {"control_plane": {"pods": {"scheduler": {"envs": envs}}}, **of_containerd}
    described, inventory = read_back(tmp_path, cluster_of(cp1=own, w1=of_containerd))
    assert "hunter" not in described.variables + "".join(each.place for each in described.secrets.values())
    assert inventory.cluster["cluster_config"] == {"scheduler": {"extraEnvs": envs}}
    assert inventory.hosts["w1"]["containerd_config"] == of_containerd["containerd_config"]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(AWKWARD), max_size=6))
def test_any_text_of_a_file_comes_back_as_it_is(tmp_path_factory, parts):
    file = {"dest": "/etc/policy", "mode": "0640", "content": "".join(parts)}
    found = cluster_of(cp1={"control_plane": {"files": [file]}})
    assert read_back(tmp_path_factory.mktemp("file"), found)[1].cluster["control_plane_files"] == [file]


def test_flags_that_no_setting_can_stand_for_are_reported_and_left_out(tmp_path):
    first = with_flags(anonymous_auth="false", event_ttl="1h", profiling="false", service_node_port_range="80-32767")
    second = values.merged(with_flags(event_ttl="2h"), with_flags("scheduler", bind_address="192.0.2.2"))
    endpoint = {"configuration": {"controlPlaneEndpoint": "api.example.com"}}
    described, inventory = read_back(tmp_path, cluster_of(("cp1", "cp2", "cp3"), endpoint, cp1=first, cp2=second))
    assert (inventory.cluster["apiserver_args"], inventory.cluster["scheduler_args"]) == ({"profiling": ["false"]}, {})
    assert inventory.cluster["node_port_range"] == "80-32767"
    assert (inventory.cluster["control_plane_endpoint"], inventory.cluster["cert_sans"]) == ("api.example.com:6443", [])
    for words in ("--anonymous-auth stays as it is", "--event-ttl differs", "--bind-address differs"):
        assert words in "".join(described.unmanaged)


def test_an_edit_of_every_kubelet_is_the_clusters_and_that_of_one_is_its_own(tmp_path):
    found = cluster_of(cp1={"kubelet": {"failSwapOn": False}}, w1={"kubelet": {"failSwapOn": False, "maxPods": 50}})
    inventory = read_back(tmp_path, found)[1]
    assert inventory.cluster["kubelet_config"] == {"failSwapOn": False}
    assert [own["node_kubelet_config"] for own in inventory.hosts.values()] == [{}, {"maxPods": 50}]


def test_labels_and_taints_that_controllers_keep_are_left_to_them(tmp_path):
    own = {"node-role.kubernetes.io/worker": "", "topology.kubernetes.io/zone": "01", "gpu": "yes", "rack": "1.10"}
    automatic = {"feature.node.kubernetes.io/cpu": "true", "beta.kubernetes.io/os": "linux"}
    taints = [{"key": key, "effect": "NoSchedule"} for key in ("node.kubernetes.io/unschedulable", "nvidia.com/gpu")]
    nodes = {"cp1": {"taints": []}, "w1": {"labels": {**own, **automatic}, "taints": taints}}
    inventory = read_back(tmp_path, cluster_of(cluster={"nodes": nodes}))[1]
    assert (inventory.hosts["w1"]["node_labels"], inventory.hosts["w1"]["node_taints"]) == (own, taints[1:])
    assert (inventory.hosts["cp1"]["node_labels"], inventory.cluster["schedule_on_control_planes"]) == ({}, True)


def test_networks_that_a_new_cluster_could_not_have_are_taken_as_they_are(tmp_path):
    networking = {"podSubnet": "192.0.2.1/16", "serviceSubnet": "10.96.0.1/12"}
    found = cluster_of(cluster={"configuration": {"networking": networking}}, w1={"default_address": "10.0.2.15"})
    inventory = read_back(tmp_path, found)[1]
    assert (inventory.cluster["pod_cidr"], inventory.cluster["service_cidr"]) == ("192.0.0.0/16", "10.96.0.0/12")
    assert [own["node_address"] for own in inventory.hosts.values()] == [None, "192.0.2.2"]


def test_every_reason_to_refuse_is_named_at_once():
    nodes = {
        "cp1": {"version": "v1.30.2+rke2r1", "socket": "/var/run/dockershim.sock"},
        "w1": {"runtime": "cri-o://1.33.1"},
    }
    cluster = {"nodes": nodes, "configuration": {"certificatesDir": "/etc/kubernetes/ssl"}}
    with pytest.raises(PortsideError) as refusal:
        cluster_of(cluster=cluster, cp1={"failures": ["what follows from that"]})
    for words in ("cp1: it runs RKE2", "w1: its container runtime is cri-o", "kubespray", "1.30 is a version", "mixed"):
        assert words in str(refusal.value)
    assert "names another container runtime, /var/run/dockershim.sock" in str(refusal.value)
    assert "what follows" not in str(refusal.value)


def test_mixed_patch_versions_are_no_reason():
    assert list(cluster_of(cluster={"nodes": {"w1": {"version": "v1.33.1"}}}).facts) == ["cp1", "w1"]


def test_a_file_of_variables_is_read_as_people_write_it():
    text = "PATH=/bin\n# http_proxy=old\nexport http_proxy='http://a#b@x:1'  # ours\r\nNO_PROXY=\"a, b\"\nno_proxy=c\n"
    assert proxy_variables.of_file(text) == {"http_proxy": "http://a#b@x:1", "no_proxy": "a, b"}


def test_the_users_edits_and_other_files_are_never_replaced(tmp_path):
    output_files.write(path := tmp_path / "new/adopted.yml", "a: 1\n", is_dry_run=False)
    output_files.write(path, "a: 2\n", is_dry_run=False)
    path.write_text(edited := path.read_text() + "b: 3\n")
    assert "has your edits" in output_files.write(path, "a: 2\n", is_dry_run=False)
    output_files.write(path, "a: 4\n", is_dry_run=True)
    assert list(path.parent.iterdir()) == [path]
    output_files.write(path, "a: 4\n", is_dry_run=False)
    assert (path.read_text(), edited.endswith("a: 2\nb: 3\n")) == (edited, True)
    assert path.with_name("adopted.yml.new").read_text().endswith("\na: 4\n")
    path.write_text("mine: 1\n")
    with pytest.raises(PortsideError, match="did not write it"):
        output_files.write(path, "a: 4\n", is_dry_run=False)


def test_a_control_plane_halfway_through_a_patch_upgrade_is_refused():
    with pytest.raises(PortsideError, match=r"cp1: its API server is v1\.33\.5, and kubeadm-config has v1\.33\.4"):
        cluster_of(cp1={"versions": {"the API server": "v1.33.5"}})
