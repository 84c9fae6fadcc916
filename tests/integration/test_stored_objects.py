"""What a restore reads of a backup, from values that the real API server stored in the real etcd."""

from ansible_collections.portside.k8s.plugins.module_utils._host.control_plane import etcd
from ansible_collections.portside.k8s.plugins.module_utils._model.kube import stored_objects
from tests.support import servers


def stored(kubeconfig, prefix):
    return etcd.values_below(f"/registry/{prefix}", servers.etcd_of(kubeconfig))


def test_a_config_maps_data_is_read_whole(core, namespace, kubeconfig):
    data = {"cni": '{"name": "flannel"}', "empty": "", "long": "größer\n" * 5000}
    metadata = {"name": "record", "labels": {"cni": "label"}}
    core.create_namespaced_config_map(namespace, {"metadata": metadata, "data": data, "binaryData": {"raw": "AAE="}})
    core.create_namespaced_config_map(namespace, {"metadata": {"name": "recore"}, "data": {"next": "key"}})
    assert stored_objects.config_map_data(stored(kubeconfig, f"configmaps/{namespace}/record")) == data
    assert stored_objects.config_map_data(stored(kubeconfig, f"configmaps/{namespace}/absent")) == {}


def test_each_services_node_ports_are_read(core, namespace, kubeconfig, request):
    def create(name, **spec):
        request.addfinalizer(lambda: core.delete_namespaced_service(name, namespace))
        return core.create_namespaced_service(namespace, {"metadata": {"name": name}, "spec": spec}).spec

    create("inner", ports=[{"port": 80}])
    create("outside", type="ExternalName", externalName="example.com")
    web = create("web", type="NodePort", ports=[{"name": "a", "port": 80}, {"name": "b", "port": 443}])
    both = [{"name": protocol.lower(), "port": 53, "protocol": protocol} for protocol in ("TCP", "UDP")]
    dns = create("dns", type="LoadBalancer", externalTrafficPolicy="Local", ports=both)
    assert stored_objects.node_ports(stored(kubeconfig, f"services/specs/{namespace}/")) == {
        f"{namespace}/web": sorted(port.node_port for port in web.ports),
        f"{namespace}/dns": sorted({dns.health_check_node_port, *(port.node_port for port in dns.ports)}),
    }


def test_an_encrypted_value_is_passed_over():
    values = [b"k8s:enc:secretbox:v1:key1:\xff\x07\x00", b""]
    assert (stored_objects.node_ports(values), stored_objects.config_map_data(values)) == ({}, {})
