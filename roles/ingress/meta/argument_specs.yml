---
# Written by `make specs`, from plugins/plugin_utils/settings.py and tools/role_specs.py.
argument_specs:
  main:
    short_description: Run Traefik on the public ports of every node
    description:
      - Run Traefik on the public ports of every node.
      - Give settings in the inventory or under C(vars), as Ansible refuses a role parameter that is not listed.
      - All settings are checked before a host changes. C(docs/settings.md) describes their forms.
    author: Portside maintainers
    options:
      portside_images:
        description:
          - Component to image reference.
          - It must be the same for all hosts.
        type: raw
      portside_kubernetes_version:
        description:
          - Required. The full version, with or without C(v).
          - It must be the same for all hosts.
        type: raw
      portside_versions:
        description:
          - Other versions, by component.
          - It must be the same for all hosts.
        type: raw
        default:
          containerd: 2.3.4
          runc: 1.4.3
          cni_plugins: 1.9.1
          flannel: 0.28.9
          calico: 3.32.1
          traefik: 3.7.11
          gateway_api: 1.5.1
      portside_checksums:
        description:
          - SHA-256 digests that you pin, by component.
          - It may differ between hosts.
        type: raw
      portside_node_taints:
        description:
          - Each C(key=value:Effect) or C(key:Effect). We remove only those that we set.
          - It may differ between hosts.
        type: raw
      portside_ingress:
        description:
          - C(traefik), or C(none).
          - It must be the same for all hosts.
        type: raw
        default: traefik
      portside_ingress_mode:
        description:
          - C(host_port), or C(node_port).
          - It must be the same for all hosts.
        type: raw
        default: host_port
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
      portside_ingress_redirect_https:
        description:
          - Redirect HTTP to HTTPS.
          - It must be the same for all hosts.
        type: raw
        default: false
      portside_ingress_gateway_api:
        description:
          - Install Gateway API, and serve HTTPRoutes.
          - It must be the same for all hosts.
        type: raw
        default: false
      portside_ingress_extra_args:
        description:
          - Traefik's flag to its value.
          - It must be the same for all hosts.
        type: raw
      portside_ingress_labels:
        description:
          - Further labels for the ingress's pods and objects.
          - It must be the same for all hosts.
        type: raw
      portside_ingress_node_selector:
        description:
          - Labels of the nodes that the ingress runs on; by default all.
          - It must be the same for all hosts.
        type: raw
      portside_ingress_default_certificate:
        description:
          - C({cert, key}) as PEM, or C(namespace/secret).
          - It must be the same for all hosts.
        type: raw
        no_log: true
