---
- name: Summary
  portside.k8s.summary:
    notes:
      Answering: "{{ _k8s_urls[:2] | join(' and ') }}{{ ', and %d more' % (_k8s_urls | length - 2) if _k8s_urls[2:] else '' }}"
      Not checked: "{{ _k8s_verified.not_checked | default([]) }}"
      Kubeconfig: "{{ k8s_plan.cluster.artifacts_dir ~ '/admin.conf' if 'control_plane/artifacts' in k8s_plan.steps else '' }}"
  vars:
    _k8s_urls: "{{ _k8s_verified.answers | default([]) | list }}"
  run_once: true
