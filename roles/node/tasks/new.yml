---
- name: Install packages, containerd and Kubernetes on the new nodes
  portside.k8s.node_prepare:
    from_plan: true
  when: inventory_hostname in k8s_plan.new_hosts
