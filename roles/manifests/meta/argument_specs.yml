---
# Written by `make specs`, from plugins/plugin_utils/settings.py and tools/role_specs.py.
argument_specs:
  main:
    short_description: Apply portside_manifests
    description:
      - Apply portside_manifests.
      - Give settings in the inventory or under C(vars), as Ansible refuses a role parameter that is not listed.
      - All settings are checked before a host changes. C(docs/settings.md) describes their forms.
    author: Portside maintainers
    options:
      portside_kubernetes_version:
        description:
          - Required. The full version, with or without C(v).
          - It must be the same for all hosts.
        type: raw
      portside_manifests:
        description:
          - URLs, files, folders or inline objects to apply.
          - It must be the same for all hosts.
        type: raw
