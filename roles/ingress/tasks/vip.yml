---
- name: Set up the ingress's floating address
  portside.k8s.ingress_vip:
    from_plan: true
  when: inventory_hostname in k8s_plan.ingress_floating + k8s_plan.ingress_not_floating
