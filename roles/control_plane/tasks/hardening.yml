---
- name: List the pods that Pod Security would reject, and record whether Secrets stay encrypted
  portside.k8s.control_plane_hardening:
    from_plan: true
  when: "'control_plane' in group_names"
