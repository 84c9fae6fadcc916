---
# Written by `make specs`, from plugins/plugin_utils/settings.py and tools/role_specs.py.
argument_specs:
  main:
    short_description: Join the workers that are not in the cluster yet
    description:
      - Join the workers that are not in the cluster yet.
      - Give settings in the inventory or under C(vars), as Ansible refuses a role parameter that is not listed.
      - All settings are checked before a host changes. C(docs/settings.md) describes their forms.
    author: Portside maintainers
    options:
      portside_kubernetes_version:
        description:
          - Required. The full version, with or without C(v).
          - It must be the same for all hosts.
        type: raw
      portside_node_name:
        description:
          - By default the host name.
          - It may differ between hosts.
        type: raw
      portside_node_address:
        description:
          - An address or a CIDR, for each family; by default the default route's.
          - It may differ between hosts.
        type: raw
      portside_node_labels:
        description:
          - Label to value. We remove only those that we set.
          - It may differ between hosts.
        type: raw
      portside_node_taints:
        description:
          - Each C(key=value:Effect) or C(key:Effect). We remove only those that we set.
          - It may differ between hosts.
        type: raw
      portside_control_plane_endpoint:
        description:
          - C(HOST[:PORT]); by default the floating address, or the one control plane's.
          - It must be the same for all hosts.
        type: raw
      portside_kubelet_config:
        description:
          - Merged into the KubeletConfiguration.
          - It must be the same for all hosts.
        type: raw
