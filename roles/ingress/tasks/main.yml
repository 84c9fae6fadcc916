---
- name: Set up the ingress
  portside.k8s.ingress_traefik:
    state: "{{ (k8s_plan.cluster.ingress == 'traefik') | ternary('present', 'absent') }}"
    version: "{{ k8s_plan.cluster.versions.traefik }}"
    image: "{{ k8s_plan.cluster.images.traefik | default(omit) }}"
    http_port: "{{ k8s_plan.cluster.ingress_http_port }}"
    https_port: "{{ k8s_plan.cluster.ingress_https_port }}"
    tolerations: "{{ k8s_plan.tolerations }}"
    # Its pods start as soon as each node has a pod network. The verify role waits for them.
    wait: "{{ k8s_plan.cluster.ingress == 'none' }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
