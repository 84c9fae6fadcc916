"""A cluster made by plain `kubeadm init`, with a patch."""

import json

from tests.lab import layout
from tests.support.cluster import PROXY_URL, fetch_kubeconfig, kubectl, modules, on
from tests.support.witnesses import lab_setting

PATCH = {"spec": {"containers": [{"name": "kube-apiserver", "resources": {"requests": {"cpu": "123m"}}}]}}


def test_plain_kubeadm_builds_a_cluster():
    options = {name: lab_setting(name) for name in ("kubernetes_version", "versions", "containerd_config")}
    proxy = {"http_proxy": PROXY_URL, "https_proxy": PROXY_URL}
    assert not any(each["failed"] for each in modules("cp1", ("node_proxy", proxy), ("node_prepare", options)))
    kubeadm, version = {"apiVersion": "kubeadm.k8s.io/v1beta4"}, {"kubernetesVersion": layout.KUBERNETES}
    networking = {"networking": {"serviceSubnet": lab_setting("service_cidr")}}
    documents = [
        {**kubeadm, "kind": "InitConfiguration", "patches": {"directory": "/root/patches"}},
        {**kubeadm, "kind": "ClusterConfiguration", **version, **networking, **lab_setting("cluster_config")},
        {
            "apiVersion": "kubelet.config.k8s.io/v1beta1",
            "kind": "KubeletConfiguration",
            **lab_setting("kubelet_config"),
        },
    ]
    on("cp1", "mkdir /root/patches; cat >/root/patches/kube-apiserver.json", stdin=json.dumps(PATCH))
    script = "cat >/root/kubeadm.yaml; kubeadm init --config /root/kubeadm.yaml --skip-phases=addon"
    on("cp1", script, stdin="\n---\n".join(map(json.dumps, documents)))
    fetch_kubeconfig()
    assert kubectl("get", "--raw=/readyz") == "ok"
