---
# The scenario's settings, on top of the lab's.
all:
  vars:
    lab_nodes: [cp1, w1, w2]
    lab_tests:
      - test_new_worker.py
      - test_single_modules.py
      - test_add_on.py  # resets w2
      - test_parts.py  # joins and removes w2
      - test_certificates.py
      - test_backups.py  # replaces every node, and resets
    portside_encrypt_secrets: true
    portside_manifests:
      - "{{ lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}/tests/lab/demo-app.yml"
