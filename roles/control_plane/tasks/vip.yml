---
- name: Take part in holding the floating address
  portside.k8s.as_planned:
    module: control_plane_vip
