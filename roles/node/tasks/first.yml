---
# It has the proxy and the disks to itself. The other nodes are prepared during its kubeadm init.
- name: Install packages, containerd and Kubernetes on the first control plane, and pull its images
  portside.k8s.node_prepare:
    from_plan: true
  when: inventory_hostname == k8s_plan.control_plane
