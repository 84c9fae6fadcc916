---
# The proxy is stopped once the bundles are written. The nodes reach a mirror of their packages, and nothing else.
all:
  vars:
    lab_nodes: [cp1, w1, w2]
    lab_tests: [test_cluster.py, test_life.py]
    lab_chart_version: 1.0.0
    portside_kubernetes_version: 1.33.4
    portside_offline_bundle: /var/tmp/portside-lab/run/first.tar
    portside_offline_images: [curl]
    portside_no_proxy: [internal.example.com]
    portside_crictl: false
    portside_ingress_tcp_services: {5432: "shop/shop:80"}
    portside_manifests:
      - https://raw.githubusercontent.com/team/hello/v1/app.yml
      - chart: oci://registry.example.com/charts/shop
        version: "{{ lab_chart_version }}"
        namespace: shop
        username: puller
        password: m1rror/p@ss
        values: {web: true, tag: "1.37", greeting: "from {{ lab_chart_version }}"}
