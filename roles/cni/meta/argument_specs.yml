---
# Written by `make specs`, from plugins/plugin_utils/settings.py and tools/role_specs.py.
argument_specs:
  main:
    short_description: Install the pod network
    description:
      - Install the pod network.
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
      portside_pod_cidr:
        description:
          - One network, or an IPv4 and an IPv6 one. Each node gets a /24 or a /64.
          - It must be the same for all hosts.
        type: raw
        default: 10.244.0.0/16
      portside_service_cidr:
        description:
          - The Services' networks, of the same families as the pods'. The first is the primary one.
          - It must be the same for all hosts.
        type: raw
        default: 10.96.0.0/12
      portside_cni:
        description:
          - C(flannel), or C(calico), C(bridge), C(manifests), C(none).
          - It must be the same for all hosts.
        type: raw
        default: flannel
      portside_cni_manifests:
        description:
          - The pod network for C(manifests).
          - It must be the same for all hosts.
        type: raw
