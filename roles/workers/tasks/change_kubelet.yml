---
- name: Configure the kubelet
  portside.k8s.kubelet_config:
    from_plan: true
    patch: "{{ _k8s_kubelet_patch }}"
    checkpoint: "{{ _k8s_checkpoint }}"
