---
# Written by `make specs`, from plugins/plugin_utils/settings.py and tools/role_specs.py.
argument_specs:
  main:
    short_description: Report and renew the nodes' certificates, and refresh the controller's kubeconfig
    description:
      - Report and renew the nodes' certificates, and refresh the controller's kubeconfig.
      - Give settings in the inventory or under C(vars), as Ansible refuses a role parameter that is not listed.
      - All settings are checked before a host changes. C(docs/settings.md) describes their forms.
    author: Portside maintainers
    options:
      portside_kubeconfig_proxy_url:
        description:
          - C(proxy-url) for the kubeconfig on the controller.
          - It must be the same for all hosts.
        type: raw
        no_log: true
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
