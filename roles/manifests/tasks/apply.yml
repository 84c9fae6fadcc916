---
# The loop is over labels, because Ansible prints each item and an entry may hold a Secret.
- name: Apply the manifests
  portside.k8s.manifests_entry:
    from_plan: true
    entry: "{{ _k8s_index }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  loop: "{{ k8s_plan.cluster.manifests }}"
  loop_control:
    index_var: _k8s_index
  register: _k8s_entries

- name: List or prune what has left the manifests
  portside.k8s.manifests_review:
    from_plan: true
    applied: "{{ _k8s_entries.results | map(attribute='applied', default=[]) }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
