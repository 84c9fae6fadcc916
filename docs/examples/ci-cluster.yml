---
# A throwaway cluster on one machine that the job has made. With no network image and no ingress, it is ready soonest.
control_plane:
  hosts:
    ci: {ansible_host: 192.0.2.11}
all:
  vars:
    portside_kubernetes_version: 1.36.1

    portside_node_name: ci
    portside_cni: bridge
    portside_ingress: none
    portside_swap: allow
    # A runner's disk is often nearly full, and the kubelet would evict pods below 15% free.
    portside_kubelet_config:
      evictionHard: {nodefs.available: 500Mi, memory.available: 100Mi}
    portside_artifacts_dir: .ci-cluster
