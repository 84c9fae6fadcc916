---
# The scenario's settings, on top of the lab's.
all:
  vars:
    lab_nodes: [cp1, w1]
    lab_tests: [test_profile.py, test_company_ca.py, test_logins.py, test_nightly_backup.py, test_life.py]
    portside_kubernetes_version: 1.33.4
    portside_control_plane_vip: "{{ '' if groups.control_plane == ['cp1'] else '10.99.0.100' }}"
    portside_hardening: cis
    # test_bare_hosts.py makes these.
    portside_cluster_ca:
      cert: "{{ lookup('ansible.builtin.file', '/var/tmp/portside-lab/run/inventory/company/chain.crt') }}"
      key: "{{ lookup('ansible.builtin.file', '/var/tmp/portside-lab/run/inventory/company/cluster.key') }}"
    # It is in the backup, and must still go with the reset.
    portside_control_plane_files: [{dest: /etc/kubernetes/pki/company-note.txt, content: "Ours.\n"}]
    portside_manifests:
      - "{{ lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}/tests/lab/demo-app.yml"
