---
- name: Summary
  portside.k8s.summary:
    notes:
      Answering: "{{ _k8s_verified.answers | default([]) | list }}"
      Not checked: "{{ _k8s_verified.not_checked | default([]) }}"
      Kubeconfig: "{{ k8s_plan.cluster.artifacts_dir ~ '/admin.conf' if 'control_plane/artifacts' in k8s_plan.steps else '' }}"
  run_once: true
