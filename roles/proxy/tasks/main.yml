---
- name: Check the way to what this run must fetch
  portside.k8s.node_diagnose:
    quick: true
    cluster_no_proxy: "{{ k8s_plan.hosts[inventory_hostname].cluster_no_proxy }}"

- name: Set the proxy
  portside.k8s.node_proxy:
    http_proxy: "{{ lookup('portside.k8s.setting', 'http_proxy') }}"
    https_proxy: "{{ lookup('portside.k8s.setting', 'https_proxy') }}"
    proxy_username: "{{ lookup('portside.k8s.setting', 'proxy_username') }}"
    proxy_password: "{{ lookup('portside.k8s.setting', 'proxy_password') }}"
    no_proxy: "{{ k8s_plan.hosts[inventory_hostname].no_proxy }}"
    cluster_no_proxy: "{{ k8s_plan.hosts[inventory_hostname].cluster_no_proxy }}"
    ca_certificates: "{{ lookup('portside.k8s.setting', 'ca_certificates') }}"
    download_mirrors: "{{ lookup('portside.k8s.setting', 'download_mirrors') }}"
