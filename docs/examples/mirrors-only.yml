---
control_plane:
  hosts:
    cp1: {ansible_host: 192.0.2.11}
workers:
  hosts:
    w1: {ansible_host: 192.0.2.21}
all:
  vars:
    ansible_user: ops
    portside_kubernetes_version: 1.36.1

    portside_download_mirrors:
      https://dl.k8s.io: https://mirror.example.com/k8s
      https://github.com: https://mirror.example.com/github
    portside_registry_mirrors:
      registry.k8s.io: https://mirror.example.com/v2/k8s
      ghcr.io: https://mirror.example.com/v2/ghcr
      docker.io:
        - url: https://mirror.example.com/v2/hub
          username: robot
          password: "{{ vault_mirror_password }}"
