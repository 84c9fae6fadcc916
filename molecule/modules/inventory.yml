---
# The variables of docs/examples/playbooks/without-roles.yml.
all:
  vars:
    lab_nodes: [cp1, w1]
    lab_tests: [test_cluster.py]
    proxy_url: http://svc:p%40ss%25w0rd@proxy.example.com:3128
    join_token: abcdef.0123456789abcdef
    network_manifest_url: https://apps.example.com/network.yml
    kubeadm_config:
      - "{{ portside_cluster_config | combine({'kind': 'ClusterConfiguration'}) }}"
      - "{{ portside_kubelet_config | combine({'kind': 'KubeletConfiguration'}) }}"
      - "{{ portside_kube_proxy_config | combine({'kind': 'KubeProxyConfiguration'}) }}"
      - {kind: ClusterConfiguration, networking: {serviceSubnet: "{{ portside_service_cidr }}"}}
