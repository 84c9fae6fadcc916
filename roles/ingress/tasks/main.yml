---
- name: Set up the ingress
  portside.k8s.ingress_traefik:
    state: "{{ (k8s_plan.cluster.ingress == 'traefik') | ternary('present', 'absent') }}"
    version: "{{ k8s_plan.cluster.versions.traefik }}"
    http_port: "{{ k8s_plan.cluster.ingress_http_port }}"
    https_port: "{{ k8s_plan.cluster.ingress_https_port }}"
    # With no CNI of ours, its pods start only after the user's manifests have brought one.
    wait: "{{ k8s_plan.cluster.cni != 'none' }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
