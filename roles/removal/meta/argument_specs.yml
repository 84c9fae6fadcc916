---
# Written by `make specs`, from plugins/plugin_utils/settings.py and tools/role_specs.py.
argument_specs:
  main:
    short_description: Take live or dead nodes out of the cluster, and reset those that answer
    description:
      - Take live or dead nodes out of the cluster, and reset those that answer.
      - Give settings in the inventory or under C(vars), as Ansible refuses a role parameter that is not listed.
      - All settings are checked before a host changes. C(docs/settings.md) describes their forms.
    author: Portside maintainers
    options:
      portside_kubernetes_version:
        description:
          - Required. The full version, with or without C(v).
          - It must be the same for all hosts.
        type: raw
      portside_pod_cidr:
        description:
          - One network, or an IPv4 and an IPv6 one. Each node gets a /24 or a /64.
          - It must be the same for all hosts.
        type: raw
        default: 10.244.0.0/16
      portside_cni:
        description:
          - C(flannel), or C(calico), C(bridge), C(manifests), C(none).
          - It must be the same for all hosts.
        type: raw
        default: flannel
      portside_artifacts_dir:
        description:
          - Receives the kubeconfig; relative to the inventory's folder.
          - It must be the same for all hosts.
        type: raw
        default: .portside
      portside_confirm:
        description:
          - Needed by C(reset.yml), C(restore.yml) and C(remove_node.yml).
          - It must be the same for all hosts.
        type: raw
        default: false
      portside_remove_nodes:
        description:
          - The nodes for C(remove_node.yml), by host or node name.
          - It must be the same for all hosts.
        type: raw
      portside_drain_timeout:
        description:
          - Seconds for a node's pods to leave it.
          - It must be the same for all hosts.
        type: raw
        default: 300
