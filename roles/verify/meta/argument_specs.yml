---
# Written by `make specs`, from plugins/plugin_utils/settings.py and tools/role_specs.py.
argument_specs:
  main:
    short_description: Send a request to each public port, and say where the kubeconfig is
    description:
      - Send a request to each public port, and say where the kubeconfig is.
      - Give settings in the inventory or under C(vars), as Ansible refuses a role parameter that is not listed.
      - All settings are checked before a host changes. C(docs/settings.md) describes their forms.
    author: Portside maintainers
    options:
      portside_kubernetes_version:
        description:
          - Required. The full version, with or without C(v).
          - It must be the same for all hosts.
        type: raw
      portside_cni:
        description:
          - C(flannel), or C(calico), C(bridge), C(manifests), C(none).
          - It must be the same for all hosts.
        type: raw
        default: flannel
      portside_kubelet_config:
        description:
          - Merged into the KubeletConfiguration.
          - It must be the same for all hosts.
        type: raw
      portside_on_override:
        description:
          - C(error), or C(warn), for a value that would not take effect.
          - It must be the same for all hosts.
        type: raw
        default: error
      portside_ingress:
        description:
          - C(traefik), or C(none).
          - It must be the same for all hosts.
        type: raw
        default: traefik
      portside_ingress_http_port:
        description:
          - The public HTTP port.
          - It must be the same for all hosts.
        type: raw
        default: 80
      portside_ingress_https_port:
        description:
          - The public HTTPS port.
          - It must be the same for all hosts.
        type: raw
        default: 443
      portside_artifacts_dir:
        description:
          - Receives the kubeconfig; relative to the inventory's folder.
          - It must be the same for all hosts.
        type: raw
        default: .portside
