---
_k8s_file: "{{ ansible_parent_role_paths | first }}/tasks/{{ _k8s_tasks }}"
