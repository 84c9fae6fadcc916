---
# No proxy. The one host that the nodes can reach wants a password, and its certificate is from a private CA.
all:
  vars:
    lab_nodes: [cp1, w1]
    lab_tests: [test_cluster.py]
    lab_mirror_password: m1rror/p@ss
    portside_http_proxy: ""
    portside_https_proxy: ""
    portside_ca_certificates:
      - "{{ lookup('ansible.builtin.file', '/var/tmp/portside-lab/pki/intercept.crt') }}"
    portside_download_mirrors:
      https://dl.k8s.io:
        url: https://internal.example.com/files/dl.k8s.io
        username: puller
        password: "{{ lab_mirror_password }}"
      https://github.com/: https://puller:m1rror%2Fp%40ss@internal.example.com/files/github.com/
    portside_registry_mirrors:
      registry.k8s.io:
        - url: https://internal.example.com/v2/registry.k8s.io
          username: puller
          password: "{{ lab_mirror_password }}"
      docker.io: https://puller:m1rror%2Fp%40ss@internal.example.com/v2/registry-1.docker.io
      internal.example.com:
        - {url: "https://internal.example.com", username: puller, password: "{{ lab_mirror_password }}"}
    portside_images:
      traefik: internal.example.com/registry-1.docker.io/library/traefik
      pause: internal.example.com/registry.k8s.io/pause
      coredns: internal.example.com/registry.k8s.io/coredns/coredns
      etcd: internal.example.com/registry.k8s.io/etcd
    portside_manifests:
      - "{{ lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}/tests/lab/demo-app.yml"
