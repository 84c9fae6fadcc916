---
# The loop is over labels, because Ansible prints each item and an entry may hold a Secret.
- name: Apply the manifests
  portside.k8s.kube_apply:
    src: "{{ k8s_manifest.src | default(omit) }}"
    definition: "{{ k8s_manifest.definition | default(omit) }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  loop: "{{ k8s_plan.cluster.manifests }}"
  loop_control:
    index_var: k8s_index
  vars:
    k8s_manifest: "{{ lookup('portside.k8s.setting', 'manifests')[k8s_index] }}"
