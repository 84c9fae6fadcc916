---
# With no workers, workloads run on the control plane.
control_plane:
  hosts:
    cp1: {ansible_host: 192.0.2.11}
all:
  vars:
    ansible_user: ops
    portside_kubernetes_version: 1.36.1
