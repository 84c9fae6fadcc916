---
- name: Fail for a worker whose kubelet could not be checked, and go on with the other hosts
  ansible.builtin.fail:
    msg: "{{ _k8s_kubelet_dry_run.msg }}"
  any_errors_fatal: false
  when: _k8s_kubelet_dry_run.msg is defined
