---
# Every HTTPS request is decrypted. Each node has its own proxy for HTTP.
all:
  hosts:
    w1:
      portside_http_proxy: http://proxy.example.com:3129
  vars:
    lab_nodes: [cp1, w1]
    lab_tests: [test_cluster.py, test_changes.py]
    portside_https_proxy: http://proxy.example.com:3130
    portside_ca_certificates:
      - "{{ lookup('ansible.builtin.file', '/var/tmp/portside-lab/pki/intercept.crt') }}"
    portside_no_proxy: [internal.example.com, "registry.corp.example.com:5000"]
    portside_proxy_components: [apiserver]
    portside_proxy_expose_credentials: true
    portside_manifests:
      - "{{ lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}/tests/lab/demo-app.yml"
