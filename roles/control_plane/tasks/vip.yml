---
- name: Set up the floating address
  portside.k8s.control_plane_vip:
    from_plan: true
  when: inventory_hostname in k8s_plan.control_planes and inventory_hostname in k8s_plan.floating
