---
# The scenario's settings, on top of the lab's. The test starts that proxy.
all:
  vars:
    lab_nodes: [cp1]
    lab_tests: [test_slow_proxy.py]
    portside_http_proxy: http://proxy.example.com:3131
    portside_https_proxy: http://proxy.example.com:3131
    portside_manifests:
      - "{{ lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}/tests/lab/demo-app.yml"
