---
# The scenario's settings, on top of the lab's. tests/test_bare_hosts.py gives the hosts their past.
all:
  vars:
    lab_nodes: [cp1, w2]
    lab_tests: [test_cluster.py, test_bundle.py, test_changes.py]
    portside_node_address: 10.99.0.0/24
    portside_node_name: "{{ 'second-worker' if inventory_hostname == 'w2' else '' }}"
    portside_containerd: "{{ 'upstream' if inventory_hostname == 'cp1' else 'existing' }}"
    portside_encrypt_secrets: true
    portside_apiserver_args: {token-auth-file: /etc/kubernetes/people/tokens.csv}
    portside_control_plane_files:
      - {dest: /etc/kubernetes/people/tokens.csv, content: "planted-static-token,alice,1\n"}
    portside_manifests:
      - "{{ lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}/tests/lab/demo-app.yml"
      - apiVersion: v1
        kind: Service
        metadata: {name: hello-outside, namespace: default}
        spec: {type: NodePort, selector: {app: hello}, ports: [{port: 80, targetPort: 8080, nodePort: 30080}]}
