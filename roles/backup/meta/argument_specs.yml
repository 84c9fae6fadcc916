---
# Written by `make specs`, from plugins/plugin_utils/settings.py and tools/role_specs.py.
argument_specs:
  main:
    short_description: Write a backup of the cluster to the controller
    description:
      - Write a backup of the cluster to the controller.
      - Give settings in the inventory or under C(vars), as Ansible refuses a role parameter that is not listed.
      - All settings are checked before a host changes. C(docs/settings.md) describes their forms.
    author: Portside maintainers
    options:
      portside_kubernetes_version:
        description:
          - Required. The full version, with or without C(v).
          - It must be the same for all hosts.
        type: raw
      portside_artifacts_dir:
        description:
          - Receives the kubeconfig; relative to the inventory's folder.
          - It must be the same for all hosts.
        type: raw
        default: .portside
      portside_snapshot:
        description:
          - The archive that C(backup.yml) writes and C(restore.yml) reads.
          - It must be the same for all hosts.
        type: raw
