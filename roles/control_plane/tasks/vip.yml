---
- name: Take part in holding the floating address
  portside.k8s.as_planned:
    modules: control_plane_vip
