---
# The scenario's settings, on top of the lab's.
all:
  vars:
    lab_nodes: [cp1, w1]
    lab_tests: [test_turning_it_on.py, test_rotation.py, test_turning_it_off.py]
    portside_control_plane_vip: 10.99.0.100
    portside_manifests:
      - "{{ lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}/tests/lab/demo-app.yml"
