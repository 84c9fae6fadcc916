---
# A throwaway cluster on the runner itself. Its user needs sudo without a password.
control_plane:
  hosts:
    runner: {ansible_connection: local}
all:
  vars:
    portside_kubernetes_version: 1.36.1

    portside_node_name: ci
    portside_cni: bridge
    portside_swap: allow
    # Where the runner has Docker, add `portside_containerd: existing`.
    portside_kubelet_config:
      evictionHard: {nodefs.available: 500Mi, memory.available: 100Mi}
