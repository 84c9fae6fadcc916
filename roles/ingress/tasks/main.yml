---
# site.yml runs this role twice. The manifests may need Gateway API, or the ports of an ingress that is to go.
# Traefik needs the nodes' labels and addresses, and perhaps a Secret from the manifests.
- name: Install Gateway API
  portside.k8s.as_planned:
    module: gateway_api
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  when:
    - k8s_plan.cluster.ingress == 'traefik' and k8s_plan.cluster.ingress_gateway_api
    - k8s_stage | default('early') == 'early'

- name: Set up the ingress
  portside.k8s.as_planned:
    module: ingress_traefik
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  when: k8s_stage is undefined or k8s_stage == ('early' if k8s_plan.cluster.ingress == 'none' else 'late')
