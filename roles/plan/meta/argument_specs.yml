---
# Written by `make specs`, from plugins/plugin_utils/settings.py and tools/role_specs.py.
argument_specs:
  main:
    short_description: Read the hosts and refuse what cannot work. Changes nothing
    description:
      - Read the hosts and refuse what cannot work. Changes nothing.
      - Give settings in the inventory or under C(vars), as Ansible refuses a role parameter that is not listed.
      - All settings are checked before a host changes. C(docs/settings.md) describes their forms.
    author: Portside maintainers
    options:
      portside_node_cidrs:
        description:
          - Networks that hold nodes now or later; by default the nodes' own subnets.
          - It must be the same for all hosts.
        type: raw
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
      portside_service_cidr:
        description:
          - The Services' networks, of the same families as the pods'. The first is the primary one.
          - It must be the same for all hosts.
        type: raw
        default: 10.96.0.0/12
      portside_control_plane_endpoint:
        description:
          - C(HOST[:PORT]); by default the floating address, or the one control plane's.
          - It must be the same for all hosts.
        type: raw
      portside_control_plane_vip:
        description:
          - A free address for several control planes to share.
          - It must be the same for all hosts.
        type: raw
