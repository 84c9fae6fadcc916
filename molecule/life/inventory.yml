---
# The scenario's settings, on top of the lab's. Release 0.1.0 reads them too.
all:
  vars:
    lab_nodes: [cp1, w1]
    lab_tests: [test_life.py, test_adoption.py]
    portside_kubernetes_version: 1.33.4
    # The cluster is built with one control plane and no stable endpoint.
    portside_control_plane_vip: "{{ '' if groups.control_plane == ['cp1'] else '10.99.0.100' }}"
    portside_encrypt_secrets: true
    portside_apiserver_args: {event-ttl: 2h}
    portside_manifests:
      - "{{ lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}/tests/lab/demo-app.yml"
