---
- name: Configure the kubelet
  portside.k8s.as_planned:
    module: kubelet_config
    given:
      config: "{{ k8s_kubelet_patch }}"
    checkpoint: "{{ k8s_checkpoint | default(false) }}"
  check_mode: "{{ ansible_check_mode or k8s_asking }}"
  diff: "{{ ansible_diff_mode and not k8s_asking }}"
  changed_when: k8s_kubelet.changes | default([]) | length > 0 and not k8s_asking
  # A worker that cannot even be asked is no reason to undo the others' changes. unchecked.yml fails for it.
  failed_when: k8s_kubelet is failed and not k8s_asking
  register: k8s_kubelet
