---
- name: Check or remove the packet rules of kube-network-policies
  portside.k8s.network_policy_rules:
    from_plan: true
