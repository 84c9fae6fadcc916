---
- name: Fail for a worker whose kubelet could not be checked, and go on with the other hosts
  ansible.builtin.fail:
    msg: "{{ k8s_kubelet.msg }}"
  any_errors_fatal: false
  when: k8s_kubelet.msg is defined
