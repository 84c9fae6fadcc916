---
- name: Fetch the kubeconfig
  ansible.builtin.slurp:
    src: /etc/kubernetes/admin.conf
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  register: k8s_kubeconfig
  no_log: true
  when: k8s_has_kubeconfig

- name: Write the artifacts on the controller
  portside.k8s.artifacts:
    path: "{{ k8s_plan.cluster.artifacts_dir }}"
    plan: "{{ k8s_plan }}"
    kubeconfig: "{{ k8s_kubeconfig.content | default(omit) }}"
    proxy_url: "{{ lookup('portside.k8s.setting', 'kubeconfig_proxy_url') }}"
  run_once: true
