---
- name: Fetch the kubeconfig
  ansible.builtin.slurp:
    src: /etc/kubernetes/admin.conf
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  register: _k8s_kubeconfig
  no_log: true
  when:
    - k8s_plan.is_built or not ansible_check_mode
    - _k8s_work.play | default('') != k8s_plan.play or not _k8s_work.has_kubeconfig

- name: Write the kubeconfig on the controller
  portside.k8s.artifacts:
    path: "{{ k8s_plan.cluster.artifacts_dir }}"
    plan: "{{ k8s_plan }}"
    kubeconfig: "{{ _k8s_kubeconfig.content | default(omit) }}"
    proxy_url: "{{ lookup('portside.k8s.setting', 'kubeconfig_proxy_url') }}"
    context: "{{ k8s_plan.cluster.kubeconfig_context }}"
    ca_chain: "{{ k8s_plan.cluster.cluster_ca.cert | default(omit) }}"
  run_once: true
