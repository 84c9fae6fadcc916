---
# The scenario's settings, on top of the lab's.
all:
  vars:
    lab_nodes: [cp1, w1]
    lab_tests: [test_certificates.py, test_backups.py]
    portside_encrypt_secrets: true
    portside_manifests:
      - "{{ lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}/tests/lab/demo-app.yml"
