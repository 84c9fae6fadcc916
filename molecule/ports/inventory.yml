---
all:
  vars:
    lab_nodes: [cp1, w1]
    lab_tests: [test_node_ports.py, test_ingress.py]
    portside_ingress: none
    portside_node_port_range: 80-32767
    portside_node_port_reserved: [9100]
    portside_manifests:
      - "{{ lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}/tests/lab/demo-app.yml"
      - "{{ lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}/molecule/ports/files"
