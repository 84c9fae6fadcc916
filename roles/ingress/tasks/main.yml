---
# site.yml runs this role twice. Before the joins, a new cluster's Traefik gets a head start. After the manifests,
# it has the nodes' labels and addresses, and a certificate's Secret.
- name: Install Gateway API
  portside.k8s.gateway_api:
    version: "{{ k8s_plan.cluster.versions.gateway_api }}"
    checksum: "{{ k8s_plan.hosts[k8s_plan.control_plane].checksums.gateway_api | default(omit) }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  when:
    - k8s_plan.cluster.ingress == 'traefik' and k8s_plan.cluster.ingress_gateway_api
    - k8s_stage | default('early') == 'early'

- name: Set up the ingress
  portside.k8s.ingress_traefik:
    state: "{{ (k8s_plan.cluster.ingress == 'traefik') | ternary('present', 'absent') }}"
    version: "{{ k8s_plan.cluster.versions.traefik }}"
    image: "{{ k8s_plan.cluster.images.traefik | default(omit) }}"
    mode: "{{ k8s_plan.cluster.ingress_mode }}"
    http_port: "{{ k8s_plan.cluster.ingress_http_port }}"
    https_port: "{{ k8s_plan.cluster.ingress_https_port }}"
    redirect_https: "{{ k8s_plan.cluster.ingress_redirect_https }}"
    gateway_api: "{{ k8s_plan.cluster.ingress_gateway_api }}"
    extra_args: "{{ k8s_plan.cluster.ingress_extra_args }}"
    labels: "{{ k8s_plan.cluster.ingress_labels }}"
    node_selector: "{{ k8s_plan.cluster.ingress_node_selector }}"
    default_certificate: "{{ lookup('portside.k8s.setting', 'ingress_default_certificate') }}"
    tolerations: "{{ k8s_plan.tolerations }}"
    # Its pods start as soon as each node has a pod network. The verify role waits for them.
    wait: "{{ k8s_plan.cluster.ingress == 'none' }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  when: k8s_stage is undefined or k8s_stage in k8s_plan.ingress_stages
