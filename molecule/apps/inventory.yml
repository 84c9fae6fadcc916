---
# An application behind the intercepting proxy, with its chart in a real registry.
all:
  vars:
    lab_nodes: [cp1, w1, w2]
    lab_tests: [test_charts.py, test_proxy_for_pods.py, test_one_address.py]
    portside_cluster_domain: apps.internal
    portside_https_proxy: http://proxy.example.com:3130
    portside_ca_certificates:
      - "{{ lookup('ansible.builtin.file', '/var/tmp/portside-lab/pki/intercept.crt') }}"
    portside_proxy_namespaces: [shop]
    portside_proxy_components: [traefik]
    portside_ingress_vip: 10.99.0.101
    portside_ingress_tcp_services: {5432: "shop/shop:80"}
    portside_ingress_udp_services: {5353: "kube-system/kube-dns:53"}
    portside_manifests:
      - "{{ lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}/tests/lab/demo-app.yml"
      - chart: oci://registry.example.com/charts/shop
        version: 1.0.0
        namespace: shop
        username: puller
        password: m1rror/p@ss
        values: {web: true, greeting: first-greeting}
